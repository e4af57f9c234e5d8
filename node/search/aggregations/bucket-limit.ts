import { TrawlError } from "../../base/errors.js";

export const MAX_BUCKETS = 1_000_000;

export function tooManyBuckets(limit: number, count: number): TrawlError {
  return new TrawlError(
    400,
    "too_many_buckets_exception",
    `Trying to create too many buckets. Must be less than or equal to: [${limit}] but was [${count}]. ` +
      "Use a wider interval or a smaller size, or page through the buckets with a [composite] aggregation.",
    { max_buckets: limit },
  );
}

/** Counts the buckets of one response. They are announced before they are built. */
export class ResponseBuckets {
  count = 0;

  constructor(private readonly limit: number) {}

  add(count: number): void {
    this.expect(count);
    this.count += count;
  }

  /** Refuses now what `add` would refuse later. */
  expect(count: number): void {
    if (this.count + count > this.limit) throw tooManyBuckets(this.limit, this.count + count);
  }
}
