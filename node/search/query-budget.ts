/** The memory of one search task on one worker. See "Memory" in docs/search.md. */
import { checkpoint } from "../base/checkpoint.js";
import { TrawlError } from "../base/errors.js";
import { formatBytes, MIB } from "../base/units.js";

/** Where a budget gets its memory. */
export interface BudgetSource {
  /** The most that one task may hold. */
  readonly limitBytes: number;
  /** Sets aside `bytes` in all for the task. False if the node has no room for that now. */
  cover(bytes: number): boolean;
}

/** A task starts with this much, and asks for more in steps of it, so a small one never touches shared memory. */
const STEP_BYTES = MIB;

export class OverBudget extends TrawlError {
  /** `path` names the aggregation that asked, outermost first. */
  constructor(
    private readonly wanted: number,
    private readonly limit: number,
    private readonly path: readonly string[] = [],
  ) {
    const size = (bytes: number): string => `[${bytes}/${formatBytes(bytes)}]`;
    const subject = path.length > 0 ? `aggregation [${path.join(">")}]` : "the search";
    const bound = wanted > limit ? `the ${size(limit)} that one search may use` : "the node has free now";
    const advice =
      path.length > 0
        ? "Page through the buckets with a [composite] aggregation, or use a smaller size or a wider interval."
        : "Lower [size], filter [_source], or shorten the request.";
    super(
      429,
      "circuit_breaking_exception",
      `[request] Data too large, data for ${subject} would be ${size(wanted)}, which is more than ${bound}. ${advice}`,
      { bytes_wanted: wanted, bytes_limit: limit, durability: wanted > limit ? "PERMANENT" : "TRANSIENT" },
    );
  }

  /** What to throw on, for an error that has passed up through the aggregation `name`. */
  static within(name: string, error: unknown): unknown {
    return error instanceof OverBudget ? new OverBudget(error.wanted, error.limit, [name, ...error.path]) : error;
  }
}

/** Memory is announced before it is used wherever its size is known. Every announcement is also a checkpoint. */
export class QueryBudget {
  /** What has been built on the JavaScript heap and is still wanted. An estimate. */
  built = 0;
  #held = 0;
  #covered = STEP_BYTES;

  constructor(private readonly source: BudgetSource) {}

  /** For state that lasts until `free`, or until the task ends. */
  hold(bytes: number): void {
    this.expect(bytes);
    this.#held += bytes;
  }

  free(bytes: number): void {
    this.#held -= bytes;
  }

  /** For results, which `replace` may later exchange for something smaller. */
  build(bytes: number): void {
    this.expect(bytes);
    this.built += bytes;
  }

  /** All that was built since `built` was `mark` has been dropped for something of `bytes`. */
  replace(mark: number, bytes: number): void {
    this.built = mark;
    this.build(bytes);
  }

  /** Makes sure of room for something short-lived, or refuses now what would be refused later. */
  expect(bytes: number): void {
    checkpoint();
    const wanted = Math.ceil(this.#held + this.built + bytes);
    if (wanted <= this.#covered) return;
    const { limitBytes } = this.source;
    const asked = Math.min(wanted + STEP_BYTES, limitBytes);
    if (wanted > limitBytes || !this.source.cover(asked)) {
      throw new OverBudget(Math.min(wanted, Number.MAX_SAFE_INTEGER), limitBytes);
    }
    this.#covered = asked;
  }
}

let current: QueryBudget | undefined;

/** Runs a synchronous task. */
export function withBudget<Result>(budget: QueryBudget, task: () => Result): Result {
  const outer = current;
  current = budget;
  try {
    return task();
  } finally {
    current = outer;
  }
}

/** Outside `withBudget` there is no limit. */
export function currentBudget(): QueryBudget {
  return current ?? new QueryBudget({ limitBytes: Infinity, cover: () => true });
}

const [SLOT_BYTES, HEAD_BYTES, VIEW_BYTES] = [8, 24, 200];

/** About what plain data takes on the JavaScript heap, if none of it is shared. */
export function weigh(value: unknown): number {
  if (typeof value === "string") return HEAD_BYTES + value.length;
  if (typeof value === "bigint") return HEAD_BYTES;
  if (typeof value !== "object" || value === null) return 0;
  if (ArrayBuffer.isView(value)) return VIEW_BYTES + value.byteLength;
  let bytes = 2 * HEAD_BYTES;
  if (Array.isArray(value)) for (const item of value) bytes += SLOT_BYTES + weigh(item);
  else for (const key in value) bytes += 2 * SLOT_BYTES + weigh(value[key as keyof object]);
  return bytes;
}
