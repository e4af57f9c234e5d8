import { parentPort } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { analyzeTask, analyzeText } from "../coordinator/analyze.js";
import { serveBulkTasks } from "../coordinator/documents/bulk-tasks.js";
import { serveSearches } from "../shards/search/serve-searches.js";
import { WorkerReaders } from "../shards/worker-readers.js";

const channel = new Channel(parentPort!);
const readers = new WorkerReaders(channel, localDisk);
serveSearches(channel, readers, systemClock);
serveBulkTasks(channel);
channel.handle(analyzeTask, analyzeText);
