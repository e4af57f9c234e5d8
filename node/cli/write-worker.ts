import { parentPort } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { MIB } from "../base/units.js";
import { pageCache } from "../engine/segment/page-cache.js";
import { serveWriters } from "../shards/serve-writers.js";
import { reportHeap } from "./thread-heap.js";

// A writer reads little besides the filters of ids.
pageCache.resize(16 * MIB);
const main = new Channel(parentPort!);
serveWriters(main, localDisk, systemClock);
reportHeap(main);
