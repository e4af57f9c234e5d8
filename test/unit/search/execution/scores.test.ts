import fc from "fast-check";
import { stoppedBy } from "../../../../node/base/checkpoint.js";
import { systemClock } from "../../../../node/base/clock.js";
import type { Json } from "../../../../node/base/json.js";
import { MIB } from "../../../../node/base/units.js";
import { withScratch } from "../../../../node/kernels/heap.js";
import { Deadline } from "../../../../node/search/deadline.js";
import { runSearch } from "../../../../node/search/execution/run-search.js";
import { shortestByPrinting, shortestFloat } from "../../../../node/search/execution/shortest-float.js";
import { collectStatistics, sumStatistics } from "../../../../node/search/execution/statistics.js";
import type { Plan } from "../../../../node/search/plan.js";
import { OverBudget, QueryBudget } from "../../../../node/search/query-budget.js";
import { parseQuery } from "../../../../node/search/query/parse-query.js";
import { planQuery } from "../../../../node/search/query/plan-query.js";
import type { ShardContext } from "../../../../node/search/shard-context.js";
import { buildShard } from "../../../support/build-shard.js";
import { contextOf } from "./corpus.js";

const DOCS = ["a b c", "b a", "a x b a b", "a a a b", "c c"].map((t) => ({ t }));
const OPTIONS = { size: 10, sort: [], trackTotalHits: Infinity, trackScores: false };
const TERM = { term: { t: "a" } };

const plan = (context: ShardContext, query: Json): Plan => planQuery(parseQuery(query), context);

/** As `id:score`, best first. */
function scores(context: ShardContext, query: Json): string[] {
  const { hits } = withScratch(() => runSearch(context, plan(context, query), OPTIONS));
  const { segments } = context.reader;
  return hits.map(({ segment, doc, score }) => `${segments[segment].segment.document(doc).id}:${shortestFloat(score)}`);
}

describe("BM25", () => {
  const context = contextOf(buildShard({ segments: [DOCS.slice(0, 2), DOCS.slice(2)] }));

  // What OpenSearch 3.5 answers with the similarity LegacyBM25, which is Elasticsearch's.
  test.each<[Json, string]>([
    [TERM, "3:0.42908514 2:0.34153152 1:0.3398124 0:0.2952306"],
    [{ match_phrase: { t: "a b" } }, "0:0.5904612 3:0.52197987 2:0.46773255"],
    [{ match_phrase: { t: { query: "a b", slop: 2 } } }, "2:0.5921877 0:0.5904612 3:0.52197987 1:0.35283655"],
    [{ match_phrase: { t: { query: "a a b", slop: 3 } } }, "3:0.9736932 2:0.3103088"],
    [{ match: { t: { query: "b c", boost: 3 } } }, "4:4.037096 0:3.5810125 2:1.0245945 1:1.0194373 3:0.78296983"],
  ])("gives %j its scores to the last digit", (query, expected) => {
    expect(scores(context, query).join(" ")).toBe(expected);
  });

  test("counts deleted documents in its statistics", () => {
    const deleted = contextOf(buildShard({ segments: [DOCS], deleted: ["3"] }));
    expect(scores(deleted, TERM)).toEqual(scores(context, TERM).slice(1));
  });

  test("scores several shards as one when their statistics are summed", () => {
    const query = { bool: { should: [{ match_phrase: { t: "a b" } }, { match: { t: "c" } }] } };
    const shards = [
      buildShard({ segments: [DOCS.slice(0, 2)] }),
      buildShard({ segments: [DOCS.slice(2)], firstId: 2 }),
    ];
    const contexts = shards.map((shard) => contextOf(shard));
    const statistics = sumStatistics(
      contexts.map((one) => withScratch(() => collectStatistics(one, plan(one, query)))),
    );
    const summed = contexts.flatMap((one) => scores({ ...one, statistics }, query));
    expect(summed.sort()).toEqual(scores(context, query).sort());
  });

  test("takes k1 and b from the settings", () => {
    const withSetting = (name: string): ShardContext =>
      contextOf(buildShard({ segments: [DOCS], settings: { [`index.similarity.default.${name}`]: "0" } }));
    const idf = shortestFloat(Math.fround(Math.log(1 + 1.5 / 4.5)));
    expect(scores(withSetting("k1"), TERM)).toEqual([0, 1, 2, 3].map((id) => `${id}:${idf}`));
    const withoutNorms = contextOf(
      buildShard({ segments: [DOCS], mapping: { properties: { t: { type: "text", norms: false } } } }),
    );
    for (const lengthless of [withSetting("b"), withoutNorms]) {
      const [first, second, third, fourth] = scores(lengthless, TERM).map((hit) => hit.split(":"));
      expect([first[0], second[0], third[1]]).toEqual(["3", "2", fourth[1]]);
    }
  });

  test("ignores how often a phrase occurs in a field without frequencies", () => {
    const mapping = { properties: { t: { type: "match_only_text" } } };
    const plain = contextOf(buildShard({ segments: [["a b", "a b a b", "a x b"].map((t) => ({ t }))], mapping }));
    const hits = scores(plain, { match_phrase: { t: { query: "a b", slop: 1 } } });
    expect(hits).toEqual([0, 1, 2].map((id) => `${id}${hits[0].slice(1)}`));
  });
});

