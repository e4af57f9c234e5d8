import fc from "fast-check";
import { filterSource, parseSourceFilter, type SourcePatterns } from "../../../../node/mapping/source/source-filter.js";

function filter(source: string, includes: string[], excludes: string[] = []): string {
  return Buffer.from(filterSource(Buffer.from(source), { includes, excludes })).toString();
}

function matches(patterns: readonly string[], path: string): boolean {
  return patterns.some((pattern) =>
    new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}(\\..*)?$`).test(path),
  );
}

function naive(value: unknown, path: string | undefined, patterns: SourcePatterns): unknown {
  if (path !== undefined && matches(patterns.excludes, path)) return undefined;
  const included = patterns.includes.length === 0 || (path !== undefined && matches(patterns.includes, path));
  if (typeof value !== "object" || value === null) return included ? value : undefined;
  const pathOf = (key: string) => (Array.isArray(value) ? path : path === undefined ? key : `${path}.${key}`);
  const kept = Object.entries(value)
    .map(([key, item]) => [key, naive(item, pathOf(key), patterns)])
    .filter(([, item]) => item !== undefined);
  if (kept.length === 0 && !included) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

test("keeps key order and the spelling of numbers and strings", () => {
  const source = '{ "z": 1.50, "20": 1E3, "3": "\\u00e9", "skip": [1, {"a": "}"}], "big": 123456789012345678901 }';
  expect(filter(source, [], ["skip"])).toBe('{"z":1.50,"20":1E3,"3":"\\u00e9","big":123456789012345678901}');
});

test("matches keys by meaning, however they are escaped or dotted", () => {
  expect(filter('{"\\u0061":1,"a.b":2,"ab":3,"__proto__":4}', ["a", "__proto__"])).toBe(
    '{"\\u0061":1,"a.b":2,"__proto__":4}',
  );
});

test("refuses to follow a pattern through absurd nesting", () => {
  expect(() => filter(`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`, ["*.x"])).toThrow(/nested more than/);
});

test("agrees with filtering parsed values", () => {
  const key = fc.constantFrom("a", "b", "ab", "a.b", 'q"');
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, "x,]", null),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("object"),
    ),
    object: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
  }));
  const patterns = fc.array(fc.constantFrom("a", "b", "a.b", "a*", "*b", "*.b", "a.*", "b.a.b", "*", "a*.a"), {
    maxLength: 2,
  });
  const property = fc.property(object, patterns, patterns, fc.nat(2), (source, includes, excludes, indent) => {
    const filtered = JSON.parse(filter(JSON.stringify(source, null, indent), includes, excludes));
    expect(JSON.stringify(filtered)).toBe(JSON.stringify(naive(source, undefined, { includes, excludes }) ?? {}));
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test("reads every form of _source, and names an unknown key", () => {
  expect(parseSourceFilter(false).enabled).toBe(false);
  expect(parseSourceFilter("a").includes).toEqual(["a"]);
  expect(parseSourceFilter({ include: "a", excludes: ["b"] })).toEqual({
    enabled: true,
    includes: ["a"],
    excludes: ["b"],
  });
  expect(() => parseSourceFilter({ incl: "a" })).toThrow("[incl]");
});
