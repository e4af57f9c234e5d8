import type { Cancel, Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import { allocate, nextRetryAt } from "./allocation.js";
import type { Change, ChangeContext } from "./change.js";
import type { ClusterState } from "./cluster-state.js";
import type { Committed, PendingTasks } from "./master-actions.js";
import { forgetOldDeletions } from "./metadata/index-lifecycle.js";
import { decodeState, encodeChanges } from "./store/state-codec.js";
import type { StateStore } from "./store/state-store.js";

export interface MasterOptions {
  readonly store: StateStore;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly newId: () => string;
  readonly settings: Settings;
}

interface Task {
  readonly change: Change;
  readonly submittedAt: number;
  readonly resolve: (committed: Committed) => void;
  readonly reject: (error: unknown) => void;
}

const MAX_QUEUED_TASKS = 10_000;
/** A batch takes no further task after this long, so that the thread gets back to its other work. */
const BATCH_MILLIS = 20;
const RETRY_MILLIS = 1000;

/** Applies changes in batches. Nobody sees a state, or hears that a change succeeded, before the store holds it. */
export class Master {
  readonly #options: MasterOptions;
  readonly #publish: (state: ClusterState) => void;
  readonly #queue: Task[] = [];
  #state: ClusterState;
  #running: Promise<void> | undefined;
  #outcomeUnknown = false;
  #cancelRetry: Cancel | undefined;
  #stopped = false;

  constructor(state: ClusterState, options: MasterOptions, publish: (state: ClusterState) => void) {
    this.#state = state;
    this.#options = options;
    this.#publish = publish;
  }

  get pendingTasks(): PendingTasks {
    const oldest = this.#queue.at(0);
    const longestWaitMillis = oldest ? Math.round(this.#options.clock.elapsed() - oldest.submittedAt) : 0;
    return { count: this.#queue.length, longestWaitMillis };
  }

  submit(change: Change): Promise<Committed> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) throw new TrawlError(503, "node_closed_exception", "the node is stopping");
      if (this.#queue.length >= MAX_QUEUED_TASKS) {
        throw new TrawlError(429, "es_rejected_execution_exception", "too many changes to the cluster state wait");
      }
      this.#queue.push({ change, submittedAt: this.#options.clock.elapsed(), resolve, reject });
      this.#running ??= this.#drain();
    });
  }

  /** Finishes the changes already submitted. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
    this.#cancelRetry?.();
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      await new Promise<void>((resolve) => this.#options.clock.soon(resolve));
      const accepted: Task[] = [];
      try {
        if (this.#outcomeUnknown) await this.#reread();
        await this.#commit(this.#applyTasks(accepted));
        for (const task of accepted) task.resolve({ version: this.#state.version });
      } catch (error) {
        this.#options.logger.error({ err: error }, "failed to commit the cluster state");
        const reason = `failed to commit the cluster state: ${TrawlError.from(error).message}`;
        const failure = new TrawlError(503, "failed_to_commit_cluster_state_exception", reason);
        for (const task of [...accepted, ...this.#queue.splice(0)]) task.reject(failure);
      }
    }
    this.#running = undefined;
    this.#scheduleRetry();
  }

  #applyTasks(accepted: Task[]): ClusterState {
    const { clock, newId, settings } = this.#options;
    const context: ChangeContext = { now: clock.now(), newId, nodeSettings: settings };
    const deadline = clock.elapsed() + BATCH_MILLIS;
    let state = forgetOldDeletions(this.#state);
    for (let task; (task = this.#queue.shift());) {
      try {
        state = task.change(state, context);
        accepted.push(task);
      } catch (error) {
        task.reject(error);
      }
      if (clock.elapsed() > deadline) break;
    }
    return allocate(state, context);
  }

  async #commit(state: ClusterState): Promise<void> {
    const previous = this.#state;
    if (state === previous) return;
    const changes = encodeChanges(previous, state);
    this.#outcomeUnknown = true;
    await this.#options.store.commit(previous.version, changes);
    this.#outcomeUnknown = false;
    this.#adopt({ ...state, version: previous.version + 1 });
  }

  async #reread(): Promise<void> {
    const stored = await this.#options.store.load();
    if (stored.version !== this.#state.version) this.#adopt(decodeState(stored));
    this.#outcomeUnknown = false;
  }

  #adopt(state: ClusterState): void {
    this.#state = state;
    this.#publish(state);
  }

  /** Every batch ends by allocating, so an empty change is enough to try a failed shard again. */
  #scheduleRetry(): void {
    const { clock } = this.#options;
    this.#cancelRetry?.();
    const retryAt = nextRetryAt(this.#state);
    if (retryAt === undefined || this.#stopped) return;
    const delay = Math.max(retryAt - clock.now(), this.#outcomeUnknown ? RETRY_MILLIS : 1);
    // A failure is logged where it happens, and schedules the next try.
    this.#cancelRetry = clock.after(delay, () => void this.submit((state) => state).catch(() => undefined));
  }
}
