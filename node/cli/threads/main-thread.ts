import type { Logger } from "../../base/logger.js";
import { MemoryLedger } from "../../base/memory-ledger.js";
import { noteProgress } from "../../base/progress.js";
import type { Settings } from "../../base/settings.js";
import { MIB, parseDuration } from "../../base/units.js";
import { planMemory, type MemoryPlan } from "../settings/memory-plan.js";
import { CLibrary } from "./c-library.js";
import { boundYoungGeneration, limitYoungBuffers, tuneCollector } from "./garbage.js";
import { everyPeriod, Housekeeper } from "./housekeeper.js";
import { MAIN_THREAD, VitalSigns } from "./vital-signs.js";
import { MAIN_PERIOD_MILLIS, Watchdog } from "./watchdog.js";
import { WorkerThreads } from "./worker-threads.js";

export interface NodeThreads {
  readonly plan: MemoryPlan;
  readonly memory: MemoryLedger;
  readonly watchdog: Watchdog;
  readonly workers: WorkerThreads;
}

/** The main thread, two that merge, and one that only watches. */
const OTHER_THREADS = 4;
const TIGHT_LIMIT_BYTES = 2048 * MIB;

/** Plans the node's memory, and starts looking after the main thread. `onFatal` must end the process. */
export function setUpThreads(settings: Settings, logger: Logger, onFatal: (error: Error) => void): NodeThreads {
  const plan = planMemory(settings);
  const memory = MemoryLedger.create(plan, () => process.memoryUsage.rss());
  const signs = VitalSigns.create(plan.searchThreads + plan.writeThreads + OTHER_THREADS);
  const timeoutMillis = parseDuration(String(settings["watchdog.timeout"]), "watchdog.timeout");
  const watchdog = new Watchdog({ signs, memory, logger, timeoutMillis, onFatal });
  const keeper = new Housekeeper(memory, plan);
  memory.onShortage = () => keeper.makeRoom();
  const boundYoung = plan.limitBytes < TIGHT_LIMIT_BYTES ? boundYoungGeneration(4 * plan.semiSpaceBytes) : undefined;
  tuneCollector(plan.limitBytes >= TIGHT_LIMIT_BYTES);
  const collectYoungBuffers = limitYoungBuffers();
  signs.reportAs(MAIN_THREAD);
  everyPeriod(MAIN_PERIOD_MILLIS, (elapsedMillis) => {
    noteProgress();
    memory.sample();
    keeper.noteActivity(elapsedMillis);
    collectYoungBuffers();
    keeper.collectGarbage();
    boundYoung?.();
    watchdog.check(elapsedMillis);
  });
  const shared = { plan, timeoutMillis, ledger: memory.shared, signs: signs.shared, libc: CLibrary.createShared() };
  return { plan, memory, watchdog, workers: new WorkerThreads(shared, watchdog, logger, onFatal) };
}
