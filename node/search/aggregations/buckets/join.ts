import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { f32, i32, type Address } from "../../../kernels/heap.js";
import { everyMatch } from "../../execution/document-scorer.js";
import { constantWeight } from "../../execution/scorers/weight-for.js";
import { termKey } from "../../execution/statistics.js";
import { ColumnValues } from "../../fetch/column-values.js";
import type { Plan } from "../../plan.js";
import { findRelation, joinField } from "../../query/join/relation.js";
import type { AggregationType, Aggregator, BoundAggregation, Parent } from "../aggregation.js";
import { forEachEntry, inBuckets, ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { FixedBuckets, reduceFixed, singleLayout, type FixedPart } from "./fixed-buckets.js";

/** A key's place in a map and its set of buckets, and one member of that set. */
const [KEY_BYTES, MEMBER_BYTES] = [300, 32];

function joinType(direction: "children" | "parents"): AggregationType<string, FixedPart> {
  return {
    buckets: "one",
    parse: (fields) => fields.string("type") ?? fields.missing("type"),
    aggregator: (aggregation, job, parent) => new Joined(aggregation, job, parent, direction),
    reduce: reduceFixed,
    layout: singleLayout,
  };
}

export const children = joinType("children");
export const parent = joinType("parents");

/** Relatives may lie in any segment, so it notes which buckets each key is in, and goes over the other side at the end. */
class Joined extends FixedBuckets {
  readonly #bucketsByKey = new Map<string, Set<number>>();
  readonly #side: { source: string; target: Plan; keyField: string; path: string } | undefined;
  #columns: readonly [names: ColumnValues, keys: ColumnValues] | undefined;
  #segment = 0;
  #limit = 0;

  constructor(aggregation: BoundAggregation<string>, job: ShardJob, outer: Parent, direction: "children" | "parents") {
    super(aggregation, job, outer, 1);
    const { mapping } = job.context.reader;
    const childType = aggregation.params;
    const relation = findRelation(mapping, childType, "child");
    if (!relation) return;
    const { path, parentOf } = joinField(mapping)!;
    const source = direction === "children" ? parentOf.get(childType)! : childType;
    this.#side = { source, target: relation[direction], keyField: relation.keyField, path };
  }

  override get inner(): Aggregator["inner"] {
    this.#replay();
    return super.inner;
  }

  open(segment: number): boolean {
    if (!this.#side) return false;
    const { reader } = this.job.context;
    this.#segment = segment;
    this.#columns = [new ColumnValues(reader, this.#side.path), new ColumnValues(reader, this.#side.keyField)];
    return true;
  }

  collect(batch: Batch): void {
    const [names, keys] = this.#columns!;
    this.#limit = Math.max(this.#limit, batch.limit);
    forEachEntry(batch, this.#segment, (bucket, address) => {
      const name = names.terms(address).at(0);
      if (!name || Buffer.from(name).toString() !== this.#side!.source) return;
      const key = termKey(keys.terms(address)[0]);
      const buckets = this.#bucketsByKey.get(key) ?? new Set();
      if (!buckets.has(bucket)) this.job.budget.hold(MEMBER_BYTES + (buckets.size === 0 ? KEY_BYTES + key.length : 0));
      this.#bucketsByKey.set(key, buckets.add(bucket));
    });
  }

  override partials(parents: readonly number[]): FixedPart[] {
    this.#replay();
    return super.partials(parents);
  }

  #replay(): void {
    if (this.#bucketsByKey.size === 0) return;
    const { job } = this;
    const { target, keyField } = this.#side!;
    const [offsets, buckets, scores]: Address[] = [job.perEntry(4), job.perEntry(4), job.perEntry(4)];
    f32.fill(1, scores >> 2, (scores >> 2) + WINDOW_DOCS);
    const keys = new ColumnValues(job.context.reader, keyField);
    let [segment, window, count] = [-1, 0, 0];
    const flush = (): void => {
      if (count > 0) this.add(inBuckets(new ListedDocs(window, count, offsets, scores), buckets, this.#limit), 0);
      count = 0;
    };
    job.whileTimeRemains(() => {
      for (const match of everyMatch(job.context, constantWeight(target, 1))) {
        for (const bucket of this.#bucketsByKey.get(termKey(keys.terms(match)[0])) ?? []) {
          if (match.segment !== segment || match.doc >> WINDOW_SHIFT !== window || count === WINDOW_DOCS) flush();
          if (match.segment !== segment) {
            this.close();
            this.children.open((segment = match.segment));
          }
          window = match.doc >> WINDOW_SHIFT;
          i32[(offsets >> 2) + count] = match.doc % WINDOW_DOCS;
          i32[(buckets >> 2) + count++] = bucket;
        }
      }
      flush();
    });
    this.close();
    this.#bucketsByKey.clear();
  }
}
