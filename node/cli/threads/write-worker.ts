import { systemClock } from "../../base/clock.js";
import { localDisk } from "../../base/local-disk.js";
import { serveBulkTasks } from "../../coordinator/documents/bulk-tasks.js";
import { BufferBudget } from "../../engine/buffer-budget.js";
import { withArchive } from "../../shards/archive/archive-disk.js";
import { serveWriters } from "../../shards/serve-writers.js";
import { everyPeriod } from "./housekeeper.js";
import { sizeCaches } from "./worker-memory.js";
import { setUpWorker } from "./worker-setup.js";

const ENFORCE_MILLIS = 500;

const { main, memory, plan } = setUpWorker();
// A writer reads little besides the filters of ids.
sizeCaches(plan.writerPageCacheBytes, plan.writerPageCacheBytes);
const budget = new BufferBudget(memory, plan.writeBufferBytes, plan.writeThreads);
serveWriters(main, withArchive(localDisk, main, systemClock), systemClock, budget);
serveBulkTasks(main);
// Pressure may come from elsewhere, while no write arrives here.
everyPeriod(ENFORCE_MILLIS, () => budget.enforce());
