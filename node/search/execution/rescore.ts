import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { withScratch } from "../../kernels/heap.js";
import { parseQuery } from "../query/parse-query.js";
import { planQuery } from "../query/plan-query.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { ShardHit } from "../sort.js";
import { DocumentScorer } from "./document-scorer.js";
import { weightFor } from "./scorers/weight-for.js";

const { fround } = Math;
const WINDOW_SETTING = "index.max_rescore_window";
const MAX_RESCORERS = 100;

const SCORE_MODES = {
  total: (a: number, b: number): number => a + b,
  multiply: (a: number, b: number): number => a * b,
  avg: (a: number, b: number): number => fround(a + b) / 2,
  max: Math.max,
  min: Math.min,
};

export interface Rescorer {
  readonly windowSize: number;
  readonly query: Query;
  readonly queryWeight: number;
  readonly rescoreWeight: number;
  readonly scoreMode: keyof typeof SCORE_MODES;
}

export function parseRescorers(list: readonly Json[] = []): Rescorer[] {
  if (list.length > MAX_RESCORERS) throw illegalArgument(`A search may have at most [${MAX_RESCORERS}] rescorers`);
  return list.map((json) => {
    const outer = new JsonFields(json, "rescore");
    const windowSize = outer.integer("window_size") ?? 10;
    if (windowSize < 0) throw illegalArgument(`[window_size] cannot be negative, found [${windowSize}]`);
    const given = outer.object("query");
    outer.finish();
    const fields = new JsonFields(given ?? outer.missing("query"), "query");
    const rescorer: Rescorer = {
      windowSize,
      query: parseQuery(fields.any("rescore_query") ?? fields.missing("rescore_query")),
      queryWeight: fround(fields.number("query_weight") ?? 1),
      rescoreWeight: fround(fields.number("rescore_query_weight") ?? 1),
      scoreMode: fields.choice("score_mode", ["total", "multiply", "avg", "max", "min"]) ?? "total",
    };
    fields.finish();
    return rescorer;
  });
}

/** How many hits the search must find for its rescorers. */
export function rescoreWindow({ reader }: ShardContext, rescorers: readonly Rescorer[]): number {
  const window = Math.max(0, ...rescorers.map(({ windowSize }) => windowSize));
  const limit = Number(reader.settings[WINDOW_SETTING] ?? reader.settings["index.max_result_window"] ?? 10_000);
  if (window <= limit) return window;
  throw illegalArgument(
    `Rescore window [${window}] is too large. It must be less than [${limit}]. This prevents allocating massive heaps ` +
      `for storing the results to be rescored. This limit can be set by changing the [${WINDOW_SETTING}] index level setting.`,
  );
}

/** `second` is the rescore query's score, if the hit is in the window and matches. */
export function combineScores(rescorer: Rescorer, first: number, second: number | undefined): number {
  const weighted = fround(first * rescorer.queryWeight);
  if (second === undefined) return weighted;
  return fround(SCORE_MODES[rescorer.scoreMode](weighted, fround(second * rescorer.rescoreWeight)));
}

/** The hits in their new order. Each gains a sort value, 1 if it was in the window, for its explanation. */
export function rescore(context: ShardContext, hits: readonly ShardHit[], rescorer: Rescorer): ShardHit[] {
  const window = hits.slice(0, rescorer.windowSize).sort((a, b) => a.segment - b.segment || a.doc - b.doc);
  const scores = new Map<number, Map<number, number>>();
  withScratch(() => {
    const scorer = new DocumentScorer(context, weightFor(context, planQuery(rescorer.query, context)));
    for (const segment of new Set(window.map((hit) => hit.segment))) {
      const docs = window.flatMap((hit) => (hit.segment === segment ? hit.doc : []));
      scores.set(segment, new Map(scorer.matches(segment, docs).map(({ doc, score }) => [doc, score])));
    }
  });
  return hits
    .map(({ segment, doc, score, sortValues }, rank) => {
      const inWindow = rank < rescorer.windowSize;
      const second = inWindow ? scores.get(segment)!.get(doc) : undefined;
      return {
        segment,
        doc,
        score: combineScores(rescorer, score, second),
        sortValues: [...sortValues, Number(inWindow)],
      };
    })
    .sort((a, b) => b.score - a.score || a.segment - b.segment || a.doc - b.doc);
}
