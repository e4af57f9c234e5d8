import type { Cancel, Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import { allocate, nextRetryAt } from "./allocation/allocate.js";
import type { Change, ChangeContext, DiskUsage } from "./change.js";
import type { ClusterState } from "./cluster-state.js";
import { notMaster, type Committed, type PendingTasks } from "./master-actions.js";
import { forgetOldDeletions } from "./metadata/index-lifecycle.js";
import { decodeState, encodeChanges } from "./store/state-codec.js";
import type { StateStore } from "./store/state-store.js";

export interface MasterOptions {
  readonly store: StateStore;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly newId: () => string;
  readonly settings: Settings;
  readonly diskUsage: ReadonlyMap<string, DiskUsage>;
}

interface Task {
  readonly source: string;
  readonly change: Change;
  readonly insertOrder: number;
  readonly submittedAt: number;
  readonly resolve: (committed: Committed) => void;
  readonly reject: (error: unknown) => void;
  refusal?: TrawlError;
}

const MAX_QUEUED_TASKS = 10_000;
/** A batch takes no further task after this long, so that the thread gets back to its other work. */
const BATCH_MILLIS = 20;
const RETRY_MILLIS = 1000;

/** Applies changes in batches. Nobody sees a state, or hears how a change went, before the store holds it. */
export class Master {
  readonly #options: MasterOptions;
  readonly #publish: (state: ClusterState) => void;
  readonly #queue: Task[] = [];
  #batch: Task[] = [];
  #submitted = 0;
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

  /** The last one that is known to be committed. */
  get state(): ClusterState {
    return this.#state;
  }

  get pendingTasks(): PendingTasks {
    const now = this.#options.clock.elapsed();
    const tasks = [...this.#batch, ...this.#queue].map(({ insertOrder, source, submittedAt }, position) => ({
      insertOrder,
      source,
      waitMillis: Math.round(now - submittedAt),
      executing: position < this.#batch.length,
    }));
    return { count: this.#queue.length, longestWaitMillis: tasks.at(this.#batch.length)?.waitMillis ?? 0, tasks };
  }

  context(): ChangeContext {
    const { clock, newId, settings, diskUsage } = this.#options;
    return { now: clock.now(), newId, nodeSettings: settings, diskUsage };
  }

  submit(source: string, change: Change): Promise<Committed> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) throw notMaster();
      if (this.#queue.length >= MAX_QUEUED_TASKS) {
        throw new TrawlError(429, "es_rejected_execution_exception", "too many changes to the cluster state wait");
      }
      const submittedAt = this.#options.clock.elapsed();
      this.#queue.push({ source, change, insertOrder: ++this.#submitted, submittedAt, resolve, reject });
      this.#running ??= this.#drain();
    });
  }

  /** Every batch ends by allocating, so an empty change is enough. A failure is logged, and schedules the next try. */
  reallocate(source: string): void {
    this.submit(source, (state) => state).catch(() => undefined);
  }

  /** Finishes the changes already submitted, unless the store refuses them. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
    this.#cancelRetry?.();
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      await new Promise<void>((resolve) => this.#options.clock.soon(resolve));
      try {
        if (this.#outcomeUnknown) await this.#reread();
        await this.#commit(this.#applyTasks());
        // A refusal waits too: it may rest on an earlier change of its batch, or on a deposed master's state.
        for (const { refusal, resolve, reject } of this.#batch) {
          if (refusal) reject(refusal);
          else resolve({ version: this.#state.version });
        }
      } catch (error) {
        const failure = this.#failureOf(error);
        for (const task of [...this.#batch, ...this.#queue.splice(0)]) task.reject(failure);
      }
      this.#batch = [];
    }
    this.#running = undefined;
    this.#scheduleRetry();
  }

  #failureOf(thrown: unknown): TrawlError {
    const error = TrawlError.from(thrown);
    if (error.type === "not_master_exception") return error;
    this.#options.logger.error({ err: thrown }, "failed to commit the cluster state");
    const reason = `failed to commit the cluster state: ${error.message}`;
    return new TrawlError(503, "failed_to_commit_cluster_state_exception", reason);
  }

  #applyTasks(): ClusterState {
    const { clock } = this.#options;
    const context = this.context();
    const deadline = clock.elapsed() + BATCH_MILLIS;
    let state = forgetOldDeletions(this.#state);
    for (let task; (task = this.#queue.shift());) {
      this.#batch.push(task);
      try {
        state = task.change(state, context);
      } catch (error) {
        task.refusal = TrawlError.from(error);
      }
      if (clock.elapsed() > deadline) break;
    }
    return allocate(state, context);
  }

  async #commit(state: ClusterState): Promise<void> {
    const { store } = this.#options;
    const previous = this.#state;
    if (state === previous) return store.confirm?.();
    const changes = encodeChanges(previous, state);
    this.#outcomeUnknown = true;
    await store.commit(previous.version, changes);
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

  #scheduleRetry(): void {
    const { clock } = this.#options;
    this.#cancelRetry?.();
    if (this.#stopped) return;
    const retryAt = nextRetryAt(this.#state, this.#options.settings);
    if (retryAt === undefined) return;
    const delay = Math.max(retryAt - clock.now(), this.#outcomeUnknown ? RETRY_MILLIS : 1);
    this.#cancelRetry = clock.after(delay, () => this.reallocate("delayed-allocation"));
  }
}
