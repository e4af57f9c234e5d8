/** The main thread's half of the watchdog. The other half, which watches the main thread, is `watch-main.ts`. */
import type { Logger } from "../../base/logger.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { FAIL_AT, SHED_AT, ThreadWatch, type Symptom } from "./thread-watch.js";
import { MAIN_THREAD, type VitalSigns } from "./vital-signs.js";

export const MAIN_PERIOD_MILLIS = 50;
/** After its last symptom the node sheds for this long, to work off what has piled up. */
const RECOVERY_MILLIS = 1000;

export interface WatchdogParts {
  readonly signs: VitalSigns;
  readonly memory: MemoryLedger;
  readonly logger: Logger;
  readonly timeoutMillis: number;
  /** It must end the process. */
  readonly onFatal: (error: Error) => void;
}

export class Watchdog {
  /** Why the node should be restarted, if it should. */
  sickness: string | undefined;
  readonly #watches = new Map<number, ThreadWatch>();
  #healthyMillis = 0;
  #stage: "healthy" | "shedding" | "sick" = "healthy";

  constructor(private readonly parts: WatchdogParts) {
    this.watch(MAIN_THREAD, "the main thread");
  }

  /** `patience` multiplies the timeout. */
  watch(thread: number, name: string, patience = 1): void {
    this.#watches.set(thread, new ThreadWatch(name, patience * this.parts.timeoutMillis, MAIN_PERIOD_MILLIS));
  }

  /** For a node that is stopping, whose threads end. */
  forgetWorkers(): void {
    for (const thread of this.#watches.keys()) if (thread !== MAIN_THREAD) this.#watches.delete(thread);
  }

  check(elapsedMillis: number): void {
    const { signs, memory, logger, onFatal } = this.parts;
    const { severity, reason } = [...this.#watches]
      .map(([thread, watch]) => watch.observe(signs.read(thread), elapsedMillis))
      .reduce((worst: Symptom, symptom) => (symptom.severity > worst.severity ? symptom : worst));
    if (severity >= 1) return onFatal(new Error(reason));
    this.sickness = severity >= FAIL_AT ? reason : undefined;
    if (severity >= SHED_AT) {
      const stage = this.sickness ? "sick" : "shedding";
      if (stage !== this.#stage) logger.warn({ reason }, this.sickness ? "the node is sick" : "shedding load");
      this.#stage = stage;
      this.#healthyMillis = 0;
      memory.isShedding = true;
    } else if (memory.isShedding && (this.#healthyMillis += MAIN_PERIOD_MILLIS) >= RECOVERY_MILLIS) {
      logger.info({}, "taking requests again");
      this.#stage = "healthy";
      this.#healthyMillis = 0;
      memory.isShedding = false;
    }
  }
}
