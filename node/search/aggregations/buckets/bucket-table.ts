import { addToBuckets, countBuckets, denseBuckets, listCounted, pairKeys } from "../../../kernels/aggregations.js";
import { i32, type Address } from "../../../kernels/heap.js";
import { inBuckets, inOneBucket, type Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import { WordNumbers } from "../values/word-numbers.js";
import { DocWeights } from "./doc-weights.js";

// A dense table numbers every pair whether it occurs or not, and each number costs a count or the children's state.
const MAX_DENSE_COUNTS = 2 ** 21;
const MAX_DENSE_PARENTS = 2 ** 14;

const TALLIED_COUNTS = 4096;
/** All 0 between uses. */
const TALLY = new Int32Array(TALLIED_COUNTS);
const NONE = new Int32Array(0);

/** Numbers the buckets of one aggregation, each a pair of its parent's bucket and a key, and counts their documents. */
export class BucketTable {
  /** Buckets will be numbered below this, which may be Infinity. */
  readonly bucketLimit: number;
  /** Buckets are so far numbered below this. */
  size = 0;
  readonly #counts: BucketArray;
  readonly #weights: DocWeights | undefined;
  readonly #buckets: Address;
  /** Nothing if the table is dense, so that a bucket is `parent * width + key`. */
  readonly #pairs: WordNumbers | undefined;
  readonly #width: number;
  readonly #words: Address = 0;

  /** `keyLimit` is Infinity for keys that are handed out from 0. */
  constructor(
    private readonly job: ShardJob,
    parentLimit: number,
    keyLimit: number,
    hasChildren: boolean,
  ) {
    const keysAreBuckets = parentLimit === 1 && keyLimit === Infinity;
    this.bucketLimit = keyLimit === 0 || parentLimit === 0 ? 0 : parentLimit * keyLimit;
    this.#width = keysAreBuckets ? 0 : keyLimit;
    this.#counts = new BucketArray(job, 4);
    this.#weights = DocWeights.of(job);
    this.#buckets = job.perEntry(4);
    if (keysAreBuckets || this.bucketLimit <= (hasChildren ? MAX_DENSE_PARENTS : MAX_DENSE_COUNTS)) return;
    this.#pairs = new WordNumbers(job);
    this.#words = job.perEntry(8);
  }

  /** The entries in their buckets of this table, valid until the next call. If `keys` is 0, all have `key`. */
  assign(entries: Batch, keys: Address, key: number): Batch {
    const { docs, buckets: parents, bucket: parent } = entries;
    if (parents === 0 && keys === 0) return inOneBucket(docs, this.bucketOf(parent, key));
    let buckets = this.#buckets;
    if (this.#pairs) {
      pairKeys(parents, parent, keys, key, docs.count, this.#words);
      this.#pairs.assign(this.#words, docs.count, buckets);
      return inBuckets(docs, buckets, (this.size = this.#pairs.size));
    }
    const base = (parents === 0 ? parent * this.#width : 0) + (keys === 0 ? key : 0);
    if (parents === 0 && base === 0) buckets = keys;
    else denseBuckets(parents, this.#width, keys, base, docs.count, buckets);
    this.size = Math.max(
      this.size,
      this.#width === 0 ? greatest(buckets, docs.count) + 1 : entries.limit * this.#width,
    );
    return inBuckets(docs, buckets, this.size);
  }

  /** Counts a batch that `assign` gave. */
  add(batch: Batch): Batch {
    if (batch.buckets === 0) this.#addTo(batch.bucket, batch.docs.count);
    else countBuckets(batch.buckets, batch.docs.count, batch.limit, this.#counts.reserve(batch.limit));
    this.#weights?.add(batch);
    return batch;
  }

  /** Adds an amount for each of some keys, all in the parent's bucket 0. Both lists are i32s. */
  addAmounts(keys: Address, amounts: Address, count: number): void {
    if (!this.#pairs && this.#width > 0) {
      this.size = Math.max(this.size, this.#width);
      return addToBuckets(keys, amounts, count, this.#counts.reserve(this.size));
    }
    for (let i = 0; i < count; i++) this.#addTo(this.bucketOf(0, i32[(keys >> 2) + i]), i32[(amounts >> 2) + i]);
  }

  /** A pair's bucket, which is made if need be. */
  bucketOf(parent: number, key: number): number {
    if (!this.#pairs) {
      this.size = Math.max(this.size, this.#width === 0 ? key + 1 : (parent + 1) * this.#width);
      return parent * this.#width + key;
    }
    i32[this.#words >> 2] = key;
    i32[(this.#words >> 2) + 1] = parent;
    this.#pairs.assign(this.#words, 1, this.#buckets);
    this.size = this.#pairs.size;
    return i32[this.#buckets >> 2];
  }

  count(bucket: number): number {
    const count = bucket < this.#counts.capacity ? i32[(this.#counts.address >> 2) + bucket] : 0;
    return this.#weights ? count + this.#weights.extra(bucket) : count;
  }

  total(buckets: Int32Array): number {
    if (this.#weights) return buckets.reduce((sum, bucket) => sum + this.count(bucket), 0);
    const counts = this.#counts.reserve(this.size) >> 2;
    let total = 0;
    for (let i = 0; i < buckets.length; i++) total += i32[counts + buckets[i]];
    return total;
  }

  /** Of many buckets, those that a tally of the counts cannot rule out from the `size` with the most documents. */
  contenders(buckets: Int32Array, size: number): Int32Array {
    if (this.#weights || buckets.length < 16 + 4 * size) return buckets;
    const counts = this.#counts.reserve(this.size) >> 2;
    const tally = TALLY;
    let most = 0;
    for (let i = 0; i < buckets.length; i++) {
      const count = Math.min(i32[counts + buckets[i]], TALLIED_COUNTS - 1);
      tally[count]++;
      most = Math.max(most, count);
    }
    let least = most;
    let left = tally[least];
    while (left < size) left += tally[--least];
    tally.fill(0, 0, most + 1);
    const contenders = new Int32Array(left);
    for (let i = 0, kept = 0; kept < left; i++) if (i32[counts + buckets[i]] >= least) contenders[kept++] = buckets[i];
    return contenders;
  }

  key(bucket: number): number {
    if (this.#pairs) return i32[this.#pairs.word(bucket) >> 2];
    return this.#width === 0 ? bucket : bucket % this.#width;
  }

  parent(bucket: number): number {
    if (this.#pairs) return i32[(this.#pairs.word(bucket) >> 2) + 1];
    return this.#width === 0 ? 0 : Math.floor(bucket / this.#width);
  }

  /** Every bucket with documents. */
  counted(): Int32Array {
    return this.#counted(0, this.size);
  }

  /** For each of the parent's buckets, its buckets with documents. */
  countedIn(parents: readonly number[]): Int32Array[] {
    const width = this.#width;
    if (this.#pairs) return this.#groupedBy(parents);
    if (width === 0) return parents.map((parent) => (parent === 0 ? this.counted() : NONE));
    return parents.map((parent) => (parent < 0 ? NONE : this.#counted(parent * width, (parent + 1) * width)));
  }

  clear(): void {
    this.size = 0;
    this.#pairs?.clear();
    this.#counts.clear();
    this.#weights?.clear();
  }

  #addTo(bucket: number, count: number): void {
    i32[(this.#counts.reserve(this.size) >> 2) + bucket] += count;
  }

  #counted(from: number, to: number): Int32Array {
    const end = Math.min(to, this.size, this.#counts.capacity);
    if (from >= end) return NONE;
    const list = this.job.allocate(4 * (end - from + 1));
    const buckets = i32.slice(list >> 2, (list >> 2) + listCounted(this.#counts.address, from, end, list));
    this.job.release(list);
    return buckets;
  }

  /** A counting sort of the buckets by their parent's place in `parents`. */
  #groupedBy(parents: readonly number[]): Int32Array[] {
    const places = new Int32Array(parents.reduce((most, parent) => Math.max(most, parent), 0) + 1);
    parents.forEach((parent, i) => parent >= 0 && (places[parent] = i + 1));
    const placeOf = (bucket: number): number => places[this.parent(bucket)] ?? 0;
    this.job.budget.expect(16 * this.size);
    const wanted = this.counted().filter((bucket) => placeOf(bucket) > 0);
    const starts = new Int32Array(parents.length + 1);
    for (const bucket of wanted) starts[placeOf(bucket)]++;
    for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
    const sorted = new Int32Array(wanted.length);
    const groups = parents.map((_, i) => sorted.subarray(starts[i], starts[i + 1]));
    for (const bucket of wanted) sorted[starts[placeOf(bucket) - 1]++] = bucket;
    return groups;
  }
}

function greatest(list: Address, count: number): number {
  let most = 0;
  for (let i = list >> 2, end = i + count; i < end; i++) if (i32[i] > most) most = i32[i];
  return most;
}
