import { backoffMillis, type Cancel, type Clock } from "./clock.js";

/** A run this long has been waiting for something that does not answer. */
const SLOW_MILLIS = 1500;

export interface WorkQueueOptions {
  readonly clock: Clock;
  readonly concurrency: number;
  /** Resolves to the milliseconds after which the key is due again, if it is. */
  readonly work: (key: string) => Promise<number | undefined>;
  readonly onError: (key: string, error: unknown) => void;
}

/**
 * Runs the work for each key that is added: never twice at once, and once for any number of additions while it waits.
 * A key that failed is not run again before its backoff ends. Keys whose last run was slow share half of the slots,
 * so that clusters that cannot be reached do not hold up the others.
 */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  /** In the order of their addition. */
  readonly #due = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, Cancel>();
  readonly #failures = new Map<string, number>();
  readonly #slow = new Set<string>();
  #isStopped = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#due.size;
  }

  get running(): number {
    return this.#running.size;
  }

  add(key: string): void {
    const isBackingOff = this.#failures.has(key) && this.#timers.has(key);
    if (this.#isStopped || isBackingOff) return;
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    this.#due.add(key);
    this.#startDue();
  }

  /** Starts nothing more, and resolves when what is running has ended. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#due.clear();
    for (const cancel of this.#timers.values()) cancel();
    await Promise.all(this.#running.values());
  }

  #startDue(): void {
    const { concurrency } = this.#options;
    let slowRuns = [...this.#running.keys()].filter((key) => this.#slow.has(key)).length;
    for (const key of this.#due) {
      if (this.#running.size >= concurrency) return;
      if (this.#running.has(key)) continue;
      if (this.#slow.has(key) && slowRuns++ >= concurrency / 2) continue;
      this.#due.delete(key);
      // Begun in a microtask, so that work which adds its own key finds it running.
      this.#running.set(
        key,
        Promise.resolve().then(() => this.#run(key)),
      );
    }
  }

  async #run(key: string): Promise<void> {
    const { clock, work, onError } = this.#options;
    const began = clock.elapsed();
    let againMillis: number | undefined;
    try {
      againMillis = await work(key);
      this.#failures.delete(key);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#due.delete(key);
      againMillis = backoffMillis(failures);
      onError(key, error);
    }
    this.#running.delete(key);
    if (againMillis !== undefined && clock.elapsed() - began >= SLOW_MILLIS) this.#slow.add(key);
    else this.#slow.delete(key);
    if (againMillis !== undefined && !this.#due.has(key) && !this.#isStopped) this.#addAfter(key, againMillis);
    this.#startDue();
  }

  #addAfter(key: string, millis: number): void {
    const cancel = this.#options.clock.after(millis, () => {
      this.#timers.delete(key);
      this.add(key);
    });
    this.#timers.set(key, cancel);
  }
}
