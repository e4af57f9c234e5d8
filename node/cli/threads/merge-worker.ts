import { constants, getPriority, setPriority } from "node:os";
import { localDisk } from "../../base/local-disk.js";
import { MIB } from "../../base/units.js";
import { serveMerges } from "../../shards/serve-merges.js";
import { sizeCaches } from "./worker-memory.js";
import { setUpWorker } from "./worker-setup.js";

// Merges yield to searches and writes. Only on Linux does a priority belong to the thread and not the process.
if (process.platform === "linux") setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

// A merge streams its sources, and rereads little.
sizeCaches(2 * MIB, 2 * MIB);
const { main, memory } = setUpWorker();
serveMerges(main, localDisk, memory);
