import type { JsonObject } from "../../../../node/base/json.js";
import { compileMapping } from "../../../../node/mapping/compile-mapping.js";
import { index, parse, refusal } from "../support.js";

const keyword = { type: "keyword" };
const long = { type: "long" };
const text = { type: "text", fields: { keyword: { type: "keyword", ignore_above: 256 } } };

describe("malformed sources", () => {
  const mapping = compileMapping({ dynamic: false, properties: { a: keyword, o: { properties: { b: long } } } }, {});

  test.each([
    ['{"a":1,"a":2}', "Duplicate field 'a'"],
    ['{"a":1,"\\u0061":2}', "Duplicate field 'a'"],
    ['{"o":{"b":1,"b":2}}', "Duplicate field 'b'"],
    ['{"x":{"y":1,"y":2}}', "Duplicate field 'y'"],
    [`{"${"k".repeat(300)}":1,"${"k".repeat(300)}":2}`, "Duplicate field"],
    ['{"a":1} {}', "nothing after the end"],
    ["[]", "expected an object"],
    ["", "end-of-input"],
    ['{\n"a":01}', "[2:7] failed to parse: Invalid numeric value"],
    [`{"x":${"[".repeat(5000)}`, "nesting depth"],
    ['{"_id":"1"}', "Field [_id] is a metadata field"],
    ['{"":1}', "empty string"],
    ['{"o..b":1}', "two in a row"],
    ['{"o":1}', "found a concrete value"],
    ['{"a":{"b":1}}', "failed to parse field [a] of type [keyword] in document with id '1'"],
    ['{"a.b":1}', "must be of type object but found [keyword]"],
    [`{"a":"${"x".repeat(32_767)}"}`, "immense term"],
  ])("case %#", (source, reason) => {
    expect(refusal(() => parse(mapping, source))).toContain(reason);
    expect(parse(mapping, { a: "x", o: [{ b: 1 }, { b: 2 }], "o.b": 3 }, "r")).toEqual([
      { a: ["x"], "o.b": [1, 2, 3], _routing: ["r"] },
    ]);
  });

  test("duplicates are found after more distinct names than are remembered", () => {
    const many = Array.from({ length: 5000 }, (_, i) => `"key${i}":1`).join();
    expect(parse(mapping, `{${many},"a":"x"}`)).toEqual([{ a: ["x"] }]);
    expect(refusal(() => parse(mapping, `{${many},"key4999":1}`))).toContain("Duplicate field 'key4999'");
  });
});

describe("dynamic mapping", () => {
  test("detects a type from the first value, as it is spelled", () => {
    const source = `{"s":"x","n":[null,1,2.5],"f":1.0,"big":9223372036854775808,"b":true,"d":"2024-03-05","slashes":"2024/03/05",
      "year":"2024","o":{},"p.q":1,"p":{"r":1},"nothing":null,"none":[],"__proto__":1}`;
    const { mapping, documents } = index({}, source);
    expect(mapping.properties).toEqual({
      s: text,
      n: long,
      f: { type: "float" },
      big: { type: "float" },
      b: { type: "boolean" },
      d: { type: "date" },
      slashes: { type: "date", format: "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis" },
      year: text,
      o: { type: "object" },
      p: { properties: { q: long, r: long } },
      ["__proto__"]: long,
    });
    expect(documents[0]).toMatchObject({ n: [1, 2], s: ["x"], "s.keyword": ["x"], slashes: [Date.UTC(2024, 2, 5)] });
  });

  test("follows the detection settings", () => {
    const source = { i: "12", f: "1.5", iso: "2024-03-05", us: "03/05/2024" };
    expect(index({ numeric_detection: true, dynamic_date_formats: ["MM/dd/yyyy"] }, source).mapping.properties).toEqual(
      {
        i: long,
        f: { type: "float" },
        iso: text,
        us: { type: "date", format: "MM/dd/yyyy" },
      },
    );
    expect(index({ date_detection: false }, { iso: source.iso }).mapping.properties).toEqual({ iso: text });
  });

  test("a document that contradicts its own new fields adds none", () => {
    const mapping = compileMapping({}, {});
    expect(refusal(() => parse(mapping, { a: [1, "x"] }))).toContain("failed to parse field [a] of type [long]");
    expect(refusal(() => parse(mapping, { a: 1, "a.b": 1 }))).toContain("must be of type object");
  });

  test("objects inherit the mode, and may override it", () => {
    const json = {
      dynamic: "strict",
      properties: { closed: { type: "object" }, open: { dynamic: true }, off: { dynamic: false } },
    };
    expect(index(json, { open: { a: { b: 1 } }, off: { c: 1 } }).documents).toEqual([{ "open.a.b": [1] }]);
    expect(refusal(() => index(json, { closed: { x: null } }))).toMatch(
      /^strict_dynamic_mapping_exception: .*\[x\] within \[closed\]/,
    );
  });

  test("the first matching template wins", () => {
    const dynamic_templates = [
      { ids: { match: ["*_id", "id"], unmatch: "raw_*", mapping: keyword } },
      {
        numbered: {
          match_pattern: "regex",
          match: "n\\d+",
          mapping: { type: "{dynamic_type}", meta: { from: "{name}" } },
        },
      },
      { places: { path_match: "geo.*", mapping: { type: "geo_point" } } },
      { items: { match: "items", match_mapping_type: "object", mapping: { type: "nested" } } },
      { strings: { match_mapping_type: "string", mapping: { type: "wildcard" } } },
    ];
    const source = {
      user_id: 1,
      raw_id: 2,
      n1: 0.5,
      n1x: "s",
      geo: { a: [1, 2], b: { lat: 1, lon: 2 } },
      items: [{ id: 1 }, { id: 2 }],
    };
    const { mapping, documents } = index({ dynamic_templates }, source);
    expect(mapping.properties).toEqual({
      user_id: keyword,
      raw_id: long,
      n1: { type: "float", meta: { from: "n1" } },
      n1x: { type: "wildcard" },
      geo: { properties: { a: { type: "geo_point" }, b: { type: "geo_point" } } },
      items: { type: "nested", properties: { id: keyword } },
    });
    expect(documents).toHaveLength(3);
  });

  test("templates can be the only way in", () => {
    const dynamic_templates = [{ ids: { match: "*_id", mapping: keyword } }];
    expect(index({ dynamic: "false_allow_templates", dynamic_templates }, { a_id: 1, b: 2 }).documents).toEqual([
      { a_id: ["1"] },
    ]);
    expect(refusal(() => index({ dynamic: "strict_allow_templates", dynamic_templates }, { b: 2 }))).toContain(
      "introduction of [b]",
    );
  });

  test("stops at the limits", () => {
    expect(refusal(() => index({}, { a: "x", b: 1 }, { "index.mapping.total_fields.limit": "2" }))).toContain(
      "total fields [2]",
    );
    expect(refusal(() => index({}, { ["a.".repeat(50_000) + "a"]: 1 }))).toContain("mapping depth [20]");
  });
});

