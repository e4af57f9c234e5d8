import { WINDOW_SHIFT } from "../../../../node/engine/segment/segment.js";
import { countWindow } from "../../../../node/kernels/bitsets.js";
import { f32, i32, scratch, withScratch } from "../../../../node/kernels/heap.js";
import type { Scalar } from "../../../../node/mapping/field-type.js";
import type { Collector } from "../../../../node/search/collector.js";
import { formatSortValues } from "../../../../node/search/execution/format-sort.js";
import { runSearch, type SearchOptions, type SearchResult } from "../../../../node/search/execution/run-search.js";
import { WindowMatches, windowFilter } from "../../../../node/search/execution/window-filter.js";
import type { Plan } from "../../../../node/search/plan.js";
import type { DocAddress } from "../../../../node/search/shard-reader.js";
import type { SortKey } from "../../../../node/search/sort.js";
import { Random } from "../../../support/random.js";
import { randomCorpus, type Corpus, type CorpusShape, type Value } from "./corpus.js";
import { NaiveSearch, naiveSortValue } from "./naive-search.js";
import { PlanMaker } from "./random-plans.js";

const ROUNDS = Number(process.env.SEARCH_ROUNDS ?? 30);
const SEED = Number(process.env.SEARCH_SEED ?? 1);
const SHAPES: [string, CorpusShape][] = [
  ["plain segments", { segmentSizes: [40, 13_000, 1, 900] }],
  ["nested documents and deletes", { segmentSizes: [3500, 300, 700], nested: true, deletes: true }],
  ["a sorted index", { segmentSizes: [8500, 1200], sorted: true, deletes: true }],
];

