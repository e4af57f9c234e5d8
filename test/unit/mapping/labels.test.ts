import type { JsonObject } from "../../../node/base/json.js";
import { mergeMapping } from "../../../node/mapping/merge-mapping.js";
import { Random } from "../../support/random.js";
import { index, refusal } from "./support.js";

const NAMES = ["app", "app.kubernetes.io/name", "app.kubernetes.io/part-of", "app.kubernetes", "app.version", "tier"];
const pod = (labels: JsonObject): JsonObject => ({ kubernetes: { labels } });

test("labels in any order and grouping are all indexed, and their mapping can be put back", () => {
  for (let seed = 0; seed < 100; seed++) {
    const random = new Random(seed);
    let mapping: JsonObject = {};
    for (let document = 0; document < 3; document++) {
      const names = [...new Set(Array.from({ length: 1 + random.int(0, 4) }, () => random.pick(NAMES)))];
      const prefix = random.pick(["", "kubernetes.labels."]);
      const labels = Object.fromEntries(names.map((name) => [prefix + name, name]));
      const indexed = index(mapping, prefix ? labels : pod(labels));
      for (const name of names) expect(indexed.documents[0][`kubernetes.labels.${name}.keyword`]).toEqual([name]);
      expect(mergeMapping(indexed.mapping, mapping, {})).toEqual(indexed.mapping);
      ({ mapping } = indexed);
      expect(mergeMapping({}, mapping, {})).toEqual(mapping);
    }
  }
});

test("a slash marks a label anywhere, and two shards may map it at once", () => {
  const [short, long] = [{ app: "a" }, { "app.kubernetes.io/name": "b" }].map((source) => index({}, source).mapping);
  const merged = mergeMapping(short, long, {});
  expect(Object.keys(merged.properties as JsonObject)).toEqual(["app", "app.kubernetes.io/name"]);
  expect(mergeMapping(long, short, {})).toEqual(merged);
  expect(index(long, { app: "a" }).mapping).toEqual(merged);
  const expanded = index(merged, { app: { kubernetes: { "io/name": "c" } } });
  expect(expanded.documents[0]["app.kubernetes.io/name.keyword"]).toEqual(["c"]);
});

test("a label that has a multi-field's name does not cost its document", () => {
  expect(index({}, pod({ app: "a", "app.keyword": "b" })).documents[0]._ignored).toEqual([
    "kubernetes.labels.app.keyword",
  ]);
  expect(index({}, pod({ "app.keyword": "b", app: "a" })).documents[0]["kubernetes.labels.app"]).toEqual(["a"]);
});

test("other values and objects still conflict", () => {
  expect(refusal(() => index({}, { user: "a", "user.name": "b" }))).toContain("must be of type object");
  expect(refusal(() => index({}, { "user.name": "b", user: "a" }))).toContain("found a concrete value");
  const strict = { dynamic: "strict", properties: { labels: { properties: { app: { type: "keyword" } } } } };
  expect(refusal(() => index(strict, { labels: { "app.x/y": "a" } }))).toContain("strict_dynamic_mapping_exception");
});
