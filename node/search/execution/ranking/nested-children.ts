import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { copyWindow } from "../../../kernels/bitsets.js";
import { scratch, u8, type Address } from "../../../kernels/heap.js";
import type { Plan } from "../../plan.js";
import { planQuery } from "../../query/plan-query.js";
import type { ShardContext } from "../../shard-context.js";
import type { NestedSort } from "../../sort.js";
import { levelBitset } from "../matchers/nested-matcher.js";
import { SegmentScope } from "../segment-scope.js";
import { windowFilter } from "../window-filter.js";
import { shardRefusal } from "./sorted-field.js";

const hasBit = (bitset: Address, bit: number): boolean => ((u8[bitset + (bit >> 3)] >> (bit & 7)) & 1) === 1;

/** Picks the nested documents whose values a root sorts by. */
export class NestedChildren {
  readonly most: number = Infinity;
  /** Outermost first. */
  readonly #levels: { path: string; plan: Plan }[] = [];

  constructor(
    private readonly context: ShardContext,
    sort: NestedSort,
  ) {
    for (let level: NestedSort | undefined = sort; level; level = level.nested) {
      const { path, filter, maxChildren } = level;
      if (!context.reader.mapping.object(path)?.nested) {
        throw shardRefusal(context, `[nested] failed to find nested object under path [${path}]`);
      }
      this.#levels.push({ path, plan: filter ? planQuery(filter, context, path) : { kind: "all" } });
      this.most = maxChildren ?? Infinity;
    }
  }

  /** Gives, for a root, its documents of the innermost level that pass every level's filter, ascending. */
  forSegment(index: number): (root: number) => number[] {
    const scope = new SegmentScope(this.context, index);
    const { segment } = scope;
    if (!segment.roots()) return () => [];
    const levels = this.#levels.map(({ path, plan }) => {
      const members = levelBitset(scope, path);
      const filter = windowFilter(this.context, plan, index);
      const passing = scratch(WINDOW_BYTES);
      let loaded = -1;
      const passes = (doc: number): boolean => {
        if (doc >> WINDOW_SHIFT !== loaded) {
          loaded = doc >> WINDOW_SHIFT;
          copyWindow(passing, members + loaded * WINDOW_BYTES);
          filter.narrow(loaded, passing);
        }
        return hasBit(passing, doc & (WINDOW_DOCS - 1));
      };
      return { members, passes, open: false };
    });
    return (root) => {
      const children: number[] = [];
      // Backwards, each parent comes before its children, and opens its level to them if it passes.
      for (let doc = root - 1, first = segment.firstNested(root); doc >= first; doc--) {
        const depth = levels.findIndex(({ members }) => hasBit(members, doc));
        if (depth < 0) continue;
        const open = (levels[depth].open = (depth === 0 || levels[depth - 1].open) && levels[depth].passes(doc));
        if (open && depth === levels.length - 1) children.push(doc);
      }
      return children.reverse();
    };
  }
}
