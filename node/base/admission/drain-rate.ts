const MEMORY_MILLIS = 4000;

/** How fast a queue has emptied lately. Only the time during which it held something counts. */
export class DrainRate {
  #bytes = 0;
  #millis = 0;
  #updatedAt = 0;

  /** Call it before the queue changes. */
  advance(now: number, wasWaiting: boolean): void {
    const span = now - this.#updatedAt;
    const decay = Math.exp(-span / MEMORY_MILLIS);
    this.#updatedAt = now;
    this.#bytes *= decay;
    this.#millis = this.#millis * decay + (wasWaiting ? MEMORY_MILLIS * (1 - decay) : 0);
  }

  took(bytes: number): void {
    this.#bytes += bytes;
  }

  /** `nextBytes` counts as taken, so that a queue which has not moved yet has a rate. */
  millisFor(bytes: number, nextBytes: number): number {
    return (bytes * this.#millis) / Math.max(1, this.#bytes + nextBytes);
  }
}
