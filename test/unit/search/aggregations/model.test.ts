import { stringifyJson } from "../../../../node/base/json.js";
import { aggregate } from "../../../support/aggregate.js";
import { MAPPING, randomAggregations, randomDocument, randomQuery } from "../../../support/aggregation-corpus.js";
import { matches, modelAggregations } from "../../../support/aggregation-model.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";

/** `layout` gives the size of each segment of each shard. */
function buildIndex(random, { layout, nested, deleteShare, indexSort }) {
  const live = [];
  let serial = 0;
  const shards = layout.map((sizes, shard) => {
    const firstId = serial;
    const segments = sizes.map((size) => Array.from({ length: size }, () => randomDocument(random, serial++, nested)));
    const deleted = new Set(segments.flat().filter(() => random.chance(deleteShare)));
    live.push(...segments.flat().filter((document) => !deleted.has(document)));
    return buildShard({
      mapping: MAPPING,
      segments,
      deleted: [...deleted].map((each) => String(each.serial)),
      shard,
      firstId,
      indexSort,
    });
  });
  return { shards, live };
}

/**
 * A term with no documents in a bucket is known only to the shards that have the bucket, and nothing is known of a
 * bucket that only fills a gap; the model does not follow that.
 */
function hasInnerEmptyTerms(aggs) {
  return Object.values(aggs).some((definition) => JSON.stringify(definition.aggs ?? {}).includes('"min_doc_count":0'));
}

const sorted = (field) => ({ field, descending: false, mode: "min", missing: "last" });

test.each([
  ["tiny shards, some empty", { layout: [[1], [], [3, 2], [20, 1, 7]], nested: true, deleteShare: 0.2 }, 400, 3],
  ["one small shard", { layout: [[150, 60]], nested: true, deleteShare: 0.1 }, 300, 3],
  ["whole windows", { layout: [[8300, 40], [4096]], nested: false, deleteShare: 0 }, 50, 2],
  [
    "several windows with deletes and nested documents",
    { layout: [[3500], [1800, 9]], nested: true, deleteShare: 0.05 },
    40,
    2,
  ],
  [
    "a sorted index",
    { layout: [[8500]], nested: false, deleteShare: 0, indexSort: [sorted("level"), sorted("time")] },
    40,
    1,
  ],
])("agrees with the model on %s", (name, shape, rounds, depth) => {
  const random = new Random(name.length + Number(process.env.SEED ?? 0));
  const { shards, live } = buildIndex(random, shape);
  for (let round = 0; round < rounds; round++) {
    const query = randomQuery(random);
    const aggs = randomAggregations(random, random.int(1, depth));
    if (hasInnerEmptyTerms(aggs)) continue;
    const found = live.filter((document) => matches(document, query));
    for (let page = 0; page < 3; page++) {
      const request = stringifyJson({ query, aggs });
      const answer = aggregate(shards, aggs, { query });
      const expected = modelAggregations(aggs, found, live);
      try {
        expect(answer).toEqual(expected);
      } catch (error) {
        error.message = `${request}\n${error.message}`;
        throw error;
      }
      if (!answer.one.after_key) break;
      aggs.one.composite.after = answer.one.after_key;
      delete aggs.two;
    }
  }
});
