import { TrawlError } from "../../../base/errors.js";
import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { nextSetBit, previousSetBit } from "../../../kernels/bitsets.js";
import { f32, i32, type Address } from "../../../kernels/heap.js";
import { levelBitset } from "../../execution/matchers/nested-matcher.js";
import { SegmentScope } from "../../execution/segment-scope.js";
import type { AggregationType, BoundAggregation, Parent } from "../aggregation.js";
import { inBuckets, ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { FixedBuckets, reduceFixed, renderSingle, type FixedPart } from "./fixed-buckets.js";

export const nested: AggregationType<string, FixedPart> = {
  buckets: "one",
  parse: (fields) => fields.string("path") ?? fields.missing("path"),
  aggregator: (aggregation, job, parent) => new NestedBucket(aggregation, job, parent),
  reduce: reduceFixed,
  render: renderSingle,
};

/** Replaces each document by its descendants at a path. They stand between it and the previous one of its own level. */
class NestedBucket extends FixedBuckets {
  readonly #path: string;
  readonly #parentPath: string | undefined;
  readonly #reachable: boolean;
  readonly #offsets: Address;
  readonly #buckets: Address;
  readonly #scores: Address;
  #parents: Address = 0;
  #descendants: Address = 0;

  constructor(aggregation: BoundAggregation<string>, job: ShardJob, parent: Parent) {
    const path = aggregation.params;
    super(aggregation, job, { bucketLimit: parent.bucketLimit, nestedPath: path }, 1);
    const object = job.context.reader.mapping.object(path);
    if (object && !object.nested) {
      throw new TrawlError(400, "aggregation_execution_exception", `[nested] nested path [${path}] is not nested`);
    }
    this.#path = path;
    this.#parentPath = parent.nestedPath;
    this.#reachable =
      object !== undefined && (parent.nestedPath === undefined || path.startsWith(`${parent.nestedPath}.`));
    this.#offsets = job.perEntry(4);
    this.#buckets = job.perEntry(4);
    this.#scores = job.perEntry(4);
  }

  open(segment: number): boolean {
    if (!this.#reachable || !this.job.segment(segment).roots()) return false;
    const scope = new SegmentScope(this.job.context, segment);
    this.#parents = levelBitset(scope, this.#parentPath);
    this.#descendants = levelBitset(scope, this.#path);
    this.children.open(segment);
    return true;
  }

  collect({ docs, buckets, bucket, limit }: Batch): void {
    const offsets = docs.offsets() >> 2;
    const scores = docs.scores && this.#scores;
    let window = docs.window;
    let count = 0;
    const flush = (): void => {
      if (count > 0) this.add(inBuckets(new ListedDocs(window, count, this.#offsets, scores), this.#buckets, limit), 0);
      count = 0;
    };
    for (let entry = 0; entry < docs.count; entry++) {
      const offset = i32[offsets + entry];
      const end = (docs.window << WINDOW_SHIFT) + offset;
      const start = end === 0 ? 0 : previousSetBit(this.#parents, end - 1) + 1;
      for (let doc = start; doc < end && (doc = nextSetBit(this.#descendants, doc, end)) < end; doc++) {
        if (doc >> WINDOW_SHIFT !== window || count === WINDOW_DOCS) flush();
        window = doc >> WINDOW_SHIFT;
        i32[(this.#offsets >> 2) + count] = doc % WINDOW_DOCS;
        i32[(this.#buckets >> 2) + count++] = buckets === 0 ? bucket : i32[(buckets >> 2) + entry];
        if (scores !== 0) f32[(scores >> 2) + (doc % WINDOW_DOCS)] = f32[(docs.scores >> 2) + offset];
      }
    }
    flush();
  }
}
