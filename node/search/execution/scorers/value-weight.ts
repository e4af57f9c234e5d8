import { WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { windowOffsets } from "../../../kernels/bitsets.js";
import { f32, i32 } from "../../../kernels/heap.js";
import type { ValueScorePlan } from "../../plan.js";
import { matcherFor } from "../matchers/matcher-for.js";
import { ColumnValues } from "../ranking/column-values.js";
import type { Weight } from "./scorer.js";

export function valueWeight(plan: ValueScorePlan, boost: number): Weight {
  return {
    scorer(scope) {
      const matcher = matcherFor(plan, scope);
      if (!matcher) return undefined;
      const values = new ColumnValues(scope.segment.column(plan.field)!);
      const scoring = plan.forSegment(scope.segment);
      const ceiling = Math.fround(boost * scoring.ceiling);
      return {
        matcher,
        ceiling,
        maxScore: () => ceiling,
        score(window, mask, scores, floor, work) {
          const count = ceiling < floor ? 0 : matcher.match(window, mask, work.inner);
          if (count === 0) return 0;
          windowOffsets(mask, work.offsets);
          for (const offset of i32.subarray(work.offsets >> 2, (work.offsets >> 2) + count)) {
            let best = 0;
            for (const value of values.all((window << WINDOW_SHIFT) + offset))
              best = Math.max(best, scoring.score(value));
            f32[(scores >> 2) + offset] = boost * best;
          }
          return count;
        },
      };
    },
  };
}
