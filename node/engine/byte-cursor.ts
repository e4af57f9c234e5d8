const MAX_INLINE_CHARS = 64;

/** Appends little-endian values to a buffer that grows. The buffer is never pooled, so it can move between threads. */
export class ByteWriter {
  length = 0;
  #bytes: Buffer;
  #view: DataView;

  constructor(capacity: number) {
    this.#bytes = Buffer.allocUnsafeSlow(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  get capacity(): number {
    return this.#bytes.length;
  }

  written(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  u8(value: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = value;
  }

  u32(value: number): void {
    this.#reserve(4);
    this.#view.setUint32(this.length, value, true);
    this.length += 4;
  }

  f64(value: number): void {
    this.#reserve(8);
    this.#view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** A u32 length, then the bytes. */
  bytes(value: Uint8Array): void {
    this.u32(value.length);
    this.#reserve(value.length);
    this.#bytes.set(value, this.length);
    this.length += value.length;
  }

  /** A u32 length, then UTF-8. */
  text(value: string): void {
    this.#reserve(4 + 3 * value.length);
    const bytes = this.#bytes;
    const start = this.length + 4;
    // For a short ASCII string, such as an id, a loop is faster than the call into native code.
    let size = 0;
    if (value.length <= MAX_INLINE_CHARS) {
      for (let code; size < value.length && (code = value.charCodeAt(size)) < 0x80; size++) bytes[start + size] = code;
    }
    if (size < value.length) size = bytes.write(value, start);
    this.#view.setUint32(this.length, size, true);
    this.length = start + size;
  }

  #reserve(more: number): void {
    if (this.length + more <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.#bytes.length, this.length + more));
    this.#bytes.copy(larger, 0, 0, this.length);
    this.#bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}

/** Reads what a `ByteWriter` wrote. */
export class ByteReader {
  #position = 0;
  readonly #bytes: Buffer;
  readonly #view: DataView;
  // The typed array's own getters for these two are slow.
  readonly #buffer: ArrayBufferLike;
  readonly #offset: number;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.#bytes = Buffer.from(buffer, byteOffset, length);
    this.#view = new DataView(buffer, byteOffset, length);
    this.#buffer = buffer;
    this.#offset = byteOffset;
  }

  get done(): boolean {
    return this.#position >= this.#bytes.length;
  }

  /** Neither short of the end nor past it. */
  get isAtEnd(): boolean {
    return this.#position === this.#bytes.length;
  }

  u8(): number {
    return this.#view.getUint8(this.#skip(1));
  }

  u32(): number {
    return this.#view.getUint32(this.#skip(4), true);
  }

  f64(): number {
    return this.#view.getFloat64(this.#skip(8), true);
  }

  /** A view, not a copy. */
  bytes(): Uint8Array {
    const length = this.u32();
    return new Uint8Array(this.#buffer, this.#offset + this.#skip(length), length);
  }

  text(): string {
    const length = this.u32();
    const start = this.#skip(length);
    return this.#bytes.toString(undefined, start, start + length);
  }

  #skip(length: number): number {
    this.#position += length;
    return this.#position - length;
  }
}
