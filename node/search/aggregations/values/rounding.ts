import { illegalArgument } from "../../../base/errors.js";

/** Cuts the number line into buckets. */
export interface Rounding {
  /** The start of the bucket that holds `value`. */
  round(value: number): number;
  /** The start of the following bucket. */
  next(start: number): number;
  /** The width of a bucket, or about that if they differ. */
  readonly interval: number;
  /** If all buckets are equally wide: the start of one. */
  readonly origin: number | undefined;
}

export function evenRounding(interval: number, origin: number): Rounding {
  // Adding 0 turns -0 into 0.
  const startOf = (value: number): number => Math.floor((value - origin) / interval) * interval + origin + 0;
  return {
    interval,
    origin,
    round(value) {
      const start = startOf(value);
      if (!Number.isFinite(start))
        throw illegalArgument(`[${value}] cannot be rounded to an interval of [${interval}]`);
      return start;
    },
    next: (start) => startOf(start + 1.5 * interval),
  };
}
