import type { JsonObject } from "../../../../node/base/json.js";
import { compileMapping } from "../../../../node/mapping/compile-mapping.js";
import type { KeywordFieldType, NumberFieldType, RangeBounds } from "../../../../node/mapping/field-type.js";
import { encodePoint } from "../../../../node/mapping/geo/point.js";
import { index, refusal, type Values } from "../support.js";

const NOW = { now: Date.UTC(2024, 2, 5, 12) };
const valuesOf = (f: JsonObject, spelling: string): Values =>
  index({ properties: { f } }, `{"f":${spelling}}`).documents[0];
const field = <T = NumberFieldType>(f: JsonObject): T => compileMapping({ properties: { f } }, {}).field("f") as T;

test.each<[JsonObject, string, Values[string] | undefined]>([
  [{ type: "integer" }, '[7.9,-7.9,"12","1e2","",null,-0]', [7, -7, 12, 100, 0]],
  [{ type: "integer", null_value: 5 }, '[null,""]', [5, 5]],
  [{ type: "long" }, '[9223372036854775807,"-9223372036854775808"]', [2n ** 63n - 1n, -(2n ** 63n)]],
  [
    { type: "long" },
    "[9007199254740993.7,9.007199254740993e15,1e18]",
    [9007199254740993n, 9007199254740993n, 10n ** 18n],
  ],
  [{ type: "unsigned_long" }, "18446744073709551615", [2n ** 64n - 1n]],
  [{ type: "float" }, '[0.1,"0.1"]', [Math.fround(0.1), Math.fround(0.1)]],
  [{ type: "half_float" }, "[0.1,2049,2051,65519,1e-9]", [0.0999755859375, 2048, 2052, 65504, 0]],
  [{ type: "scaled_float", scaling_factor: 100 }, "1.236", [1.24]],
  [{ type: "boolean" }, '[true,"false",""]', [1, 0, 0]],
  [{ type: "date" }, '["1970-01-02",86400001,"1970-01-01T01:00+01"]', [86_400_000, 86_400_001, 0]],
  [{ type: "date", format: "epoch_second" }, "[100000,1.5]", [100_000_000, 1500]],
  [{ type: "date_nanos" }, '"2024-01-01T00:00:00.000000001Z"', [1704067200000000001n]],
  [{ type: "keyword" }, '[1.50,true,"","a\\nb"]', ["1.50", "true", "", "a\nb"]],
  [{ type: "keyword", index: false, doc_values: false }, '"a"', undefined],
  [{ type: "text" }, '["","Café au"]', ["", "café@0", "au@1"]],
  [{ type: "token_count", analyzer: "standard" }, '"one two three"', [3]],
  [
    { type: "ip" },
    '["1.2.3.4","1::1.2.3.4"]',
    ["00000000000000000000ffff01020304", "00010000000000000000000001020304"],
  ],
  [{ type: "binary", doc_values: true }, '"YWJj"', ["YWJj"]],
  [
    { type: "geo_point" },
    '[[1,2],"3,4",{"lat":5,"lon":6},"POINT (7 8)",{"type":"Point","coordinates":[9,10]},"u"]',
    [
      [1, 2],
      [4, 3],
      [6, 5],
      [7, 8],
      [9, 10],
      [0, 45],
    ].map(([lon, lat]) => encodePoint({ lat, lon })),
  ],
])("%j indexes %s", (definition, spelling, expected) => {
  expect(valuesOf(definition, spelling).f).toEqual(expected);
});

test.each<[JsonObject, string, string]>([
  [{ type: "byte" }, "128", "out of range for a byte"],
  [{ type: "long" }, "9223372036854775808", "out of range for a long"],
  [{ type: "long" }, "1e999999999", "out of range for a long"],
  [{ type: "unsigned_long" }, "-1", "out of range"],
  [{ type: "integer" }, '"12kg"', 'For input string: "12kg"'],
  [{ type: "integer" }, "true", "not a number"],
  [{ type: "integer", coerce: false }, '"1"', "passed as a string"],
  [{ type: "integer", coerce: false }, "1.5", "decimal part"],
  [{ type: "float" }, "1e39", "only finite values"],
  [{ type: "half_float" }, "65520", "only finite values"],
  [{ type: "boolean" }, "1", "only [true] or [false]"],
  [{ type: "date" }, '"2023-02-29"', "failed to parse date field [2023-02-29]"],
  [{ type: "date_nanos" }, '"1969-12-31"', "between 1970 and 2262"],
  [{ type: "ip" }, '"1.2.3.04"', "not an IP string literal"],
  [{ type: "geo_point" }, '"x,0"', "must be a number"],
])("%j refuses %s, unless told to ignore it", (definition, spelling, reason) => {
  expect(refusal(() => valuesOf(definition, spelling))).toContain(reason);
  expect(valuesOf({ ...definition, ignore_malformed: true }, spelling)).toEqual({ _ignored: ["f"] });
});