describe("objects", () => {
  test("a disabled object takes any JSON", () => {
    const json = { properties: { box: { enabled: false } } };
    expect(index(json, { box: [1, { a: "x" }], "box.b": 2 }).documents).toEqual([{}]);
  });

  test("without subobjects, a value and an object share a name", () => {
    const json = { properties: { labels: { subobjects: false } } };
    const source = { labels: [{ app: 1, "app.io/name": 2 }, { app: { "io/name": 3 } }], "labels.app.tier": 4 };
    const { mapping, documents } = index(json, source);
    expect(mapping.properties).toEqual({
      labels: { subobjects: false, properties: { app: long, "app.io/name": long, "app.tier": long } },
    });
    expect(documents).toEqual([{ "labels.app": [1], "labels.app.io/name": [2, 3], "labels.app.tier": [4] }]);
  });

  const nested = (options: JsonObject, leaf: JsonObject = long): JsonObject => ({
    properties: { n: { type: "nested", properties: { m: { type: "nested", ...options, properties: { v: leaf } } } } },
  });

  test("nested documents are whole, and come before their parents", () => {
    expect(index(nested({}), { a: 1, n: [{ b: 2, m: { v: 3 }, c: 4 }, {}, null], "n.b": 5, z: 6 }).documents).toEqual([
      { "n.m.v": [3], _nested_path: ["n.m"] },
      { "n.b": [2], "n.c": [4], _nested_path: ["n"] },
      { _nested_path: ["n"] },
      { "n.b": [5], _nested_path: ["n"] },
      { a: [1], z: [6] },
    ]);
    expect(refusal(() => index(nested({}), { n: [{}, {}] }, { "index.mapping.nested_objects.limit": "1" }))).toContain(
      "limit of [1]",
    );
  });

  test("nested values can be included further out", () => {
    const holders = (options: JsonObject): boolean[] =>
      index(nested(options), { n: { m: { v: 1 } } }).documents.map((values) => "n.m.v" in values);
    expect(holders({ include_in_parent: true })).toEqual([true, true, false]);
    expect(holders({ include_in_root: true })).toEqual([true, false, true]);
  });

  test("copy_to reaches enclosing documents, maps its targets and does not chain", () => {
    expect(
      index(nested({}, { ...long, copy_to: ["all", "n.some"] }), { n: { m: [{ v: 1 }, { v: 2 }] } }).documents.slice(2),
    ).toEqual([{ "n.some": [1, 2], _nested_path: ["n"] }, { all: [1, 2] }]);
    const json = { properties: { a: { ...keyword, copy_to: "b" }, b: { ...keyword, copy_to: "a" } } };
    expect(index(json, { a: "x" }).documents).toEqual([{ a: ["x"], b: ["x"] }]);
    expect(compileMapping(json, {}).field("b")?.sourcePaths).toEqual(["b", "a"]);
  });

  test("an alias can be read but not written", () => {
    const mapping = compileMapping({ properties: { a: long, b: { type: "alias", path: "a" } } }, {});
    expect(mapping.field("b")).toBe(mapping.field("a"));
    expect(refusal(() => parse(mapping, { b: 1 }))).toContain("Cannot write to a field alias [b]");
  });
});
