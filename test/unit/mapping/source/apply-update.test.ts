import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { isObject, type JsonObject } from "../../../../node/base/json.js";
import { applyUpdate } from "../../../../node/mapping/source/apply-update.js";
import { checkJson } from "../../../../node/mapping/source/check-json.js";

function update(body: string, current?: string): string {
  const outcome = applyUpdate(Buffer.from(body), current === undefined ? undefined : Buffer.from(current));
  return outcome.kind === "write" ? Buffer.from(outcome.source).toString() : outcome.kind;
}

function naiveMerge(current: JsonObject, changes: JsonObject): JsonObject {
  const merged = new Map(Object.entries(current));
  for (const [key, change] of Object.entries(changes)) {
    const old = merged.get(key);
    merged.set(key, isObject(old) && isObject(change) ? naiveMerge(old, change) : change);
  }
  return Object.fromEntries(merged);
}

test.each([
  ['{"doc":{"b":2}}', '{"9":1.50,"b":1,"c":1E3}', '{"9":1.50,"b":2,"c":1E3}'],
  ['{"doc":{"o":{"n":9007199254740993},"new":[]}}', '{"o":{"m":1}}', '{"o":{"m":1,"n":9007199254740993},"new":[]}'],
  ['{"doc":{"\\u0061":2}}', '{"a":1}', '{"a":2}'],
  ['{"doc":{"a":1,"a":2}}', "{}", '{"a":2}'],
  ['{"doc":{"a":1.0}}', '{"a":1}', '{"a":1.0}'],
  ['{"doc":{"a":0.10000000000000000001}}', '{"a":0.1}', '{"a":0.10000000000000000001}'],
  ['{"doc":{"a":15e-1,"s":"\\u00e9","l":[{"y":2,"x":1}]}}', '{"a":1.50,"s":"é","l":[ {"x":1,"y":2} ]}', "noop"],
  ['{"doc":{},"detect_noop":false}', '{"a":1}', '{"a":1}'],
  ['{"doc":{"a":1}}', undefined, "missing"],
  ['{"doc":{"a":1},"upsert":{"b":2.0}}', undefined, '{"b":2.0}'],
  ['{"doc_as_upsert":true,"doc":{"a":1}}', undefined, '{"a":1}'],
])("%s on %s gives %s", (body, current, expected) => {
  expect(update(body, current)).toBe(expected);
});

test.each([
  ['{"doc":{"a":1}', "malformed JSON"],
  ['{"doc":[1]}', "[doc] must be an object"],
  ['{"dac":{}}', "unknown field [dac] did you mean [doc]?"],
  ['{"script":"ctx._source.a++","doc":{}}', "can't provide both script and doc"],
  ['{"upsert":{}}', "script or doc is missing"],
  [`{"doc":{"a":${"[".repeat(5000)}`, "levels of nesting"],
])("refuses a bad body (%#)", (body, reason) => {
  expect(() => update(body, "{}")).toThrow(reason);
});

test("agrees with merging parsed values, key order included", () => {
  const key = fc.constantFrom(..."abcdefghij", "é", 'q"');
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, 2.5, "}", null, true),
      fc.array(tie("value"), { maxLength: 2 }),
      tie("object"),
    ),
    object: fc.dictionary(key, tie("value"), { maxKeys: 11, noNullPrototype: true }),
  })) as { object: fc.Arbitrary<JsonObject> };
  const property = fc.property(object, object, fc.nat(1), fc.nat(1), (current, doc, indent, bodyIndent) => {
    const body = JSON.stringify({ doc }, null, bodyIndent);
    const result = update(body, JSON.stringify(current, null, indent));
    const merged = naiveMerge(current, doc);
    if (isDeepStrictEqual(merged, current)) return void expect(result).toBe("noop");
    expect(JSON.parse(result)).toEqual(merged);
    expect(Object.keys(JSON.parse(result))).toEqual(Object.keys(merged));
    expect(update(body, result)).toBe("noop");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("checkJson accepts exactly what JSON.parse does", () => {
  const succeeds = (step: () => unknown): boolean => {
    try {
      step();
      return true;
    } catch {
      return false;
    }
  };
  const damage = fc.constantFrom("", ...'{}[]",:\\ \n0-+.eu');
  const property = fc.property(fc.json(), fc.nat(), fc.nat(1), damage, (json, place, removed, inserted) => {
    const at = place % json.length;
    const text = json.slice(0, at) + inserted + json.slice(at + removed);
    expect(succeeds(() => checkJson(Buffer.from(text)))).toBe(succeeds(() => JSON.parse(text)));
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
