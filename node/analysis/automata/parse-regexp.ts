import { illegalArgument } from "../../base/errors.js";
import {
  ANY_CHARACTER,
  ANY_TEXT,
  character,
  literal,
  MAX_CODE_POINT,
  type CodePointRange,
  type Expression,
} from "./expression.js";

/** The optional operators: `&`, `~`, `#`, `@` and `<1-9>`. One that is off is an ordinary character. */
export const REGEXP_OPERATORS = ["INTERSECTION", "COMPLEMENT", "EMPTY", "ANYSTRING", "INTERVAL"] as const;
export type RegexpOperator = (typeof REGEXP_OPERATORS)[number];

const MAX_NESTING = 200;
const ZERO = 0x30;
const DIGITS: CodePointRange[] = [[ZERO, ZERO + 9]];
const SPACES: CodePointRange[] = [
  [0x09, 0x0a],
  [0x0d, 0x0d],
  [0x20, 0x20],
];
const WORD: CodePointRange[] = [...DIGITS, [0x41, 0x5a], [0x5f, 0x5f], [0x61, 0x7a]];
const NAMED_CLASSES = new Map([
  ["d", DIGITS],
  ["D", negated(DIGITS)],
  ["s", SPACES],
  ["S", negated(SPACES)],
  ["w", WORD],
  ["W", negated(WORD)],
]);

/** Reads Lucene's regular expressions, which always match a whole term. */
export function parseRegexp(
  pattern: string,
  operators: readonly RegexpOperator[] = REGEXP_OPERATORS,
  ignoreCase = false,
): Expression {
  return pattern === "" ? literal("") : new RegexpParser([...pattern], operators, ignoreCase).whole();
}

class RegexpParser {
  #at = 0;

  constructor(
    private readonly letters: readonly string[],
    private readonly operators: readonly RegexpOperator[],
    private readonly ignoreCase: boolean,
  ) {}

