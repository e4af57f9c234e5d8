import { continueScroll } from "../../../../node/coordinator/search/held-searches.js";
import { buildShard } from "../../../support/build-shard.js";
import { ReadingCluster, responseOf } from "../../../support/reading-cluster.js";

const PER_SHARD = 400;
const PAGE = 150;

// By `spread` the shards take turns; by `run` each has a stretch of its own.
const shards = [0, 1, 2].map((shard) => {
  const documents = Array.from({ length: PER_SHARD }, (_, i) => ({ spread: i, run: shard * PER_SHARD + i }));
  return buildShard({ segments: [documents], shard, firstId: shard * PER_SHARD });
});

test.each([
  ["spread", 0],
  ["run", 3],
])("a scroll by %s gives whole pages in order, and repeats %i query rounds", async (sort, repeats) => {
  const cluster = new ReadingCluster({ nodes: { a: {} }, indices: { items: shards } });
  const expected = (await cluster.search({ sort, size: 3 * PER_SHARD })).hits.hits;
  cluster.nodes.a.received.length = 0;
  const task = { id: "coordinator:1", signal: new AbortController().signal, opaqueId: undefined };
  let page = await cluster.search({ sort, size: PAGE }, { scrollMillis: 60_000 });
  for (let from = 0; from < expected.length; from += PAGE) {
    expect(page.hits.hits).toEqual(expected.slice(from, from + PAGE));
    page = responseOf(await cluster.clock.until(continueScroll(cluster.coordinator, page._scroll_id, 60_000, task)));
  }
  expect(page.hits.hits).toEqual([]);
  expect(cluster.nodes.a.count("search/query") / 3).toBe(expected.length / PAGE + 1 + repeats);
});
