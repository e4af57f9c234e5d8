/** Plans that look at each match of another plan in turn, to drop it or to score it anew. */
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { andNotWindow, andWindow, copyWindow, nextSetBit } from "../../kernels/bitsets.js";
import { f32, scratch, u8, type Address } from "../../kernels/heap.js";
import { matcherFor } from "../execution/matchers/matcher-for.js";
import { Effort, Matcher } from "../execution/matchers/matcher.js";
import { levelBitset } from "../execution/matchers/nested-matcher.js";
import { constantWeight, weightFor } from "../execution/scorers/weight-for.js";
import type { Scorer, Weight } from "../execution/scorers/scorer.js";
import { loadWindow, type SegmentScope } from "../execution/segment-scope.js";
import type { Workspace } from "../execution/workspace.js";
import type { Plan } from "../plan.js";
import { boosted } from "../query/combine-plans.js";
import type { Planner } from "../query/planner.js";
import { ScriptDocument } from "./script-document.js";

export const MAX_FLOAT = 3.4028234663852886e38;

export interface Computation {
  readonly name: string;
  readonly plan: Plan;
  /** Whether `compute` reads the score that `plan` gives. */
  readonly needsScore: boolean;
  /** Whether `compute` can drop a document, and so must run even where no scores are wanted. */
  readonly drops: boolean;
  /** Whether a boost multiplies the score of `plan`, before `compute` sees it. Otherwise it is left to `compute`. */
  readonly boostsInner?: boolean;
  /** `compute` is told which of these match. */
  readonly conditions?: readonly Plan[];
  /** The new score, or nothing to drop the document. */
  compute(doc: ScriptDocument, score: number, holds: (condition: number) => boolean, boost: number): number | undefined;
}

export function computedPlan(planner: Planner, computation: Computation): Plan {
  const { name, plan, needsScore, drops, boostsInner } = computation;
  if (plan.kind === "none") return plan;
  const { context, nestedPath } = planner;
  planner.addClauses(1);
  const weigh = (boost: number): Weight => {
    const inner = needsScore ? weightFor(context, boosted(plan, boostsInner ? boost : 1)) : constantWeight(plan, 0);
    return {
      scorer(scope) {
        const scorer = inner.scorer(scope);
        return scorer && new ComputedScorer(computation, scorer, scope, nestedPath, boost);
      },
    };
  };
  return {
    kind: "computed",
    name,
    plan,
    weigh,
    matcher: (scope) => (drops ? weigh(1).scorer(scope)?.matcher : matcherFor(plan, scope)),
  };
}

class ComputedScorer extends Matcher implements Scorer {
  readonly ceiling = MAX_FLOAT;
  readonly matcher: Matcher;
  readonly #doc: ScriptDocument;
  readonly #level: Address;
  readonly #conditions: { matcher: Matcher | undefined; bits: Address; any: boolean }[];

  constructor(
    private readonly computation: Computation,
    private readonly inner: Scorer,
    private readonly scope: SegmentScope,
    nestedPath: string | undefined,
    private readonly boost: number,
  ) {
    super(inner.matcher.cost, Effort.POSITIONS);
    this.matcher = computation.drops ? this : inner.matcher;
    this.#doc = new ScriptDocument(scope.context.reader);
    this.#level = scope.segment.roots() ? levelBitset(scope, nestedPath) : 0;
    this.#conditions = (computation.conditions ?? []).map((plan) => ({
      matcher: matcherFor(plan, scope),
      bits: scratch(WINDOW_BYTES),
      any: false,
    }));
  }

  protected findWindow(from: number): number {
    return this.inner.matcher.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.score(window, mask, work.scores, 0, work);
  }

  maxScore(): number {
    return this.ceiling;
  }

  score(window: number, mask: Address, scores: Address, _floor: number, work: Workspace): number {
    const { scope, computation, boost } = this;
    // A script could fail on documents that the search does not want.
    const { deleted } = scope.context.reader.segments[scope.index];
    if (deleted && andNotWindow(mask, loadWindow(deleted, window, work.bits)) === 0) return 0;
    if (this.#level && andWindow(mask, this.#level + window * WINDOW_BYTES) === 0) return 0;
    if (this.inner.score(window, mask, scores, 0, work.inner) === 0) return 0;
    for (const condition of this.#conditions) {
      const { matcher, bits } = condition;
      copyWindow(bits, mask);
      condition.any = matcher?.nextWindow(window) === window && matcher.match(window, bits, work.inner) > 0;
    }
    let offset = 0;
    let kept = 0;
    const holds = (index: number): boolean => {
      const { any, bits } = this.#conditions[index];
      return any && ((u8[bits + (offset >> 3)] >> (offset & 7)) & 1) === 1;
    };
    for (; (offset = nextSetBit(mask, offset, WINDOW_DOCS)) < WINDOW_DOCS; offset++) {
      this.#doc.moveTo(scope.index, (window << WINDOW_SHIFT) + offset);
      const score = computation.compute(this.#doc, f32[(scores >> 2) + offset], holds, boost);
      if (score === undefined) u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
      else {
        f32[(scores >> 2) + offset] = Math.min(score, MAX_FLOAT);
        kept++;
      }
    }
    return kept;
  }
}
