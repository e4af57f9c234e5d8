import type { Channel } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import type { Disk } from "../../base/disk.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { analyzeTask, analyzeText } from "../../coordinator/analyze.js";
import { serveBatchTasks } from "../../coordinator/by-query/serve-batches.js";
import { serveBulkTasks } from "../../coordinator/documents/bulk-tasks.js";
import { serveIngestTasks } from "../../coordinator/ingest/serve-ingest.js";
import { serveScriptTasks } from "../../coordinator/scripts/serve-scripts.js";
import { serveReshaping } from "../../http/reshape-reply.js";
import { buildPage, buildPageTask } from "../../lifecycle/rollup/page.js";
import { serveSearches } from "../../shards/search/serve-searches.js";
import { TaskGuard } from "../../shards/search/task-guard.js";
import { WorkerReaders } from "../../shards/worker-readers.js";

/** Makes this thread a search worker, which also takes the coordinator's heavy work. */
export function serveSearchWorker(main: Channel, disk: Disk, clock: Clock, memory: MemoryLedger): void {
  const guard = new TaskGuard(main, clock, memory);
  serveSearches(main, new WorkerReaders(main, disk, memory), clock, guard);
  serveBulkTasks(main);
  serveScriptTasks(main, guard);
  serveBatchTasks(main, guard);
  serveIngestTasks(main, guard);
  serveReshaping(main, memory);
  main.handle(buildPageTask, buildPage);
  main.handle(analyzeTask, (request) => guard.run(request.flag, () => analyzeText(request)));
}
