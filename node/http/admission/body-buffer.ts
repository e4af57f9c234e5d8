/** A body as it arrives. One of known length is copied into place, so that it is never held twice. */
export class BodyBuffer {
  length = 0;
  #chunks: Buffer[] = [];
  #whole: Buffer | undefined;

  constructor(private readonly expectedBytes: number | undefined) {}

  add(chunk: Buffer): void {
    const { expectedBytes } = this;
    if (expectedBytes === undefined || chunk.length === expectedBytes) this.#chunks.push(chunk);
    else chunk.copy((this.#whole ??= Buffer.allocUnsafeSlow(expectedBytes)), this.length);
    this.length += chunk.length;
  }

  /** All that has come. It holds nothing afterwards. */
  take(): Buffer {
    const chunks = this.#whole ? [this.#whole.subarray(0, this.length)] : this.#chunks;
    this.#chunks = [];
    this.#whole = undefined;
    return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
  }
}
