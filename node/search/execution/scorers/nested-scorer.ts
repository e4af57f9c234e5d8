import { f32, type Address } from "../../../kernels/heap.js";
import type { NestedPlan } from "../../plan.js";
import type { NestedMatcher } from "../matchers/nested-matcher.js";
import type { Workspace } from "../workspace.js";
import type { Scorer } from "./scorer.js";

type ScoreMode = Exclude<NestedPlan["scoreMode"], "none">;

const MOST_CHILDREN = 2 ** 31;
const add = (a: number, b: number): number => a + b;
const COMBINE: Record<ScoreMode, (a: number, b: number) => number> = {
  sum: add,
  avg: add,
  min: Math.min,
  max: Math.max,
};

/** Gives a parent the sum, average, least or greatest score of its matching children. */
export class NestedScorer implements Scorer {
  readonly ceiling: number;

  constructor(
    readonly matcher: NestedMatcher,
    private readonly child: Scorer,
    private readonly mode: ScoreMode,
  ) {
    this.ceiling = mode === "sum" ? child.ceiling * MOST_CHILDREN : child.ceiling;
  }

  maxScore(): number {
    return this.ceiling;
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { child, mode } = this;
    const combine = COMBINE[mode];
    const childFloor = mode === "max" ? floor : 0;
    let current = -1;
    let children = 0;
    let combined = 0;
    return this.matcher.join(
      window,
      mask,
      work,
      (childWindow, bits) => child.score(childWindow, bits, work.scores, childFloor, work.inner),
      (parent, offset) => {
        const score = f32[(work.scores >> 2) + offset];
        combined = parent === current ? combine(combined, score) : score;
        children = parent === current ? children + 1 : 1;
        current = parent;
        f32[(scores >> 2) + parent] = mode === "avg" ? combined / children : combined;
      },
    );
  }
}
