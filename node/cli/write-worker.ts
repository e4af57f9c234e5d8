import { parentPort } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { serveWriters } from "../shards/serve-writers.js";

serveWriters(new Channel(parentPort!), localDisk, systemClock);
