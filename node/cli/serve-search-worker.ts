import type { Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { analyzeTask, analyzeText } from "../coordinator/analyze.js";
import { serveBulkTasks } from "../coordinator/documents/bulk-tasks.js";
import { serveSearches } from "../shards/search/serve-searches.js";
import { WorkerReaders } from "../shards/worker-readers.js";

/** Makes this thread a search worker, which also takes the coordinator's heavy work. */
export function serveSearchWorker(main: Channel, disk: Disk, clock: Clock, memory: MemoryLedger): void {
  serveSearches(main, new WorkerReaders(main, disk), clock, memory);
  serveBulkTasks(main);
  main.handle(analyzeTask, analyzeText);
}
