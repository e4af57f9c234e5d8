import { parentPort, workerData } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { MemoryLedger } from "../base/memory-ledger.js";
import type { MemoryPlan } from "./memory-plan.js";
import { reportHeap } from "./thread-heap.js";

/** What the main thread gives each worker at its start. */
export interface WorkerData {
  readonly ledger: SharedArrayBuffer;
  readonly plan: MemoryPlan;
}

export function setUpWorker(): { main: Channel; memory: MemoryLedger; plan: MemoryPlan } {
  const { ledger, plan } = workerData as WorkerData;
  const main = new Channel(parentPort!);
  reportHeap(main);
  return { main, memory: new MemoryLedger(ledger, process.memoryUsage.rss), plan };
}