describe.each(SHAPES)("random searches of %s", (_, shape) => {
  let corpus: Corpus;
  let naive: NaiveSearch;
  /** By segment and document. */
  let ids: number[][];
  /** By id: the document's number in the shard. */
  const numbers: number[] = [];

  beforeAll(() => {
    corpus = randomCorpus(new Random(SEED), shape);
    naive = new NaiveSearch(corpus.roots);
    let base = 0;
    ids = corpus.context.reader.segments.map(({ segment }) => {
      const byDoc: number[] = [];
      const roots = segment.roots();
      for (let doc = 0; doc < segment.docCount; doc++) {
        if (roots && !((roots[doc >> 3] >> (doc & 7)) & 1)) continue;
        byDoc[doc] = Number(segment.document(doc).id);
        numbers[byDoc[doc]] = base + doc;
      }
      base += segment.docCount;
      return byDoc;
    });
  });

  const idOf = ({ segment, doc }: DocAddress): number => ids[segment][doc];
  const ascending = (list: Iterable<number>): string => [...list].sort((a, b) => a - b).join();

  function search(plan: Plan, options: Partial<SearchOptions>): SearchResult {
    const defaults = { size: 10, sort: [], trackTotalHits: 0, trackScores: false };
    return withScratch(() => runSearch(corpus.context, plan, { ...defaults, ...options }));
  }

  function recorder(needsScores: boolean): Collector & { seen: Map<number, number> } {
    const seen = new Map<number, number>();
    return {
      seen,
      needsScores,
      forSegment: (segment) => ({
        collect(matches) {
          expect(matches.count).toBe(countWindow(matches.bitset));
          const first = matches.offsets() >> 2;
          for (const offset of i32.subarray(first, first + matches.count)) {
            const doc = (matches.window << WINDOW_SHIFT) + offset;
            seen.set(idOf({ segment, doc }), f32[(matches.scores >> 2) + offset]);
          }
        },
      }),
    };
  }

  /** Every match's score, found without pruning. */
  function allScores(plan: Plan): Map<number, number> {
    const collector = recorder(true);
    search(plan, { size: 0, collector });
    return collector.seen;
  }

  function ranked(scores: Map<number, number>, sort: readonly SortKey[]): { id: number; values: (Value | null)[] }[] {
    const keys = sort.length > 0 ? sort : [{ field: "_score", descending: true }];
    const valueOf = (id: number, key: SortKey): Value | null =>
      key.field === "_score"
        ? scores.get(id)!
        : key.field === "_doc"
          ? shape.sorted
            ? numbers[id]
            : id
          : naiveSortValue(corpus.roots[id], key);
    return [...scores.keys()]
      .map((id) => ({ id, values: keys.map((key) => valueOf(id, key)) }))
      .sort((a, b) => {
        for (let i = 0; i < keys.length; i++) {
          const [x, y] = [a.values[i], b.values[i]];
          if (x === y) continue;
          if (x === null || y === null) return (x === null) === (keys[i].missing === "_first") ? -1 : 1;
          if (x < y || x > y) return x < y === keys[i].descending ? 1 : -1;
        }
        return a.id - b.id;
      });
  }

  function eachRound(rounds: number, check: (plan: Plan, random: Random, maker: PlanMaker) => void): void {
    for (let round = 0; round < rounds; round++) {
      const random = new Random(SEED * 100_000 + rounds * 1000 + round);
      const maker = new PlanMaker(random, corpus.roots.length, Boolean(shape.nested));
      check(maker.plan(random.int(0, 3)), random, maker);
    }
  }

  test("matches, counts and scores agree with a naive evaluator", () => {
    eachRound(ROUNDS, (plan) => {
      const expected = naive.scores(plan);
      const scores = allScores(plan);
      expect(ascending(scores.keys())).toBe(ascending(expected.keys()));
      const wrong = [...expected].filter(([id, score]) => !(Math.abs(scores.get(id)! - score) <= 1e-5 * score));
      expect(wrong.slice(0, 3).map(([id, score]) => [id, score, scores.get(id)])).toEqual([]);

      const collector = recorder(false);
      const { total, totalIsLowerBound } = search(plan, { size: 0, trackTotalHits: Infinity, collector });
      expect([total, totalIsLowerBound]).toEqual([expected.size, false]);
      expect(ascending(collector.seen.keys())).toBe(ascending(expected.keys()));
    });
  });

  test("pruning changes neither the best hits nor their scores", () => {
    eachRound(6 * ROUNDS, (anyPlan, random, maker) => {
      const plan = random.chance(0.5) ? anyPlan : maker.text();
      const scores = allScores(plan);
      const size = random.pick([1, 3, 10, 100]);
      const trackTotalHits = random.pick([0, 0, 1000, Infinity]);
      const expected = ranked(scores, []).map(({ id, values }) => [id, values[0]]);
      const first = search(plan, { size, trackTotalHits });
      const second = first.hits.length > 0 ? search(plan, { size, after: first.hits.at(-1) }).hits : [];
      expect([...first.hits, ...second].map((hit) => [idOf(hit), hit.score])).toEqual(expected.slice(0, 2 * size));
      expect(first.maxScore).toBe(expected[0]?.[1] ?? NaN);
      expect(Math.min(first.total, trackTotalHits + 1)).toBe(Math.min(scores.size, trackTotalHits + 1));
      if (!first.totalIsLowerBound) expect(first.total).toBe(scores.size);
    });
  });

  test("sorted pages, by scroll and by search_after, follow a full sort", () => {
    eachRound(2 * ROUNDS, (plan, random, maker) => {
      const scores = allScores(plan);
      const sort = maker.sort();
      const size = random.pick([1, 10, 200]);
      const expected = ranked(scores, sort);
      const trackScores = random.chance(0.3);
      const first = search(plan, { size, sort, trackScores, trackTotalHits: random.pick([0, Infinity]) });
      const shown = (value: unknown): string => String(value instanceof Uint8Array ? Buffer.from(value) : value);
      expect(first.hits.map((hit) => [idOf(hit), hit.sortValues.map(shown)])).toEqual(
        expected.slice(0, size).map(({ id, values }) => [id, values.map(shown)]),
      );
      if (!first.totalIsLowerBound) expect(first.total).toBe(scores.size);
      if (scores.size === 0) return;
      if (trackScores) {
        expect(first.hits.map((hit) => hit.score)).toEqual(first.hits.map((hit) => scores.get(idOf(hit))));
        expect(first.maxScore).toBe(Math.max(...scores.values()));
      }

      const passed = random.int(1, Math.min(expected.length, random.pick([5, 6000])));
      const after = search(plan, { size: passed, sort }).hits.at(-1)!;
      const idsFrom = (from: number): number[] => expected.slice(from, from + size).map(({ id }) => id);
      expect(search(plan, { size, sort, after }).hits.map(idOf)).toEqual(idsFrom(passed));

      const searchAfter = formatSortValues(corpus.context, sort)(after.sortValues) as (Scalar | null)[];
      let beyond = passed;
      while (expected[beyond]?.values.map(shown).join() === expected[passed - 1].values.map(shown).join()) beyond++;
      expect(search(plan, { size, sort, searchAfter }).hits.map(idOf)).toEqual(idsFrom(beyond));
    });
  });

  test("min_score, post_filter and terminate_after narrow what each should", () => {
    eachRound(ROUNDS + 1, (plan, random, maker) => {
      const scores = allScores(plan);
      const minScore = random.chance(0.5) ? random.pick([...scores.values()]) : undefined;
      const postFilter = random.chance(0.6) ? maker.plan(1) : undefined;
      const terminateAfter = random.chance(0.4) ? random.pick([1, 50, 5000]) : undefined;
      const sort = random.chance(0.5) ? maker.sort() : [];
      const passing = postFilter && allScores(postFilter);

      const matches = [...scores]
        .filter(([, score]) => score >= (minScore ?? 0))
        .sort(([a], [b]) => numbers[a] - numbers[b]);
      const hits = matches.filter(([id]) => passing?.has(id) ?? true);
      const excess = hits.splice(terminateAfter ?? Infinity);
      const collected = excess.length > 0 ? matches.slice(0, matches.indexOf(excess[0])) : matches;

      const collector = recorder(false);
      const result = search(plan, { sort, minScore, postFilter, terminateAfter, collector, trackTotalHits: Infinity });
      const best = ranked(new Map(hits), sort)
        .slice(0, 10)
        .map(({ id }) => id);
      expect(result.hits.map(idOf)).toEqual(best);
      expect([result.total, result.terminatedEarly]).toEqual([hits.length, excess.length > 0]);
      expect(ascending(collector.seen.keys())).toBe(ascending(collected.map(([id]) => id)));
      expect(search(plan, { sort, minScore, postFilter, terminateAfter }).hits.map(idOf)).toEqual(best);
    });
  });

  test("a window filter answers for windows in any order", () => {
    eachRound(ROUNDS + 2, (plan, random) => {
      const found = new Set<number>();
      corpus.context.reader.segments.forEach(({ segment: { windowCount } }, segment) =>
        withScratch(() => {
          const filter = windowFilter(corpus.context, plan, segment);
          const matches = new WindowMatches(scratch(512));
          const windows = Array.from({ length: windowCount }, (_, window) => [random.float(), window]).sort();
          for (const [, window] of windows) {
            filter.fill(window, matches.bitset);
            const first = matches.reset(window, countWindow(matches.bitset), false).offsets() >> 2;
            for (const offset of i32.subarray(first, first + matches.count)) {
              found.add(idOf({ segment, doc: (window << WINDOW_SHIFT) + offset }));
            }
          }
        }),
      );
      const live = [...found].filter((id) => id !== undefined && !corpus.roots[id].deleted);
      expect(ascending(live)).toBe(ascending(allScores(plan).keys()));
    });
  });
});
