import { TrawlError } from "../../base/errors.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterView } from "../cluster-state.js";
import { sleep } from "../waiting.js";

const FIRST_PAUSE_MILLIS = 10;
const LONGEST_PAUSE_MILLIS = 400;
const WARNING_MILLIS = 10_000;
/** Elections and restarts cause failures that are over by then. */
const FIRST_WARNING_MILLIS = 3000;

/** Repeats an attempt whenever the node has no master, quickly at first. An attempt throws to say what it waits for. */
export class MasterlessLoop {
  readonly #options: ClusterOptions;
  readonly #view: ClusterView;
  readonly #warning: string;
  readonly #attempt: () => Promise<void>;
  #isRunning = false;
  #isStopped = false;

  constructor(options: ClusterOptions, view: ClusterView, warning: string, attempt: () => Promise<void>) {
    this.#options = options;
    this.#view = view;
    this.#warning = warning;
    this.#attempt = attempt;
    view.onChange(() => this.#start());
    this.#start();
  }

  get isStopped(): boolean {
    return this.#isStopped;
  }

  stop(): void {
    this.#isStopped = true;
  }

  get #isNeeded(): boolean {
    return !this.#isStopped && this.#view.state.masterNodeId === undefined;
  }

  #start(): void {
    if (this.#isRunning || !this.#isNeeded) return;
    this.#isRunning = true;
    this.#options.clock.soon(() => void this.#run());
  }

  async #run(): Promise<void> {
    const { clock, logger } = this.#options;
    let warnAt = clock.elapsed() + FIRST_WARNING_MILLIS;
    for (let pause = FIRST_PAUSE_MILLIS; this.#isNeeded; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        await this.#attempt();
      } catch (error) {
        if (this.#isNeeded && clock.elapsed() >= warnAt) {
          logger.warn({ reason: TrawlError.from(error).message }, this.#warning);
          warnAt = clock.elapsed() + WARNING_MILLIS;
        }
      }
      if (this.#isNeeded) await sleep(clock, pause);
    }
    this.#isRunning = false;
  }
}
