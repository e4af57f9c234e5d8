import { freeBytes } from "../../base/free-bytes.js";

/** A body as it arrives. One of known length is copied into place, so that it is never held twice. */
export class BodyBuffer {
  length = 0;
  #chunks: Buffer[] = [];
  #whole: Buffer | undefined;

  constructor(private readonly expectedBytes: number | undefined) {}

  /** It takes the chunk over. */
  add(chunk: Buffer): void {
    const { expectedBytes, length } = this;
    this.length += chunk.length;
    if (expectedBytes === undefined || chunk.length === expectedBytes) return void this.#chunks.push(chunk);
    chunk.copy((this.#whole ??= Buffer.allocUnsafeSlow(expectedBytes)), length);
    freeBytes(chunk);
  }

  /** All that has come. It holds nothing afterwards. */
  take(): Buffer {
    const chunks = this.#whole ? [this.#whole.subarray(0, this.length)] : this.#chunks;
    this.#chunks = [];
    this.#whole = undefined;
    if (chunks.length === 1) return chunks[0];
    const whole = Buffer.concat(chunks);
    chunks.forEach(freeBytes);
    return whole;
  }
}
