import { WINDOW_SHIFT, type Segment } from "../../../engine/segment/segment.js";
import { windowOffsets } from "../../../kernels/bitsets.js";
import { i32, u8, type Address } from "../../../kernels/heap.js";
import type { ValueTestPlan } from "../../plan.js";
import { ColumnValues } from "../ranking/column-values.js";
import type { Workspace } from "../workspace.js";
import { rangeMatcher } from "./column-matchers.js";
import { Effort, Matcher } from "./matcher.js";

export function valueMatcher(segment: Segment, plan: ValueTestPlan): Matcher | undefined {
  const candidates = rangeMatcher(segment, plan.field, plan.min, plan.max);
  return (
    candidates && new ValueMatcher(candidates, new ColumnValues(segment.column(plan.field)!), plan.forSegment(segment))
  );
}

/** Tests, one by one, the values of the documents that a range leaves. */
class ValueMatcher extends Matcher {
  constructor(
    private readonly candidates: Matcher,
    private readonly values: ColumnValues,
    private readonly test: ReturnType<ValueTestPlan["forSegment"]>,
  ) {
    super(candidates.cost, Effort.POSITIONS);
  }

  protected findWindow(from: number): number {
    return this.candidates.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    const count = this.candidates.match(window, mask, work.inner);
    if (count === 0) return 0;
    windowOffsets(mask, work.offsets);
    let kept = 0;
    for (const offset of i32.subarray(work.offsets >> 2, (work.offsets >> 2) + count)) {
      const values = this.values.all((window << WINDOW_SHIFT) + offset);
      if (this.test(values)) kept++;
      else u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
    }
    return kept;
  }
}
