/** Runs a source: its terms find the candidates, and positions are read only in those. */
import { WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { nextSetBit } from "../../kernels/bitsets.js";
import { f32, u8, type Address } from "../../kernels/heap.js";
import { Phrase } from "../../kernels/phrases.js";
import { scoreFrequencies } from "../../kernels/scoring.js";
import { matcherFor } from "../execution/matchers/matcher-for.js";
import { Effort, Matcher } from "../execution/matchers/matcher.js";
import { termMatcher } from "../execution/matchers/term-matcher.js";
import type { Scorer, Weight } from "../execution/scorers/scorer.js";
import { FieldWeigher } from "../execution/scorers/text-weights.js";
import type { SegmentScope } from "../execution/segment-scope.js";
import { FieldTerms, termKey } from "../execution/statistics.js";
import type { Workspace } from "../execution/workspace.js";
import type { Plan } from "../plan.js";
import { anyOf, bool } from "../query/combine-plans.js";
import type { ShardContext } from "../shard-context.js";
import { findIntervals } from "./find-intervals.js";
import { describeSource, freeWidth, leavesOf, type Interval, type Source, type Terms } from "./source.js";

interface Scoring {
  readonly ceiling: number;
  /** What one interval adds to its document's frequency. */
  worth(interval: Interval): number;
  /** Turns the frequencies of a window's matches into scores. */
  finish(scope: SegmentScope, window: number, mask: Address, scores: Address): void;
}

const COUNTING: Scoring = { ceiling: 1, worth: () => 1, finish() {} };

/** Scores rise from 0 towards 1 with the number of intervals, of which loose ones count less. */
export function intervalsPlan(source: Source): Plan {
  const free = freeWidth(source);
  return positionalPlan(source, (boost) => ({
    ceiling: boost,
    worth: ({ start, end }) => 1 / Math.max(end - start + 2 - free, 1),
    finish(_scope, _window, mask, scores) {
      for (let doc = 0; (doc = nextSetBit(mask, doc, WINDOW_DOCS)) < WINDOW_DOCS; doc++) {
        const at = (scores >> 2) + doc;
        f32[at] = boost * Math.fround(1 - Math.fround(1 / Math.fround(1 + f32[at])));
      }
    },
  }));
}

/** Scored by BM25 on `field`, as a phrase of all the source's terms is. */
export function spansPlan(context: ShardContext, source: Source, field: string): Plan {
  return positionalPlan(source, (boost) => {
    const { bm25 } = new FieldWeigher(context, field);
    const ceiling = bm25.weight(boost, docFrequencies(context, leavesOf(source, true)));
    return {
      ceiling,
      worth: ({ slack }) => 1 / (1 + slack),
      finish(scope, window, mask, scores) {
        scoreFrequencies(mask, scores, scope.norms(field) + (window << WINDOW_SHIFT), bm25.inverseNorms, ceiling);
      },
    };
  });
}

function docFrequencies(context: ShardContext, leaves: readonly Terms[]): number[] {
  const counts = new Map<string, number>();
  for (const { field, terms } of leaves) {
    const own = new FieldTerms(context, field);
    const shared = context.statistics?.fields.get(field)?.docFrequencies;
    for (const term of terms) {
      counts.set(`${field}\0${termKey(term)}`, shared?.get(termKey(term)) || own.find(term).docFrequency);
    }
  }
  return [...counts.values()].filter((count) => count > 0);
}

function positionalPlan(source: Source, scoringFor: (boost: number) => Scoring): Plan {
  const plan = candidatesOf(source);
  if (plan.kind === "none") return plan;
  const scorer = (scope: SegmentScope, scoring: Scoring): PositionalScorer | undefined => {
    const candidates = matcherFor(plan, scope);
    return candidates && new PositionalScorer(source, candidates, scope, scoring);
  };
  return {
    kind: "computed",
    name: describeSource(source),
    plan,
    positions: source,
    matcher: (scope) => scorer(scope, COUNTING),
    weigh(boost): Weight {
      const scoring = scoringFor(boost);
      return { scorer: (scope) => scorer(scope, scoring) };
    },
  };
}

function candidatesOf(source: Source): Plan {
  switch (source.kind) {
    case "terms":
      return anyOf(source.terms.map((term) => ({ kind: "term", field: source.field, term })));
    case "any":
    case "merged":
      return anyOf(source.sources.map(candidatesOf));
    case "widened":
    case "tested":
      return candidatesOf(source.source);
    case "related":
      if (source.relation.startsWith("not_")) return candidatesOf(source.source);
      return bool({ must: [candidatesOf(source.source), candidatesOf(source.reference)] });
    default:
      return bool({ must: source.sources.map(candidatesOf) });
  }
}

class PositionalScorer extends Matcher implements Scorer {
  readonly matcher: Matcher = this;
  readonly ceiling: number;
  readonly #leaves = new Map<Terms, Phrase>();

  constructor(
    private readonly source: Source,
    private readonly candidates: Matcher,
    private readonly scope: SegmentScope,
    private readonly scoring: Scoring,
  ) {
    super(candidates.cost, Effort.POSITIONS);
    this.ceiling = Math.fround(scoring.ceiling);
    for (const leaf of new Set(leavesOf(source))) {
      const walkers = leaf.terms.flatMap((term) => termMatcher(scope, leaf.field, term)?.walker ?? []);
      this.#leaves.set(leaf, new Phrase([{ position: 0, walkers }], 0));
    }
  }

  protected findWindow(from: number): number {
    return this.candidates.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.candidates.match(window, mask, work) && this.#verify(window, mask, work.offsets);
  }

  maxScore(): number {
    return this.ceiling;
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    if (this.ceiling < floor || this.candidates.match(window, mask, work) === 0) return 0;
    const count = this.#verify(window, mask, scores);
    if (count > 0) this.scoring.finish(this.scope, window, mask, scores);
    return count;
  }

  /** Narrows a mask of candidates to the matches, and writes their frequencies as f32s. */
  #verify(window: number, mask: Address, frequencies: Address): number {
    const start = window << WINDOW_SHIFT;
    let kept = 0;
    for (let doc = 0; (doc = nextSetBit(mask, doc, WINDOW_DOCS)) < WINDOW_DOCS; doc++) {
      this.scope.context.deadline.check();
      const found = findIntervals(this.source, (leaf) => this.#leaves.get(leaf)!.leadPositions(start + doc));
      f32[(frequencies >> 2) + doc] = found.reduce((sum, each) => Math.fround(sum + this.scoring.worth(each)), 0);
      if (found.length > 0) kept++;
      else u8[mask + (doc >> 3)] &= ~(1 << (doc & 7));
    }
    return kept;
  }
}
