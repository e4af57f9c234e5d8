import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";
import { ReadingCluster } from "../../../support/reading-cluster.js";

const mapping = { properties: { at: { type: "long" }, tag: { type: "keyword" } } };
const FILTERED = { preFilterThreshold: 1 };

/** Day `d` has the times from `100 * d` to `100 * d + 95`, in two segments. */
function day(d: number) {
  const half = (from: number) => Array.from({ length: 10 }, (_, i) => ({ at: from + 5 * i, tag: `t${(d + i) % 7}` }));
  return [buildShard({ mapping, segments: [half(100 * d), half(100 * d + 50)], firstId: 20 * d })];
}

const indices = { day0: day(0), day1: day(1), day2: day(2), day3: day(3) };
const clusterOf = (more = {}) => new ReadingCluster({ nodes: { a: {}, b: {} }, indices: { ...indices, ...more } });
const during = (gte: number, lte: number) => ({ range: { at: { gte, lte } } });

function randomQuery(random: Random, depth: number): object {
  const some = () => Array.from({ length: random.int(0, 2) }, () => randomQuery(random, depth - 1));
  const at = random.int(-4, 84) * 5;
  const leaves = [
    () => during(at, at + random.pick([0, 4, 120])),
    () => ({ range: { at: { [random.pick(["gt", "lt"])]: at } } }),
    () => ({ terms: { at: [at, at + 100] } }),
    () => ({ term: { tag: `t${random.int(0, 6)}` } }),
  ];
  const compounds = [
    () => ({ bool: { filter: some(), should: some(), must_not: some(), minimum_should_match: random.int(0, 1) } }),
    () => ({ bool: { should: some(), must: some() } }),
    () => ({ dis_max: { queries: [randomQuery(random, depth - 1), ...some()] } }),
    () => ({ constant_score: { filter: randomQuery(random, depth - 1), boost: 2 } }),
  ];
  return random.pick(depth > 0 ? compounds : leaves)();
}

test("skipping changes no answer", async () => {
  const cluster = clusterOf();
  const random = new Random(1);
  let skipped = 0;
  for (let round = 0; round < 120; round++) {
    const aggs = { tags: { terms: { field: "tag", min_doc_count: random.pick([0, 1, 1, 1]) } } };
    const body = { query: randomQuery(random, round % 3), size: 100, aggs };
    const [plain, filtered] = [await cluster.search(body), await cluster.search(body, FILTERED)];
    expect([filtered.hits, filtered.aggregations]).toEqual([plain.hits, plain.aggregations]);
    expect([plain._shards.skipped, filtered._shards.successful]).toEqual([0, 4]);
    skipped += filtered._shards.skipped;
  }
  expect(skipped).toBeGreaterThan(60);
});

test.each([
  ["a range within one day", { query: during(120, 130) }, FILTERED, 3],
  ["a range that touches two", { query: during(195, 200) }, FILTERED, 2],
  ["a sort by a field, by default", { query: during(120, 130), sort: "at" }, {}, 3],
  ["few shards", { query: during(120, 130), sort: "at" }, { preFilterThreshold: 4 }, 0],
  ["a global aggregation", { query: during(120, 130), aggs: { all: { global: {} } } }, FILTERED, 0],
  ["global statistics", { query: during(120, 130) }, { ...FILTERED, globalStatistics: true }, 0],
])("%s", async (_, body, options, skipped) => {
  const cluster = clusterOf();
  expect((await cluster.search(body, options))._shards).toEqual({ total: 4, successful: 4, skipped, failed: 0 });
  const { a, b } = cluster.nodes;
  expect([...a.received, ...b.received].filter((name) => /query|whole/.test(name))).toHaveLength(4 - skipped);
});

test("when nothing matches, a shard that knows the field shapes the answer", async () => {
  const cluster = clusterOf({ bare: [buildShard({ segments: [[{ other: 1 }]] })] });
  const histogram = { field: "at", interval: 10, extended_bounds: { min: 900, max: 920 } };
  const body = { query: during(900, 920), aggs: { times: { histogram } } };
  const response = await cluster.search(body, FILTERED);
  expect([response._shards.skipped, response.aggregations]).toEqual([4, (await cluster.search(body)).aggregations]);
});

test.each(["dead", "frozen"] as const)("shards that a %s node was asked about are searched", async (condition) => {
  const cluster = clusterOf();
  cluster.nodes.a.condition = condition;
  const { _shards, hits } = await cluster.search(
    { query: during(0, 10) },
    { ...FILTERED, preference: "_primary_first" },
  );
  expect([_shards.skipped, _shards.failed, hits.total.value]).toEqual([0, 0, 3]);
});
