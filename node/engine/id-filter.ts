import { isDamage } from "../base/errors.js";
import { freeBytes } from "../base/free-bytes.js";
import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";

const { imul } = Math;
/** An id sets one bit in each word of one block, which lies in one or two lines of the processor's cache. */
const BLOCK_WORDS = 8;
/** When it is full, 1 new id in 400 passes for a known one. */
const IDS_PER_BLOCK = 18;
const GOLDEN = 0x9e3779b1;
/** Building costs about as much for this many ids as asking every segment does for one. */
const IDS_PER_MISS = 16;
const LEAST_MISSES = 4096;
const LEAST_CAPACITY = 2 ** 18;
/** Of the ledger's capacity, for the filters and version maps of all shards. */
const MAX_SHARE = 0.12;

export interface IdSource {
  idCount(): number;
  forEachIdHash(visit: (hash: number) => void): void;
}

/**
 * Tells that an id is new to a shard in one step, however many segments it has: a Bloom filter over the hashes of all
 * its ids. It is built once enough look-ups have found nothing, and again at twice the size when it is full. It is
 * never stored, and without it a shard is only slower.
 */
export class IdFilter {
  #words: Int32Array | undefined;
  #charge: Reservation | undefined;
  /** How many more ids it takes before it is full. */
  #room = 0;
  #misses = 0;
  #missesToBuild = LEAST_MISSES;

  constructor(
    private readonly memory: MemoryLedger,
    private readonly source: IdSource,
  ) {}

  mayHave(hash: number): boolean {
    const words = this.#words;
    if (!words) return true;
    let missing = 0;
    for (let i = 0, at = blockOf(words, hash); i < BLOCK_WORDS; i++) {
      missing |= (1 << ((hash = imul(hash, GOLDEN)) >>> 27)) & ~words[at + i];
    }
    return missing === 0;
  }

  /** A look-up has asked every segment in vain. */
  noteMiss(): void {
    this.#misses++;
  }

  /** For each id before it joins the source. */
  add(hash: number): void {
    if (this.#room <= 0 && this.#misses >= this.#missesToBuild) this.#considerBuilding();
    if (!this.#words) return;
    insert(this.#words, hash);
    // Its own few misses would take long to add up.
    if (--this.#room === 0) this.#misses = Infinity;
  }

  clear(): void {
    this.#charge?.release();
    if (this.#words) freeBytes(new Uint8Array(this.#words.buffer));
    this.#words = this.#charge = undefined;
    this.#room = this.#misses = 0;
    this.#missesToBuild = LEAST_MISSES;
  }

  #considerBuilding(): void {
    const count = this.source.idCount();
    this.#missesToBuild = Math.max(LEAST_MISSES, count / IDS_PER_MISS);
    if (this.#misses < this.#missesToBuild) return;
    this.#misses = 0;
    const { memory } = this;
    const others = memory.usedBytes("version_maps") - (this.#charge?.bytes ?? 0);
    const affordable = Math.floor((MAX_SHARE * memory.capacityBytes - others) / (4 * BLOCK_WORDS));
    const blocks = Math.min(affordable, Math.ceil(Math.max(LEAST_CAPACITY, 2 * count) / IDS_PER_BLOCK));
    // One that is too full still spares most look-ups.
    if (blocks * IDS_PER_BLOCK <= 1.25 * count || memory.isCrowded) return;
    this.clear();
    const words = new Int32Array(blocks * BLOCK_WORDS);
    try {
      this.source.forEachIdHash((hash) => insert(words, hash));
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.#missesToBuild = Infinity;
      return;
    }
    this.#words = words;
    this.#charge = memory.charge("version_maps", words.byteLength);
    this.#room = blocks * IDS_PER_BLOCK - count;
  }
}

/** Rises with the hash, as a segment's ids do, so that building writes in order. */
function blockOf(words: Int32Array, hash: number): number {
  return ((((hash >>> 0) / 2 ** 32) * words.length) | 0) & -BLOCK_WORDS;
}

function insert(words: Int32Array, hash: number): void {
  for (let i = 0, at = blockOf(words, hash); i < BLOCK_WORDS; i++) {
    words[at + i] |= 1 << ((hash = imul(hash, GOLDEN)) >>> 27);
  }
}
