import { TrawlError } from "../../../base/errors.js";
import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { nextSetBit, previousSetBit } from "../../../kernels/bitsets.js";
import { f32, i32, type Address } from "../../../kernels/heap.js";
import { levelBitset } from "../../execution/matchers/nested-matcher.js";
import { SegmentScope } from "../../execution/segment-scope.js";
import type { AggregationType, BoundAggregation, Parent } from "../aggregation.js";
import { inBuckets, ListedDocs, type Batch } from "../batch.js";
import { BucketArray } from "../bucket-array.js";
import type { ShardJob } from "../shard-job.js";
import { FixedBuckets, reduceFixed, singleLayout, type FixedPart } from "./fixed-buckets.js";

/** The path of a `nested` object, or nothing for the roots. */
type Level = string | undefined;

export const nested: AggregationType<Level, FixedPart> = {
  buckets: "one",
  parse: (fields) => fields.string("path") ?? fields.missing("path"),
  aggregator: (aggregation, job, parent) => new Descendants(aggregation, job, parent),
  reduce: reduceFixed,
  layout: singleLayout,
};

export const reverseNested: AggregationType<Level, FixedPart> = {
  buckets: "one",
  parse(fields, { name, ancestors }) {
    if (ancestors.includes("nested")) return fields.string("path");
    throw executionError(`Reverse nested aggregation [${name}] can only be used inside a [nested] aggregation`);
  },
  aggregator: (aggregation, job, parent) => new Ancestors(aggregation, job, parent),
  reduce: reduceFixed,
  layout: singleLayout,
};

function executionError(reason: string): TrawlError {
  return new TrawlError(400, "aggregation_execution_exception", reason);
}

function isWithin(inner: Level, outer: Level): boolean {
  return outer === undefined || (inner !== undefined && `${inner}.`.startsWith(`${outer}.`));
}

/** Replaces each document by its relatives at another level, which may lie in other windows. */
abstract class Relatives extends FixedBuckets {
  /** Bitsets of the open segment's documents at the parent's level and at this one's. */
  protected from: Address = 0;
  protected to: Address = 0;
  protected docCount = 0;
  readonly #levels: readonly [Level, Level];
  readonly #reachable: boolean;
  readonly #offsets: Address;
  readonly #buckets: Address;
  readonly #scores: Address;
  #batch: Batch | undefined;
  #window = 0;
  #count = 0;

  constructor(aggregation: BoundAggregation<Level>, job: ShardJob, parent: Parent) {
    const { params: path, typeName } = aggregation;
    super(aggregation, job, { ...parent, nestedPath: path }, 1);
    const object = path === undefined ? undefined : job.context.reader.mapping.object(path);
    if (object && !object.nested) throw executionError(`[${typeName}] nested path [${path}] is not nested`);
    this.#levels = [parent.nestedPath, path];
    this.#reachable = (path === undefined || object !== undefined) && this.reaches(parent.nestedPath, path);
    this.#offsets = job.perEntry(4);
    this.#buckets = job.perEntry(4);
    this.#scores = job.perEntry(4);
  }

  protected abstract reaches(from: Level, to: Level): boolean;
  /** Calls `emit` for each relative. */
  protected abstract visit(doc: number, bucket: number, score: number): void;

  open(segment: number): boolean {
    const scope = new SegmentScope(this.job.context, segment);
    if (!this.#reachable || !scope.segment.roots()) return false;
    [this.from, this.to] = this.#levels.map((level) => levelBitset(scope, level));
    this.docCount = scope.segment.docCount;
    this.children.open(segment);
    return true;
  }

  collect(batch: Batch): void {
    const { docs, buckets, bucket } = batch;
    const offsets = docs.offsets() >> 2;
    this.#batch = batch;
    for (let entry = 0; entry < docs.count; entry++) {
      const offset = i32[offsets + entry];
      const score = docs.scores === 0 ? 0 : f32[(docs.scores >> 2) + offset];
      this.visit((docs.window << WINDOW_SHIFT) + offset, buckets === 0 ? bucket : i32[(buckets >> 2) + entry], score);
    }
    this.#flush();
  }

  protected emit(doc: number, bucket: number, score: number): void {
    if (doc >> WINDOW_SHIFT !== this.#window || this.#count === WINDOW_DOCS) this.#flush();
    this.#window = doc >> WINDOW_SHIFT;
    i32[(this.#offsets >> 2) + this.#count] = doc % WINDOW_DOCS;
    i32[(this.#buckets >> 2) + this.#count++] = bucket;
    f32[(this.#scores >> 2) + (doc % WINDOW_DOCS)] = score;
  }

  #flush(): void {
    const docs = new ListedDocs(this.#window, this.#count, this.#offsets, this.#scores);
    this.#count = 0;
    if (docs.count > 0) this.add(inBuckets(docs, this.#buckets, this.#batch!.limit), 0);
  }
}

/** A document's descendants stand between it and the previous document of its own level. */
class Descendants extends Relatives {
  protected reaches(from: Level, to: Level): boolean {
    return isWithin(to, from);
  }

  protected visit(end: number, bucket: number, score: number): void {
    const start = end === 0 ? 0 : previousSetBit(this.from, end - 1) + 1;
    for (let doc = start; doc < end && (doc = nextSetBit(this.to, doc, end)) < end; doc++)
      this.emit(doc, bucket, score);
  }
}

/** A document's ancestor is the next document of the ancestor's level. */
class Ancestors extends Relatives {
  /** The last ancestor in each bucket, plus one. Within a bucket, the descendants of one document come together. */
  readonly #latest = new BucketArray(this.job, 4);

  protected reaches(from: Level, to: Level): boolean {
    return isWithin(from, to);
  }

  override open(segment: number): boolean {
    this.#latest.clear();
    return super.open(segment);
  }

  protected visit(doc: number, bucket: number, score: number): void {
    const ancestor = nextSetBit(this.to, doc, this.docCount);
    const latest = (this.#latest.reserve(bucket + 1) >> 2) + bucket;
    if (i32[latest] === ancestor + 1) return;
    i32[latest] = ancestor + 1;
    this.emit(ancestor, bucket, score);
  }
}
