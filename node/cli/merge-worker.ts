import { constants, getPriority, setPriority } from "node:os";
import { localDisk } from "../base/local-disk.js";
import { MIB } from "../base/units.js";
import { pageCache } from "../engine/segment/page-cache.js";
import { serveMerges } from "../shards/serve-merges.js";
import { setUpWorker } from "./worker-setup.js";

// Merges yield to searches and writes. Only on Linux does a priority belong to the thread and not the process.
if (process.platform === "linux") setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

// A merge streams its sources, and rereads little.
pageCache.resize(2 * MIB);
const { main } = setUpWorker();
serveMerges(main, localDisk);
