import type { DocAddress } from "../../shard-reader.js";
import type { Aggregator, Partial } from "../aggregation.js";
import { forEachEntry } from "../batch.js";
import type { ShardJob } from "../shard-job.js";

export interface Fold<State, Part> {
  /** What a new state takes. */
  readonly bytes: number;
  start(): State;
  add(state: State, address: DocAddress, score: number): void;
  finish(state: State): Part;
}

/** A metric that looks at one document at a time, and keeps an object for each bucket. */
export function perDocument<State, Part extends Partial>(job: ShardJob, fold: Fold<State, Part>): Aggregator<Part> {
  const states = new Map<number, State>();
  return {
    open: () => true,
    collect: (batch) =>
      forEachEntry(batch, job.openSegment, (bucket, address, score) => {
        let state = states.get(bucket);
        if (state === undefined) {
          job.budget.hold(fold.bytes);
          states.set(bucket, (state = fold.start()));
        }
        fold.add(state, address, score);
      }),
    partials: (buckets) =>
      buckets.map((bucket) => {
        job.budget.build(fold.bytes);
        return fold.finish(states.get(bucket) ?? fold.start());
      }),
  };
}
