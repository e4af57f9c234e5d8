import { parentPort, workerData } from "node:worker_threads";
import { Channel } from "../../base/channel.js";
import { systemClock } from "../../base/clock.js";
import { MemoryLedger } from "../../base/memory-ledger.js";
import { noteProgress } from "../../base/progress.js";
import { REST_PERIOD_MILLIS, startResting } from "../../base/resting.js";
import type { MemoryPlan } from "../settings/memory-plan.js";
import { enableTokenScripts } from "../serve/token-scripts.js";
import { pollWithMain } from "./busy-poll.js";
import { CLibrary } from "./c-library.js";
import { everyPeriod, Housekeeper } from "./housekeeper.js";
import { reportHeap } from "./thread-heap.js";
import { VitalSigns } from "./vital-signs.js";
import { watchMainThread, WORKER_PERIOD_MILLIS } from "./watch-main.js";
import { libraryMissing, type WorkerData } from "./worker-data.js";
import { WorkerMemory } from "./worker-memory.js";

export interface WorkerParts {
  readonly main: Channel;
  readonly memory: MemoryLedger;
  readonly plan: MemoryPlan;
}

/** A busy worker looks at its memory after a message, at most this often. */
const [TEND_MILLIS, AMPLE_TEND_MILLIS] = [20, 200];

/** What every worker does beside its job. */
export function setUpWorker(): WorkerParts {
  const { thread, plan, timeoutMillis, ...shared } = workerData as WorkerData;
  const main = new Channel(parentPort!);
  const memory = new MemoryLedger(shared.ledger, () => process.memoryUsage.rss());
  const signs = new VitalSigns(shared.signs);
  const libc = new CLibrary(shared.libc, (reason) => main.notify(libraryMissing, reason));
  const keeper = new Housekeeper(memory, plan);
  const own = new WorkerMemory(memory, keeper, libc);
  const watchMain = watchMainThread(signs, memory, libc, timeoutMillis);
  let tendedAt = 0;
  const tend = (): void => {
    noteProgress();
    own.tend();
    tendedAt = performance.now();
  };
  signs.reportAs(thread);
  enableTokenScripts();
  reportHeap(main);
  const poll = pollWithMain(systemClock, shared.poll, thread);
  parentPort!.on("message", () => {
    if (performance.now() - tendedAt >= (keeper.hasAmple ? AMPLE_TEND_MILLIS : TEND_MILLIS)) tend();
    poll();
  });
  everyPeriod(WORKER_PERIOD_MILLIS, (elapsedMillis) => {
    keeper.noteActivity(elapsedMillis);
    tend();
    watchMain(elapsedMillis);
  });
  const restUnused = startResting();
  everyPeriod(REST_PERIOD_MILLIS, () => keeper.noteRested(restUnused()));
  return { main, memory, plan };
}
