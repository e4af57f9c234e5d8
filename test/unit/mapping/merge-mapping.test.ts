import type { JsonObject } from "../../../node/base/json.js";
import { compileMapping } from "../../../node/mapping/compile-mapping.js";
import { mergeMapping } from "../../../node/mapping/merge-mapping.js";
import { refusal } from "./support.js";

const long = { type: "long" };
const keyword = { type: "keyword" };
const withField = (f: JsonObject): JsonObject => ({ properties: { f } });
const merge = (first: JsonObject, second: JsonObject, mode?: "template"): JsonObject =>
  mergeMapping(mergeMapping({}, first, {}), second, {}, mode);

test("the normal form sorts names, expands dots and drops defaults", () => {
  const properties = {
    z: { ...keyword, index: "true", copy_to: "a.b", ignore_above: "5" },
    "a.b": long,
    a: { type: "object" },
    e: {},
  };
  const mapping = mergeMapping({}, { _doc: { properties, dynamic: false, _source: { enabled: true } } }, {});
  expect(JSON.stringify(mapping)).toBe(
    '{"dynamic":"false","properties":{"a":{"properties":{"b":{"type":"long"}}},"e":{"type":"object"},' +
      '"z":{"type":"keyword","copy_to":["a.b"],"ignore_above":5}}}',
  );
  expect(mergeMapping(mapping, mapping, {})).toBe(mapping);
  expect(mergeMapping(mapping, { properties: { "a.b": long } }, {})).toBe(mapping);
});

test("an update keeps other fields and multi-fields, and replaces parameters and _meta", () => {
  const first = {
    _meta: { a: 1 },
    properties: { f: { ...keyword, ignore_above: 1, fields: { x: long } }, n: { type: "nested" } },
  };
  const second = { _meta: { b: 2 }, properties: { f: { ...keyword, fields: { y: long } }, "n.v": long } };
  expect(merge(first, second)).toEqual({
    _meta: { b: 2 },
    properties: { f: { ...keyword, fields: { x: long, y: long } }, n: { type: "nested", properties: { v: long } } },
  });
});

test("a later template replaces fields, and merges objects, _meta and dynamic templates", () => {
  const template = (name: string, type: string): JsonObject => ({ [name]: { match: name, mapping: { type } } });
  const first = {
    _meta: { a: { b: 1 } },
    dynamic_templates: [template("x", "long"), template("y", "long")],
    properties: { "o.a": long, "o.b": long },
  };
  const second = { _meta: { a: { c: 2 } }, dynamic_templates: [template("x", "ip")], properties: { "o.b": keyword } };
  expect(merge(first, second, "template")).toEqual({
    _meta: { a: { b: 1, c: 2 } },
    dynamic_templates: [template("x", "ip"), template("y", "long")],
    properties: { o: { properties: { a: long, b: keyword } } },
  });
});

test.each<[JsonObject, JsonObject, string]>([
  [withField(long), withField(keyword), "mapper [f] cannot be changed from type [long] to [keyword]"],
  [withField(long), withField({ properties: {} }), "can't merge a non object mapping [f]"],
  [withField({}), withField({ type: "nested" }), "can't merge a nested mapping [f]"],
  [withField({}), withField({ enabled: false }), "[enabled] parameter can't be updated"],
  [
    withField({ type: "text" }),
    withField({ type: "text", analyzer: "simple" }),
    "[analyzer] from [default] to [simple]",
  ],
  [withField({ type: "text", norms: false }), withField({ type: "text" }), "[norms] from [false] to [true]"],
  [withField(long), { _routing: { required: true } }, "Mapper for [_routing] conflicts"],
])("%j cannot become %j", (first, second, reason) => {
  expect(refusal(() => merge(first, second))).toContain(reason);
});

test.each<[JsonObject, string]>([
  [{ book: {} }, "unsupported parameters:  [book : {}]"],
  [{ properties: { _id: keyword } }, "[_id] is defined more than once"],
  [{ properties: { "": keyword } }, "cannot be an empty string"],
  [{ properties: { f: "long" } }, "[f] must be an object"],
  [withField({ type: "string" }), "No handler for type [string] declared on field [f]"],
  [withField({ ...long, constructor: 1 }), "unknown parameter [constructor] on mapper [f] of type [long]"],
  [withField({ type: "text", analyzer: "nope" }), "analyzer [nope] has not been configured"],
  [withField({ type: "date", format: "yyyy-bb" }), "Unknown pattern letter: b"],
  [withField({ ...long, null_value: "x" }), "Error parsing [null_value] on field [f]"],
  [withField({ type: "scaled_float" }), "requires [scaling_factor]"],
  [withField({ type: "alias", path: "g" }), "must refer to an existing field"],
  [withField({ ...long, fields: { g: { ...long, copy_to: "h" } } }), "copy from a multi-field"],
  [
    { properties: { f: { ...long, copy_to: "n.g" }, n: { type: "nested" } } },
    "Illegal combination of [copy_to] and [nested]",
  ],
  [{ subobjects: false, properties: { n: { type: "nested" } } }, "cannot be flattened"],
  [
    { dynamic_templates: [{ t: { match: "*", mapping: { type: "nope" } } }] },
    "dynamic template [t] has invalid content",
  ],
  [{ dynamic_templates: [{ t: { match_pattern: "regex", match: "(", mapping: long } }] }, "of type [regex] is invalid"],
  [{ properties: { ["a.".repeat(20) + "a"]: long } }, "Limit of mapping depth [20]"],
  [{ properties: { ["a.".repeat(5000) + "a"]: long } }, "Limit of mapping depth"],
])("invalid mapping %#", (mapping, reason) => {
  expect(refusal(() => mergeMapping({}, mapping, {}))).toContain(reason);
});

test("a lowered limit stops new fields, but not the mapping that is there", () => {
  const settings = { "index.mapping.total_fields.limit": "1" };
  const mapping = mergeMapping({}, { properties: { a: long, b: long } }, {});
  expect(compileMapping(mapping, settings).field("b")?.type).toBe("long");
  expect(refusal(() => mergeMapping(mapping, withField(long), settings))).toContain("Limit of total fields [1]");
});
