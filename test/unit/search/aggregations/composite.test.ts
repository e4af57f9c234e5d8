import { aggregate } from "../../../support/aggregate.js";
import { buildShard } from "../../../support/build-shard.js";

const DOCS = 80_000;
const mapping = { properties: { region: { type: "keyword" }, user: { type: "long" } } };
const indexSort = ["region", "user"].map((field) => ({ field, descending: false, mode: "min", missing: "last" }));
// Every user is in one of two regions and has two documents, one in each segment.
const documents = Array.from({ length: DOCS / 2 }, (_, i) => ({
  region: i % 2 ? "north" : "east",
  user: (i * 7919) % (DOCS / 2),
}));
const shard = buildShard({ mapping, segments: [documents, documents], indexSort });

function page(after, size, order = "asc") {
  const sources = ["region", "user"].map((field) => ({ [field]: { terms: { field, order } } }));
  let windows = 0;
  const watch = (collector) => ({
    needsScores: false,
    forSegment(segment) {
      const inner = collector.forSegment(segment);
      return { ...inner, collect: (matches) => (windows++, inner.collect(matches)) };
    },
  });
  const aggs = { page: { composite: { size, sources, after }, aggs: { sum: { sum: { field: "user" } } } } };
  return { ...aggregate([shard], aggs, { watch }).page, windows };
}

const bucket = (region, user) => ({ key: { region, user }, doc_count: 2, sum: { value: 2 * user } });

test.each([
  ["first", undefined, "east", 0],
  ["middle", { region: "east", user: 30_000 }, "east", 30_002],
  ["late", { region: "north", user: 30_001 }, "north", 30_003],
])("the %s page of a sorted index visits only the windows that hold it", (_, after, region, first) => {
  const { buckets, windows } = page(after, 50);
  expect(buckets).toEqual(Array.from({ length: 50 }, (_, i) => bucket(region, first + 2 * i)));
  expect(shard.segments.map(({ segment }) => segment.windowCount)).toEqual([10, 10]);
  // The window in which the region changes spans all users, so its headers cannot rule it out.
  expect(windows).toBeLessThanOrEqual(4);
});

test("the page after the last visits nothing and has no after_key", () => {
  expect(page({ region: "north", user: DOCS }, 50)).toEqual({ buckets: [], windows: 0 });
});

test("a page is right when every window brings better buckets than the last", () => {
  expect(page(undefined, 3, "desc").buckets).toEqual([39_999, 39_997, 39_995].map((user) => bucket("north", user)));
});
