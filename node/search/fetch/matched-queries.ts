import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { scratch, u8 } from "../../kernels/heap.js";
import { windowFilter, type WindowFilter } from "../execution/window-filter.js";
import type { Plan } from "../plan.js";
import { namedQueries, planQuery } from "../query/plan-query.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";

/** Tests single documents against a plan, matching each window once if they come in address order. */
class DocumentMatcher {
  readonly #filters = new Map<number, WindowFilter>();
  readonly #bitset = scratch(WINDOW_BYTES);
  #filter: WindowFilter | undefined;
  #window = -1;

  constructor(
    private readonly context: ShardContext,
    private readonly plan: Plan,
  ) {}

  matches({ segment, doc }: DocAddress): boolean {
    const filter = this.#filters.get(segment) ?? windowFilter(this.context, this.plan, segment);
    if (filter !== this.#filter || doc >> WINDOW_SHIFT !== this.#window) {
      this.#filters.set(segment, filter);
      this.#filter = filter;
      this.#window = doc >> WINDOW_SHIFT;
      filter.fill(this.#window, this.#bitset);
    }
    return (u8[this.#bitset + ((doc % WINDOW_DOCS) >> 3)] & (1 << (doc & 7))) !== 0;
  }
}

/** Gives the names of the clauses that a document matches; nothing if no clause has a `_name`. */
export function matchedQueries(
  context: ShardContext,
  queries: readonly Query[],
): ((address: DocAddress) => string[]) | undefined {
  const named = queries
    .flatMap((query) => namedQueries(query))
    .map(([name, query]) => ({ name, matcher: new DocumentMatcher(context, planQuery(query, context)) }));
  if (named.length === 0) return undefined;
  return (address) => [...new Set(named.filter(({ matcher }) => matcher.matches(address)).map(({ name }) => name))];
}
