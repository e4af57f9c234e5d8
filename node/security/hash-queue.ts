import { TrawlError } from "../base/errors.js";

const MAX_WAITING = 256;
const MAX_WAITING_PER_CLIENT = 32;

/**
 * Runs password hashes one at a time, so that a flood takes one core and one of the threads that also sync files.
 * Clients take turns, so one that floods delays another by one hash.
 */
export class HashQueue {
  /** By client, in the order of their turns. */
  readonly #waiting = new Map<string, (() => void)[]>();
  #count = 0;
  #busy = false;

  async run<Result>(client: string, job: () => Promise<Result>): Promise<Result> {
    if (this.#busy) await this.#turn(client);
    this.#busy = true;
    try {
      return await job();
    } finally {
      this.#next();
    }
  }

  #turn(client: string): Promise<void> {
    const own = this.#waiting.get(client) ?? [];
    if (this.#count >= MAX_WAITING || own.length >= MAX_WAITING_PER_CLIENT) {
      const details = { header: { "Retry-After": "1" } };
      throw new TrawlError(429, "es_rejected_execution_exception", "too many passwords wait to be checked", details);
    }
    this.#count++;
    this.#waiting.set(client, own);
    return new Promise((resolve) => own.push(resolve));
  }

  #next(): void {
    for (const [client, own] of this.#waiting) {
      this.#waiting.delete(client);
      if (own.length > 1) this.#waiting.set(client, own);
      this.#count--;
      return own.shift()?.();
    }
    this.#busy = false;
  }
}
