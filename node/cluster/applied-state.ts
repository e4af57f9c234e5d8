import type { Clock } from "../base/clock.js";
import type { Logger } from "../base/logger.js";
import { onAbort } from "../base/on-abort.js";
import type { ClusterState, ClusterView } from "./cluster-state.js";

type Listener = (state: ClusterState, previous: ClusterState) => void;

/** The newest state that this node has been given, and those who wait for the next. */
export class AppliedState implements ClusterView {
  hasLeft = false;
  readonly received = { fullStates: 0, compatibleDiffs: 0, incompatibleDiffs: 0 };
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #listeners: Listener[] = [];
  readonly #waiters = new Set<(state: ClusterState) => void>();

  constructor(
    public state: ClusterState,
    clock: Clock,
    logger: Logger,
  ) {
    this.#clock = clock;
    this.#logger = logger;
  }

  apply(state: ClusterState): void {
    const previous = this.state;
    this.state = state;
    for (const listener of this.#listeners) {
      try {
        listener(state, previous);
      } catch (error) {
        this.#logger.error({ err: error, version: state.version }, "failed to apply the cluster state");
      }
    }
    for (const waiter of [...this.#waiters]) waiter(state);
  }

  onChange(listener: Listener): void {
    this.#listeners.push(listener);
  }

  async waitFor(
    condition: (state: ClusterState) => boolean,
    timeoutMillis: number,
    signal?: AbortSignal,
  ): Promise<ClusterState | undefined> {
    if (condition(this.state)) return this.state;
    if (signal?.aborted) return undefined;
    return new Promise((resolve, reject) => {
      const finish = (state?: ClusterState): void => {
        this.#waiters.delete(waiter);
        cancelTimer();
        stopListening?.();
        resolve(state);
      };
      const giveUp = (): void => finish();
      const waiter = (state: ClusterState): void => {
        try {
          if (condition(state)) finish(state);
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
          finish();
        }
      };
      const cancelTimer = this.#clock.after(timeoutMillis < 0 ? Infinity : timeoutMillis, giveUp);
      const stopListening = signal && onAbort(signal, giveUp);
      this.#waiters.add(waiter);
    });
  }
}
