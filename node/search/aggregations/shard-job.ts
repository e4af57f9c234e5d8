import type { JsonObject } from "../../base/json.js";
import { WINDOW_DOCS, type Segment } from "../../engine/segment/segment.js";
import { allocate, currentScope, release, type Address } from "../../kernels/heap.js";
import { DOC_COUNT_FIELD } from "../../mapping/parsed-document.js";
import { TimedOut } from "../deadline.js";
import { currentBudget } from "../query-budget.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { ShardHit } from "../sort.js";
import type { AggregationProfile } from "./aggregation-profile.js";

/** Builds the hits of `top_hits`. `options` are its keys that say what to show of a document. */
export type FetchHits = (options: JsonObject, hits: ShardHit[]) => JsonObject[];

/** A bucket's place in the lists of a partial, and in those that are made on the way to them. */
const BUCKET_BYTES = 40;

/** What the aggregations of one search on one shard share. Its memory lasts as long as the scope it was made in. */
export class ShardJob {
  readonly budget = currentBudget();
  timedOut = false;
  /** The segment that batches are from. */
  openSegment = 0;
  /** Whether some document of the shard has a `_doc_count`. */
  readonly hasDocCounts: boolean;
  readonly #scope = currentScope();
  readonly #blocks = new Map<Address, number>();

  constructor(
    readonly context: ShardContext,
    readonly fetchHits: FetchHits,
    readonly profile?: AggregationProfile,
    /** That of the alias through which the shard is searched. */
    readonly aliasFilter?: Query,
  ) {
    this.hasDocCounts = context.reader.segments.some(({ segment }) => segment.column(DOC_COUNT_FIELD.path));
    this.#scope.defer(() => this.#blocks.forEach((_, address) => release(address)));
  }

  segment(index: number): Segment {
    return this.context.reader.segments[index].segment;
  }

  /** Uninitialised memory. */
  take(bytes: number): Address {
    return this.#scope.take(bytes);
  }

  /** Uninitialised memory for something of each entry of a batch. */
  perEntry(bytes: number): Address {
    return this.take(bytes * WINDOW_DOCS);
  }

  /** Uninitialised memory that can be given back early. */
  allocate(bytes: number): Address {
    this.budget.hold(bytes);
    const address = allocate(bytes);
    this.#blocks.set(address, bytes);
    return address;
  }

  release(address: Address): void {
    if (address === 0) return;
    this.budget.free(this.#blocks.get(address)!);
    this.#blocks.delete(address);
    release(address);
  }

  /** Announces buckets that are about to be put in partials. */
  addBuckets(count: number): void {
    this.budget.build(count * BUCKET_BYTES);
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
