import { RE2JS } from "re2js";
import { Grok } from "../../../node/ingest/grok/grok.js";
import { ECS_MODES, patternLibrary } from "../../../node/ingest/grok/library.js";
import { Pattern } from "../../../node/ingest/regex/pattern.js";
import { GROK_SAMPLES } from "../../support/ingest-samples.js";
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
    match.start,
    match.end,
    ...pattern.captures.map((_, i) => match.capture(i)),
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
          ...pattern.captures.map((_, group) => matcher.group(group + 1)),
        ]);
      }
      expect([source, text, allMatches(pattern, text)]).toEqual([source, text, expected]);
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

test.each(ECS_MODES)("the library's patterns compile and capture with ECS %s", (mode) => {
  const library = patternLibrary(mode);
  const define = (name: string): string | undefined => library.get(name);
  for (const name of library.keys()) expect(() => new Grok(`%{${name}}`, define)).not.toThrow();
  for (const [pattern, line, legacy, ecs] of GROK_SAMPLES) {
    expect(Object.fromEntries(new Grok(pattern, define).match(line) ?? [])).toMatchObject(mode === "v1" ? ecs : legacy);
  }
});
