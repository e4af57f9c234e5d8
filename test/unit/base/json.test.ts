import { parseJson, stringifyJson } from "../../../node/base/json.js";
import { formatBytes, parseBytes, parseDuration } from "../../../node/base/units.js";
import { matchesWildcard } from "../../../node/base/wildcard.js";

test("64-bit integers survive a round trip, and look-alikes are left alone", () => {
  const text =
    '{"__proto__":[9007199254740993,-9223372036854775808,9007199254740991],"s":"\\"9007199254740993","f":0.1234567890123456}';
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(parseJson("[9007199254740993,9007199254740991]")).toEqual([9007199254740993n, 9007199254740991]);
});

test.each(["{", "[01]", '{"a":1}x', Uint8Array.of(0x22, 0xff, 0x22)])("malformed JSON is a 400: %s", (input) => {
  expect(() => parseJson(input)).toThrow(expect.objectContaining({ status: 400 }));
});

test("units", () => {
  expect(["1500ms", "2m", "-1"].map((text) => parseDuration(text, "t"))).toEqual([1500, 120_000, -1]);
  expect(["1.5kb", "512MB", "7b"].map((text) => parseBytes(text, "b"))).toEqual([1536, 2 ** 29, 7]);
  expect([0, 1536, 2 ** 30].map(formatBytes)).toEqual(["0b", "1.5kb", "1gb"]);
  expect(() => parseDuration("5", "timeout")).toThrow("[timeout]");
});

test.each([
  ["logs-*-*", "logs-a-b", true],
  ["ab*bc", "abc", false],
  ["*", "", true],
  ["a.c", "abc", false],
])("wildcard %s against %s", (pattern, text, expected) => expect(matchesWildcard(pattern, text)).toBe(expected));