describe("a phrase that repeats a word which fills a document", () => {
  const context = contextOf(buildShard({ segments: [[{ t: "a ".repeat(2 ** 19 + 1) }]] }));
  const repeating = (words: number): Json => ({ match_phrase: { t: { query: "a ".repeat(words), slop: 1 } } });

  test("is refused if its positions would not fit in the heap", () => {
    expect(() => scores(context, repeating(1024))).toThrow(expect.objectContaining({ status: 429 }));
  });

  test("is charged for its positions", () => {
    const budget = new QueryBudget({ limitBytes: 4 * MIB, cover: () => true });
    expect(() => withScratch(() => scores(context, repeating(2)), budget)).toThrow(OverBudget);
  });

  test("can be stopped inside the document", () => {
    const planned = plan(context, repeating(2));
    let checks = 0;
    const check = (): void => {
      if (++checks === 5) throw new Error("stopped");
    };
    expect(() => stoppedBy({ check }, () => withScratch(() => runSearch(context, planned, OPTIONS)))).toThrow(
      "stopped",
    );
  });
});

describe("work that is skipped", () => {
  const docs = Array.from({ length: 20 * 4096 }, (_, n) => (n === 70_000 ? { n, t: "rare" } : { n }));
  const reader = buildShard({ segments: [docs] });

  /** A search looks at its deadline once for each window that it reads, and a few times besides. */
  class CountingDeadline extends Deadline {
    checks = 0;
    override check(): void {
      this.checks++;
    }
  }

  test.each<[string, Json, object]>([
    ["a rare term", { term: { t: "rare" } }, {}],
    ["a narrow range", { range: { n: { gte: 50_000, lt: 50_100 } } }, {}],
    ["everything", { match_all: {} }, {}],
    ["the newest", { match_all: {} }, { sort: [{ field: "n", descending: true }] }],
    ["a later page", { match_all: {} }, { sort: [{ field: "n", descending: false }], searchAfter: [60_000] }],
    ["a scroll", { match_all: {} }, { sort: [{ field: "_doc", descending: false }], searchAfter: [60_000] }],
  ])("a search for %s reads one window of twenty", (_, query, options) => {
    const deadline = new CountingDeadline(systemClock, Infinity);
    const context = contextOf(reader, deadline);
    const { hits } = withScratch(() => {
      const planned = plan(context, query);
      // Planning looks at the deadline too, once for each clause.
      deadline.checks = 0;
      return runSearch(context, planned, { ...OPTIONS, ...options });
    });
    expect(hits.length).toBeGreaterThan(0);
    expect(deadline.checks).toBeLessThanOrEqual(4);
  });

  test("at the deadline a search returns what it has found", () => {
    let readings = 0;
    const context = contextOf(reader, new Deadline({ ...systemClock, elapsed: () => readings++ }, 1));
    const result = withScratch(() =>
      runSearch(context, plan(contextOf(reader), { range: { n: { gte: 5 } } }), OPTIONS),
    );
    expect(result.timedOut).toBe(true);
    expect(result.hits.map((hit) => hit.doc)).toEqual([5, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
    expect(result.total).toBeGreaterThan(0);
    expect(result.total).toBeLessThan(docs.length - 5);
  });
});

test("a float halfway between two shortest forms is printed with the even one", () => {
  expect([3.30078125, -3.30078125, 3.30859375].map(shortestFloat)).toEqual([3.3007812, -3.3007812, 3.3085938]);
});

test("rounding a float by arithmetic agrees with printing it", () => {
  const floats = fc.oneof(
    fc.float({ noNaN: true }),
    fc.nat(2 ** 30).map((n) => Math.fround(n / 2 ** (10 + (n % 30)))),
  );
  const agrees = fc.property(floats, (value) => Object.is(shortestFloat(value), shortestByPrinting(value)));
  fc.assert(agrees, { seed: 1, numRuns: 20_000 });
});
