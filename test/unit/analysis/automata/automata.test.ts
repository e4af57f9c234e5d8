import { acceptsText, DEAD } from "../../../../node/analysis/automata/automaton.js";
import { codePoints, wildcardExpression } from "../../../../node/analysis/automata/expression.js";
import { LazyAutomaton } from "../../../../node/analysis/automata/lazy-automaton.js";
import { LevenshteinAutomaton } from "../../../../node/analysis/automata/levenshtein-automaton.js";
import { parseRegexp } from "../../../../node/analysis/automata/parse-regexp.js";
import { editDistance } from "../../../support/edit-distance.js";
import { Random } from "../../../support/random.js";

const LETTERS = ["a", "b", "c", "😀"];
const word = (random: Random, most: number) =>
  Array.from({ length: random.int(0, most) }, () => random.pick(LETTERS)).join("");
const compile = (pattern: string) => new LazyAutomaton(parseRegexp(pattern));

function randomPattern(random: Random, depth: number): string {
  if (depth === 0) return random.pick([...LETTERS, ".", "[a-b]", "[^a]", "\\w", "()"]);
  const inner = () => randomPattern(random, random.int(0, depth - 1));
  if (random.chance(0.4)) return inner() + inner();
  return random.chance(0.4)
    ? `(${inner()}|${inner()})`
    : `(${inner()})${random.pick(["*", "+", "?", "{2}", "{1,3}", "{2,}"])}`;
}

test("regular expressions, their complements and intersections agree with the language's own", () => {
  const random = new Random(1);
  for (let round = 0; round < 300; round++) {
    const [first, second] = [randomPattern(random, 4), randomPattern(random, 3)];
    const [isFirst, isSecond] = [first, second].map((pattern) => new RegExp(`^(?:${pattern})$`, "u"));
    const automata = [first, `(${first})&~(${second})`].map(compile);
    const texts = Array.from({ length: 30 }, () => word(random, 5));
    expect([first, second, automata.map((automaton) => texts.filter((text) => acceptsText(automaton, text)))]).toEqual([
      first,
      second,
      [texts.filter((text) => isFirst.test(text)), texts.filter((text) => isFirst.test(text) && !isSecond.test(text))],
    ]);
  }
});

test.each([
  ["<8-123>", ["8", "008", "99", "123"], ["7", "124", ""]],
  ["<01-12>", ["01", "12"], ["1", "00", "012"]],
  ['a"*."@', ["a*.", "a*.xyz"], ["a."]],
  ["#|a", ["a"], ["", "#"]],
  ["^a$", ["^a$"], ["a"]],
])("%s is read as Lucene reads it", (pattern, accepted, rejected) => {
  const automaton = compile(pattern);
  expect([...accepted, ...rejected].filter((text) => acceptsText(automaton, text))).toEqual(accepted);
});

test("an operator that is turned off is a character", () => {
  expect(acceptsText(new LazyAutomaton(parseRegexp("~a&@#<", [])), "~a&@#<")).toBe(true);
});

test.each(["(a", "a)", "[a", "a{2,1}", "a{", "[b-a]", "<a-b>", "\\q", "a|", "(".repeat(999)])(
  "the faulty pattern %# is refused",
  (pattern) => {
    expect(() => parseRegexp(pattern)).toThrow(expect.objectContaining({ status: 400 }));
  },
);

test("wildcards take escapes and may ignore case", () => {
  const automaton = new LazyAutomaton(wildcardExpression("a?\\**z", true));
  expect(["A😀*Z", "ab*xyz", "abz", "a*z"].filter((text) => acceptsText(automaton, text))).toEqual(["A😀*Z", "ab*xyz"]);
});

test("states are made only as text needs them, up to a limit", () => {
  const automaton = new LazyAutomaton(parseRegexp("[ab]*a[ab]{30}"), 200);
  expect(acceptsText(automaton, "a".repeat(31))).toBe(true);
  const random = new Random(2);
  const text = Array.from({ length: 1000 }, () => random.pick(["a", "b"])).join("");
  expect(() => acceptsText(automaton, text)).toThrow("more than 200 states");
});

test("the Levenshtein automaton agrees with the full table, and knows which letters keep it alive", () => {
  const random = new Random(3);
  const alphabet = [0, ...codePoints("abcd😀")];
  for (let round = 0; round < 20_000; round++) {
    const [target, text] = [[...word(random, 6)], [...word(random, 6)]];
    const [maxEdits, prefix, swaps] = [random.int(0, 2), random.pick([0, 0, 1, 2]), random.chance(0.7)];
    const automaton = new LevenshteinAutomaton(codePoints(target.join("")), maxEdits, prefix, swaps);
    let state = automaton.start;
    for (let depth = 0; depth < text.length && state !== DEAD; depth++) {
      const live = alphabet.find((letter) => automaton.step(state, letter, depth) !== DEAD) ?? DEAD;
      if (automaton.nextLive(state, 0, depth) !== live)
        throw new Error(`wrong next letter for ${target} after ${text}`);
      state = automaton.step(state, text[depth].codePointAt(0)!, depth);
    }
    const shared = Math.min(prefix, target.length);
    const distance = editDistance(target.slice(shared).join(""), text.slice(shared).join(""), swaps);
    const matches = distance <= maxEdits && target.slice(0, shared).every((letter, i) => letter === text[i]);
    const found =
      state !== DEAD && automaton.accepts(state, text.length) ? automaton.edits(state, text.length) : "none";
    expect(`${target} ${text}: ${found}`).toBe(`${target} ${text}: ${matches ? distance : "none"}`);
  }
});
