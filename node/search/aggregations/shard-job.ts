import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { formatBytes, MIB } from "../../base/units.js";
import { WINDOW_DOCS, type Segment } from "../../engine/segment/segment.js";
import { allocate, currentScope, release, type Address } from "../../kernels/heap.js";
import { TimedOut } from "../deadline.js";
import type { ShardContext } from "../shard-context.js";
import type { ShardHit } from "../sort.js";
import { MAX_BUCKETS, ResponseBuckets } from "./bucket-limit.js";

/** Builds the hits of `top_hits`. `options` are its keys that say what to show of a document. */
export type FetchHits = (options: JsonObject, hits: ShardHit[]) => JsonObject[];

const MAX_STATE_BYTES = 512 * MIB;

/** What the aggregations of one search on one shard share. Its memory lasts as long as the scope it was made in. */
export class ShardJob {
  /** A shard sends more buckets than the response will keep. */
  readonly buckets = new ResponseBuckets(2 * MAX_BUCKETS);
  timedOut = false;
  readonly #scope = currentScope();
  readonly #blocks = new Map<Address, number>();
  #stateBytes = 0;

  constructor(
    readonly context: ShardContext,
    readonly fetchHits: FetchHits,
    /** Whether no other shard takes part in the search. */
    readonly onlyShard: boolean,
  ) {
    this.#scope.defer(() => this.#blocks.forEach((_, address) => release(address)));
  }

  segment(index: number): Segment {
    return this.context.reader.segments[index].segment;
  }

  /** Uninitialised memory. */
  take(bytes: number): Address {
    this.charge(bytes);
    return this.#scope.take(bytes);
  }

  /** Uninitialised memory for something of each entry of a batch. */
  perEntry(bytes: number): Address {
    return this.take(bytes * WINDOW_DOCS);
  }

  /** Uninitialised memory that can be given back early. */
  allocate(bytes: number): Address {
    this.charge(bytes);
    const address = allocate(bytes);
    this.#blocks.set(address, bytes);
    return address;
  }

  release(address: Address): void {
    if (address === 0) return;
    this.#stateBytes -= this.#blocks.get(address)!;
    this.#blocks.delete(address);
    release(address);
  }

  /** Accounts for memory, wherever it lives. */
  charge(bytes: number): void {
    this.#stateBytes += bytes;
    if (this.#stateBytes <= MAX_STATE_BYTES) return;
    throw new TrawlError(
      429,
      "circuit_breaking_exception",
      `the aggregations need more than [${formatBytes(MAX_STATE_BYTES)}] on one shard; ` +
        "page through the buckets with a [composite] aggregation",
      { bytes_wanted: this.#stateBytes, bytes_limit: MAX_STATE_BYTES, durability: "TRANSIENT" },
    );
  }

  /** For work outside the search itself, where nothing else would catch a timeout and keep what there is. */
  whileTimeRemains(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof TimedOut)) throw error;
      this.timedOut = true;
    }
  }
}
