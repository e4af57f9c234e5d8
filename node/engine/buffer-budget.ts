export interface BufferHolder {
  readonly bufferBytes: number;
  /** Writes the buffer to a segment. It never throws. */
  spill(): void;
}

/** Bounds the memory that the buffers of one thread's shards take together. */
export class BufferBudget {
  readonly #charged = new Map<BufferHolder, number>();
  #usedBytes = 0;

  constructor(readonly limitBytes: number) {}

  /** Takes note of a buffer's new size. */
  update(holder: BufferHolder): void {
    const bytes = holder.bufferBytes;
    this.#usedBytes += bytes - (this.#charged.get(holder) ?? 0);
    if (bytes > 0) this.#charged.set(holder, bytes);
    else this.#charged.delete(holder);
  }

  /** Spills the largest buffers until the rest fit. */
  enforce(): void {
    while (this.#usedBytes > this.limitBytes) {
      const [largest] = [...this.#charged].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
      largest.spill();
      this.update(largest);
    }
  }
}
