import { RE2JS } from "re2js";
import { compilingTogether } from "../../../node/base/regex/costs.js";
import { Pattern } from "../../../node/base/regex/pattern.js";
import { compiledSize } from "../../../node/base/regex/translate.js";
import { Random } from "../../support/random.js";

const ATOMS = ["a", "b", "é", "😀", ".", "[ab]", "[^a]", "\\w", " "];
const EDGES = ["^", "$", "\\b", "\\B"];

/** No loop has a body that can be empty, since engines differ in what such a loop captures. */
function randomPattern(random: Random, depth: number, looks: boolean, captures = true): string {
  const piece = (): string => {
    const inner = (mayCapture: boolean): string => randomPattern(random, depth - 1, looks, mayCapture);
    const kind = random.int(0, depth > 0 ? 9 : 5);
    if (kind < 5) return random.pick(ATOMS) + random.pick(["", "", "*", "+", "?", "*?", "+?", "{1,2}"]);
    if (kind === 5) return random.pick(looks ? EDGES.slice(0, 3) : EDGES);
    if (kind === 6) return `(?:${random.pick(ATOMS)}(?:${inner(false)}))${random.pick(["*", "+", "*?"])}`;
    if (kind === 7 || !looks) return `(${captures ? "" : "?:"}${inner(captures)})`;
    if (kind === 8) return `(?${random.pick(["=", "!"])}${inner(false)})`;
    return `(?<${random.pick(["=", "!"])}${random.pick(ATOMS)}${random.pick(["", "b?", "|a."])})`;
  };
  const branch = (): string => Array.from({ length: random.int(1, 3) }, piece).join("");
  return random.chance(0.3) ? `${branch()}|${branch()}` : branch();
}

const randomText = (random: Random, letters: string[]): string =>
  Array.from({ length: random.int(0, 9) }, () => random.pick(letters)).join("");

function allMatches(pattern: Pattern, text: string): unknown[] {
  return Array.from(pattern.matches(text), (match) => [
    match.start(),
    match.end(),
    ...pattern.groupNames.slice(1).map((_, i) => match.group(i + 1)),
  ]);
}

test("matches are those of re2js", () => {
  const random = new Random(1);
  for (let round = 0; round < 300; round++) {
    const source = randomPattern(random, 2, false);
    const [pattern, twin] = [new Pattern(source), RE2JS.compile(source)];
    for (let i = 0; i < 5; i++) {
      const text = randomText(random, ["a", "a", "b", " ", "é", "😀", "\n"]);
      const expected = [];
      for (const matcher = twin.matcher(text); matcher.find();) {
        expected.push([
          matcher.start(),
          matcher.end(),
          ...pattern.groupNames.slice(1).map((_, group) => matcher.group(group + 1)),
        ]);
      }
      expect([source, text, allMatches(pattern, text)]).toEqual([source, text, expected]);
      expect([source, text, pattern.matchesWhole(text)]).toEqual([source, text, twin.matches(text)]);
    }
  }
});

test("lookarounds match as they do in a backtracking engine", () => {
  const random = new Random(2);
  for (let round = 0; round < 300; round++) {
    const source = randomPattern(random, 2, true);
    const pattern = new Pattern(source);
    for (let i = 0; i < 5; i++) {
      const text = randomText(random, ["a", "a", "b", " ", "é"]);
      const expected = Array.from(text.matchAll(new RegExp(source, "gu")), (match) => [
        ...[match.index, match.index + match[0].length],
        ...match.slice(1).map((group) => group ?? null),
      ]);
      expect([source, text, allMatches(pattern, text)]).toEqual([source, text, expected]);
    }
  }
});

test("a pattern that would backtrack for ever just fails to match", () => {
  expect(allMatches(new Pattern("(a*)*(.*)*(a|aa)+b"), "a".repeat(20_000))).toEqual([]);
});

test("the size of a pattern is known well enough before it is compiled", () => {
  const random = new Random(3);
  for (let round = 0; round < 200; round++) {
    const source = `(${randomPattern(random, 2, false)})${random.pick(["", "(?i)", "\\Q\\E"])}{${random.int(1, 9)}}`;
    const [size, actual] = [compiledSize({ source, groups: [] }), RE2JS.compile(source).programSize()];
    expect([source, actual <= 2 * size + 3]).toEqual([source, true]);
  }
});

test.each(["a{1000}", "a{10(?#)00}", "(?:abcdefghij){100}", "\\pL"])("too much of %s is refused", (part) => {
  expect(() => new Pattern(part.repeat(3000))).toThrow("too complex");
});

test("patterns that are compiled together share one bound", () => {
  const compile = (count: number): unknown =>
    compilingTogether(() => Array.from({ length: count }, () => new Pattern("\\pL".repeat(500))));
  expect(() => compile(3)).toThrow("together with the patterns before it");
  expect(compile(1)).toMatchObject({ bytes: expect.any(Number) });
});

test("a class that never ends is refused", () => {
  expect(() => new Pattern("[".repeat(100_000))).toThrow("missing closing ]");
});
