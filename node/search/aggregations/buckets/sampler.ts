import { illegalArgument } from "../../../base/errors.js";
import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { f32, i32 } from "../../../kernels/heap.js";
import type { DocAddress } from "../../shard-reader.js";
import type { AggregationType, Aggregator, BoundAggregation, Parent } from "../aggregation.js";
import { forEachEntry, inBuckets, ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { documentValues } from "../values/document-values.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import type { BucketKey } from "../values/key-format.js";
import type { DocumentValues } from "../values/value-source.js";
import { FixedBuckets, reduceFixed, singleLayout, type FixedPart } from "./fixed-buckets.js";
import { countReader } from "./terms-params.js";

interface SamplerParams {
  readonly shardSize: number;
  /** A sample holds at most `perValue` documents with the same value. */
  readonly diversity?: FieldParams & { readonly perValue: number };
}

interface Candidate extends DocAddress {
  readonly bucket: number;
  readonly score: number;
  readonly value: BucketKey | undefined;
}

interface Sample {
  candidates: Candidate[];
  /** Once the sample is full, the score that a document must reach. */
  floor: number;
}

const CANDIDATE_BYTES = 100;

export const sampler: AggregationType<SamplerParams, FixedPart> = {
  buckets: "one",
  parse: (fields, position) => ({ shardSize: countReader(fields, position)("shard_size", 1) ?? 100 }),
  needsScores: () => true,
  aggregator: (aggregation, job, parent) => new Sampler(aggregation, job, parent),
  reduce: reduceFixed,
  layout: singleLayout,
};

export const diversifiedSampler: AggregationType<SamplerParams, FixedPart> = {
  ...sampler,
  parse(fields, position) {
    fields.choice("execution_hint", ["map", "global_ordinals", "bytes_hash"]);
    const perValue = countReader(fields, position)("max_docs_per_value", 1) ?? 1;
    return { ...sampler.parse(fields, position), diversity: { ...parseFieldParams(fields), perValue } };
  },
  typedName: () => "sampler",
};

/** Keeps the best documents of each of its parent's buckets, and hands them to its children at the end. */
class Sampler extends FixedBuckets {
  readonly #params: SamplerParams;
  readonly #valuesOf: DocumentValues | undefined;
  readonly #samples = new Map<number, Sample>();

  constructor(aggregation: BoundAggregation<SamplerParams>, job: ShardJob, parent: Parent) {
    super(aggregation, job, parent, 1);
    const { diversity } = (this.#params = aggregation.params);
    this.#valuesOf = diversity && documentValues(job, resolveField(job, diversity, aggregation.typeName, "any"));
  }

  override get inner(): Aggregator["inner"] {
    this.#handOver();
    return super.inner;
  }

  open(): boolean {
    return true;
  }

  collect(batch: Batch): void {
    const { budget, openSegment } = this.job;
    forEachEntry(batch, openSegment, (bucket, address, score) => {
      let sample = this.#samples.get(bucket);
      if (!sample) this.#samples.set(bucket, (sample = { candidates: [], floor: -Infinity }));
      if (score < sample.floor) return;
      const values = this.#valuesOf?.(address, score) ?? [];
      if (values.length > 1) throw illegalArgument("Sample diversifying key must be a single valued-field");
      budget.hold(CANDIDATE_BYTES);
      const candidate = { segment: address.segment, doc: address.doc, bucket, score, value: values[0] };
      if (sample.candidates.push(candidate) > 2 * this.#params.shardSize + 16) this.#trim(sample);
    });
  }

  override partials(parents: readonly number[]): FixedPart[] {
    this.#handOver();
    return super.partials(parents);
  }

  #trim(sample: Sample): void {
    const { shardSize, diversity } = this.#params;
    const taken = new Map<BucketKey | undefined, number>();
    const hasRoom = ({ value }: Candidate): boolean =>
      !diversity || taken.set(value, (taken.get(value) ?? 0) + 1).get(value)! <= diversity.perValue;
    const kept = sample.candidates
      .sort((a, b) => b.score - a.score || byAddress(a, b))
      .filter(hasRoom)
      .slice(0, shardSize);
    this.job.budget.free(CANDIDATE_BYTES * (sample.candidates.length - kept.length));
    sample.candidates = kept;
    if (kept.length === shardSize) sample.floor = kept.at(-1)!.score;
  }

  #handOver(): void {
    if (this.#samples.size === 0) return;
    const { job, children } = this;
    this.#samples.forEach((sample) => this.#trim(sample));
    const all = [...this.#samples.values()].flatMap(({ candidates }) => candidates).sort(byAddress);
    const limit = all.reduce((most, { bucket }) => Math.max(most, bucket), 0) + 1;
    this.#samples.clear();
    const [offsets, buckets, scores] = [job.perEntry(4), job.perEntry(4), job.perEntry(4)];
    job.whileTimeRemains(() => {
      let count = 0;
      all.forEach(({ segment, doc, bucket, score }, i) => {
        if (segment !== all[i - 1]?.segment) children.open(segment);
        i32[(offsets >> 2) + count] = doc % WINDOW_DOCS;
        i32[(buckets >> 2) + count++] = bucket;
        f32[(scores >> 2) + (doc % WINDOW_DOCS)] = score;
        const window = doc >> WINDOW_SHIFT;
        const endsSegment = segment !== all[i + 1]?.segment;
        if (!endsSegment && all[i + 1].doc >> WINDOW_SHIFT === window && count < WINDOW_DOCS) return;
        this.add(inBuckets(new ListedDocs(window, count, offsets, scores), buckets, limit), 0);
        count = 0;
        if (endsSegment) children.close();
      });
    });
  }
}

function byAddress(a: DocAddress, b: DocAddress): number {
  return a.segment - b.segment || a.doc - b.doc;
}
