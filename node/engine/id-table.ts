import { freeBytes } from "../base/free-bytes.js";

const INITIAL_ENTRIES = 16;
const INITIAL_CHARS = 256;
// Unknown to clients, who could otherwise choose ids that all collide. It never shows in a result.
const SEED = crypto.getRandomValues(new Int32Array(1))[0];

/**
 * Maps ids to rows of numbers, all in typed arrays, so that a million entries cost the garbage collector nothing.
 * Adding only appends; entries are hashed when somebody next looks, so a stream of generated ids never is.
 */
export class IdTable {
  /** Entry `e` has the columns from `e * width` on. The array is replaced as the table grows. */
  rows: Float64Array;
  size = 0;
  #chars = new Uint16Array(INITIAL_CHARS);
  /** Entry `e` has the characters from `starts[e]` up to `starts[e + 1]`. */
  #starts = new Uint32Array(INITIAL_ENTRIES + 1);
  /** Open addressing over pairs: a hash, then its entry plus one. */
  #slots = new Int32Array(4 * INITIAL_ENTRIES);
  #hashed = 0;

  constructor(private readonly width: number) {
    this.rows = new Float64Array(INITIAL_ENTRIES * width);
  }

  get sizeBytes(): number {
    return this.rows.byteLength + this.#chars.byteLength + this.#starts.byteLength + this.#slots.byteLength;
  }

  /** Starts a row that hides any earlier one of this id, and returns its place in `rows`. */
  add(id: string): number {
    this.#stage(id);
    return this.size++ * this.width;
  }

  /** The place in `rows` of the id's latest row, or -1. */
  find(id: string): number {
    if (this.size === 0) return -1;
    if (this.#hashed < this.size) this.#hashNewEntries();
    this.#stage(id);
    const entry = this.#slots[this.#slotOf(this.size, this.#hashOf(this.size)) + 1] - 1;
    return entry < 0 ? -1 : entry * this.width;
  }

  idOf(entry: number): string {
    const [start, end] = this.#starts.subarray(entry, entry + 2);
    return Buffer.from(this.#chars.buffer, 2 * start, 2 * (end - start)).toString("utf16le");
  }

  /** It must not be used afterwards. */
  release(): void {
    [this.rows, this.#chars, this.#starts, this.#slots].forEach(free);
  }

  /** Spells `id` as the entry after the last. */
  #stage(id: string): void {
    const start = this.#starts[this.size];
    if (this.size + 1 === this.#starts.length) {
      this.#starts = enlarged(this.#starts, new Uint32Array(2 * this.size + 1));
      this.rows = enlarged(this.rows, new Float64Array(2 * this.rows.length));
    }
    if (start + id.length > this.#chars.length) {
      this.#chars = enlarged(this.#chars, new Uint16Array(2 * (start + id.length)));
    }
    const chars = this.#chars;
    for (let i = 0; i < id.length; i++) chars[start + i] = id.charCodeAt(i);
    this.#starts[this.size + 1] = start + id.length;
  }

  #hashNewEntries(): void {
    if (4 * this.size > this.#slots.length) this.#growSlots();
    for (; this.#hashed < this.size; this.#hashed++) {
      const hash = this.#hashOf(this.#hashed);
      const slot = this.#slotOf(this.#hashed, hash);
      this.#slots[slot] = hash;
      this.#slots[slot + 1] = this.#hashed + 1;
    }
  }

  #growSlots(): void {
    const old = this.#slots;
    const slots = (this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(4 * this.size))));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    free(old);
  }

  #hashOf(entry: number): number {
    const chars = this.#chars;
    let hash = SEED;
    for (let i = this.#starts[entry], end = this.#starts[entry + 1]; i < end; i++) {
      hash = Math.imul(hash ^ chars[i], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return hash;
  }

  /** The slot that holds the same id as `entry`, or the free one where it belongs. */
  #slotOf(entry: number, hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = hash & mask;
    while (slots[slot + 1] !== 0 && !(slots[slot] === hash && this.#sameId(slots[slot + 1] - 1, entry))) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  #sameId(first: number, second: number): boolean {
    const a = this.#starts[first];
    const b = this.#starts[second];
    const length = this.#starts[first + 1] - a;
    if (length !== this.#starts[second + 1] - b) return false;
    for (let i = 0; i < length; i++) if (this.#chars[a + i] !== this.#chars[b + i]) return false;
    return true;
  }
}

function free({ buffer }: ArrayBufferView): void {
  freeBytes(new Uint8Array(buffer));
}

function enlarged<T extends Uint16Array | Uint32Array | Float64Array>(old: T, larger: T): T {
  larger.set(old);
  free(old);
  return larger;
}
