import { parentPort } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { serveSearchWorker } from "./serve-search-worker.js";
import { reportHeap } from "./thread-heap.js";

const main = new Channel(parentPort!);
serveSearchWorker(main, localDisk, systemClock);
reportHeap(main);