  whole(): Expression {
    const expression = this.#union(0);
    if (this.#more()) this.#fail("end-of-string expected");
    return expression;
  }

  #union(depth: number): Expression {
    const parts = [this.#intersection(depth)];
    while (this.#take("|")) parts.push(this.#intersection(depth));
    return parts.length === 1 ? parts[0] : { kind: "union", parts };
  }

  #intersection(depth: number): Expression {
    const parts = [this.#sequence(depth)];
    while (this.#takeOperator("&", "INTERSECTION")) parts.push(this.#sequence(depth));
    return parts.length === 1 ? parts[0] : { kind: "intersection", parts };
  }

  #sequence(depth: number): Expression {
    const enders = this.operators.includes("INTERSECTION") ? ")|&" : ")|";
    const parts = [this.#repeat(depth)];
    while (this.#more() && !this.#sees(enders)) parts.push(this.#repeat(depth));
    return parts.length === 1 ? parts[0] : { kind: "sequence", parts };
  }

  #repeat(depth: number): Expression {
    let body = this.#atom(depth);
    while (this.#sees("?*+{")) {
      const [min, max] = this.#counts();
      this.#checkNesting(++depth);
      body = { kind: "repeat", body, min, max };
    }
    return body;
  }

  #counts(): [number, number] {
    if (this.#take("?")) return [0, 1];
    if (this.#take("*")) return [0, Infinity];
    if (this.#take("+")) return [1, Infinity];
    this.#expect("{");
    const min = this.#integer() ?? this.#fail("integer expected");
    const max = this.#take(",") ? (this.#integer() ?? Infinity) : min;
    this.#expect("}");
    if (min > max) this.#fail(`invalid repetition range(out of order): ${min}..${max}`);
    return [min, max];
  }

  #atom(depth: number): Expression {
    this.#checkNesting(depth);
    if (this.#takeOperator("~", "COMPLEMENT")) return { kind: "complement", body: this.#atom(depth + 1) };
    if (this.#takeOperator("#", "EMPTY")) return { kind: "union", parts: [] };
    if (this.#takeOperator("@", "ANYSTRING")) return ANY_TEXT;
    if (this.#takeOperator("<", "INTERVAL")) return this.#interval();
    if (this.#take(".")) return ANY_CHARACTER;
    if (this.#take("[")) return this.#characterClass();
    if (this.#take('"')) return literal(this.#until('"'), this.ignoreCase);
    if (this.#take("(")) {
      const group = this.#sees(")") ? literal("") : this.#union(depth + 1);
      this.#expect(")");
      return group;
    }
    const ranges = this.#namedClass();
    return ranges ? { kind: "characters", ranges } : character(this.#codePoint(), this.ignoreCase);
  }

  #characterClass(): Expression {
    const isNegated = this.#take("^");
    const ranges: CodePointRange[] = [];
    do ranges.push(...(this.#namedClass() ?? this.#range()));
    while (this.#more() && !this.#sees("]"));
    this.#expect("]");
    return { kind: "characters", ranges: isNegated ? negated(ranges) : ranges };
  }

  #range(): readonly CodePointRange[] {
    const first = this.#codePoint();
    if (!this.#take("-")) return character(first, this.ignoreCase).ranges;
    const last = this.#codePoint();
    if (first > last) this.#fail(`invalid range: from (${first}) cannot be > to (${last})`);
    return [[first, last]];
  }

  #namedClass(): readonly CodePointRange[] | undefined {
    if (!this.#sees("\\")) return undefined;
    const name = this.letters[this.#at + 1] ?? "";
    if (!/^[a-z]$/i.test(name)) return undefined;
    this.#at += 2;
    return NAMED_CLASSES.get(name) ?? this.#fail(`invalid character class \\${name}`);
  }

  #interval(): Expression {
    const bounds = /^(\d{1,10})-(\d{1,10})$/.exec(this.#until(">")) ?? this.#fail("interval syntax error");
    const [min, max] = [Number(bounds[1]), Number(bounds[2])].sort((a, b) => a - b);
    if (bounds[1].length === bounds[2].length) return digitsBetween(min, max, bounds[1].length);
    const parts: Expression[] = [];
    for (let width = String(min).length; width <= String(max).length; width++) {
      parts.push(digitsBetween(min, Math.min(max, 10 ** width - 1), width));
    }
    const zeros: Expression = { kind: "repeat", body: character(ZERO), min: 0, max: Infinity };
    return { kind: "sequence", parts: [zeros, { kind: "union", parts }] };
  }

  #codePoint(): number {
    this.#take("\\");
    if (!this.#more()) this.#fail("unexpected end-of-string");
    return this.letters[this.#at++].codePointAt(0)!;
  }

  #integer(): number | undefined {
    let digits = "";
    while (this.#sees("0123456789")) digits += this.letters[this.#at++];
    if (digits.length > 9) this.#fail("integer too large");
    return digits === "" ? undefined : Number(digits);
  }

  #until(closer: string): string {
    let text = "";
    while (this.#more() && !this.#sees(closer)) text += this.letters[this.#at++];
    this.#expect(closer);
    return text;
  }

  #more(): boolean {
    return this.#at < this.letters.length;
  }

  #sees(choices: string): boolean {
    return this.#more() && choices.includes(this.letters[this.#at]);
  }

  #take(letter: string): boolean {
    const found = this.#sees(letter);
    if (found) this.#at++;
    return found;
  }

  #takeOperator(letter: string, operator: RegexpOperator): boolean {
    return this.operators.includes(operator) && this.#take(letter);
  }

  #expect(letter: string): void {
    if (!this.#take(letter)) this.#fail(`expected '${letter}'`);
  }

  #checkNesting(depth: number): void {
    if (depth > MAX_NESTING) this.#fail("the regular expression is nested too deeply");
  }

  #fail(problem: string): never {
    throw illegalArgument(`${problem} at position ${this.#at}`);
  }
}

function negated(ranges: readonly CodePointRange[]): CodePointRange[] {
  const gaps: CodePointRange[] = [];
  let next = 0;
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  if (next <= MAX_CODE_POINT) gaps.push([next, MAX_CODE_POINT]);
  return gaps;
}

/** The numbers `min..max`, padded with zeros to `width` digits. */
function digitsBetween(min: number, max: number, width: number): Expression {
  if (min === 0 && max === 10 ** width - 1) {
    return { kind: "repeat", body: { kind: "characters", ranges: DIGITS }, min: width, max: width };
  }
  const unit = 10 ** (width - 1);
  const parts: Expression[] = [];
  for (let digit = Math.floor(min / unit); digit * unit <= max; digit++) {
    const rest = digitsBetween(Math.max(min - digit * unit, 0), Math.min(max - digit * unit, unit - 1), width - 1);
    parts.push({ kind: "sequence", parts: [character(ZERO + digit), rest] });
  }
  return { kind: "union", parts };
}