test("ignore_above counts characters", () => {
  expect(valuesOf({ type: "keyword", ignore_above: 2 }, '["éé","abc"]')).toEqual({ f: ["éé"], _ignored: ["f"] });
});

test("ranges, binaries and points are checked", () => {
  expect(refusal(() => valuesOf({ type: "integer_range" }, '{"gte":2,"lte":1}'))).toContain("greater than max");
  expect(refusal(() => valuesOf({ type: "binary" }, '"#"'))).toContain("Base64");
  expect(refusal(() => valuesOf({ type: "geo_point" }, '"91,0"'))).toContain("illegal latitude");
});

test.each<[string, Partial<RangeBounds>, unknown]>([
  ["integer", { from: 7.5, to: 7.5 }, undefined],
  ["integer", { from: "3", includeFrom: false, to: 12.5 }, [4, 12]],
  ["integer", { from: -1.5, to: 2, includeTo: false }, [-1, 1]],
  ["byte", { from: -1000, to: "1e30" }, [-Infinity, Infinity]],
  ["byte", { from: 127, includeFrom: false }, undefined],
  ["long", { from: 2n ** 53n, includeFrom: false, to: "9007199254740995.5" }, [2n ** 53n + 1n, 2n ** 53n + 3n]],
  ["float", { from: 0.1, to: 0.1 }, [Math.fround(0.1), Math.fround(0.1)]],
  ["double", { from: 0, includeFrom: false, to: 1, includeTo: false }, [Number.MIN_VALUE, 1 - 2 ** -53]],
  ["boolean", { from: false, includeFrom: false }, [1, Infinity]],
  ["date", { from: "1970-01-01", to: "1970-01-01" }, [0, 86_399_999]],
  [
    "date",
    { from: "1970-01-01", includeFrom: false, to: "now/d", includeTo: false },
    [86_400_000, Date.UTC(2024, 2, 5) - 1],
  ],
  ["date", { from: 1000, to: 2020 }, [1000, 2020]],
  ["date_nanos", { from: "1960", to: 1 }, [-Infinity, 1_999_999]],
])("range %# on %s", (type, bounds, expected) => {
  expect(field({ type }).range({ includeFrom: true, includeTo: true, ...bounds }, NOW)).toEqual(expected);
});

test.each([
  ["0.00", 2.125, "2.12"],
  ["$#,##0.#", -1234567.89, "-$1,234,567.9"],
  ["Value is ##0.0", 50, "Value is 50.0"],
  ["000", 7, "007"],
  ["0%", 0.25, "25%"],
])("the number format %s", (format, value, expected) => {
  const valueFormat = field({ type: "double" }).valueFormat({ ...NOW, format });
  expect(valueFormat.format(value)).toBe(expected);
  expect(valueFormat.format(valueFormat.parse(expected))).toBe(expected);
});

test("addresses print in their shortest form, and blocks cover their ends", () => {
  const ip = field<KeywordFieldType>({ type: "ip" });
  const { format } = ip.valueFormat(NOW);
  const spellings = ["::ffff:102:304", "2001:DB8:0:0:1:0:0:1", "0::0", "1:0:2:3:4:5:6:7"];
  expect(spellings.map((text) => format(ip.term(text)))).toEqual([
    "1.2.3.4",
    "2001:db8::1:0:0:1",
    "::",
    "1:0:2:3:4:5:6:7",
  ]);
  expect(ip.termRange("10.1.2.3/12")?.map(format)).toEqual(["10.0.0.0", "10.15.255.255"]);
  expect(refusal(() => ip.termRange("10.0.0.0/33"))).toContain("Illegal prefix length");
});

test("fromSource gives what indexing stores", () => {
  const integer = field({ type: "integer", null_value: 1 });
  expect(["7.9", null, "x", {}].map((value) => integer.fromSource(value))).toEqual([7, 1, undefined, undefined]);
});
