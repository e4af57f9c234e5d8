/** A small index with every field type, in this process and on the node. */
import { stringifyJson } from "../../../node/base/json.js";
import type { TestNode } from "../../support/start-node.js";

export const MAPPING = {
  dynamic_templates: [{ codes: { match: "code_*", match_mapping_type: "string", mapping: { type: "keyword" } } }],
  properties: {
    title: { type: "text", analyzer: "english", fields: { raw: { type: "keyword", ignore_above: 20 } } },
    body: { type: "text", store: true, position_increment_gap: 10 },
    tag: { type: "keyword", null_value: "none", copy_to: "body" },
    count: { type: "long", coerce: true },
    small: { type: "byte", ignore_malformed: true },
    huge: { type: "unsigned_long" },
    price: { type: "double" },
    scaled: { type: "scaled_float", scaling_factor: 100 },
    half: { type: "half_float" },
    at: { type: "date", format: "strict_date_optional_time||yyyy/MM/dd||epoch_millis" },
    nanos: { type: "date_nanos" },
    ok: { type: "boolean" },
    address: { type: "ip" },
    place: { type: "geo_point" },
    span: { type: "integer_range" },
    blob: { type: "binary" },
    label: { type: "alias", path: "tag" },
    user: { properties: { name: { type: "keyword" } }, dynamic: "strict" },
    parts: { type: "nested", properties: { kind: { type: "keyword" }, weight: { type: "integer" } } },
  },
};

export const FIELDS = [
  ...Object.keys(MAPPING.properties),
  "title.raw",
  "parts.kind",
  "parts.weight",
  "unmapped",
  "_id",
];

export const DOCUMENTS = [
  {},
  { title: ["Quick foxes", "Über"], tag: null, count: "12", small: "x", code_a: "z", "user.name": "bo", place: [1, 2] },
  ...[1, 2, 3, 4, 5, 6].map((n) => ({
    title: `The quick brown fox ${n} jumps. Over the lazy dog!`,
    body: "sea shells on the sea shore",
    tag: [`t${n % 3}`, "é"],
    count: n === 6 ? 2n ** 62n : n * 7,
    small: n,
    huge: 2n ** 63n + BigInt(n),
    price: n * 1.5 - 3,
    scaled: n / 3,
    half: n,
    at: `2024-0${n}-15T01:30:00Z`,
    nanos: `2024-03-31T0${n}:00:00.123456789Z`,
    ok: n % 2 === 0,
    address: n === 1 ? "::1" : `10.0.0.${n}`,
    place: { lat: n, lon: -n },
    span: { gte: n, lt: 9 },
    blob: "AAEC",
    user: { name: `u${n}` },
    parts: [{ kind: "a", weight: n }, { kind: "b" }],
  })),
];

/** Makes the index `fuzz` afresh. */
export async function createIndex(node: TestNode): Promise<void> {
  await node.request("DELETE", "/fuzz");
  const settings = { number_of_shards: 2, number_of_replicas: 0, "translog.durability": "async" };
  await node.request("PUT", "/fuzz", { settings, mappings: MAPPING, aliases: { other: {} } });
  const lines = DOCUMENTS.map((document, id) => `{"index":{"_id":"${id}"}}\n${stringifyJson(document)}\n`);
  const { body, text } = await node.request("POST", "/fuzz/_bulk?refresh", lines.join(""));
  if (body.errors !== false) throw new Error(`the sample index could not be made: ${text}`);
}
