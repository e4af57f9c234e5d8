import { illegalArgument } from "../../../base/errors.js";
import { MAX_CLAUSES } from "../planner.js";
import type { SimpleOperator } from "../query.js";
import type { Term } from "./syntax.js";

const MAX_DEPTH = 100;

export interface SimpleClause {
  /** The sign that joins it to all that came before, if there is one. */
  readonly operator: "and" | "or" | undefined;
  readonly negated: boolean;
  readonly body: Term | readonly SimpleClause[];
}

const SIGNS = new Map<string, SimpleOperator>([
  ["+", "AND"],
  ["|", "OR"],
  ["-", "NOT"],
  ['"', "PHRASE"],
  ["(", "PRECEDENCE"],
  [")", "PRECEDENCE"],
  ["\\", "ESCAPE"],
  ["*", "PREFIX"],
  ...[..." \t\n\r"].map((space) => [space, "WHITESPACE"] as const),
]);
const WORD_ENDERS = '+|"() \t\n\r';

/** Reads the syntax of `simple_query_string`, in which a sign that makes no sense is passed over. */
export function parseSimpleSyntax(source: string, operators: readonly SimpleOperator[]): SimpleClause[] {
  return new SimpleParser(source, operators).clauses(source.length, 0);
}

class SimpleParser {
  #at = 0;
  #count = 0;
  /** Where each parenthesis that is closed is closed. */
  readonly #closers = new Map<number, number>();

  constructor(
    private readonly source: string,
    private readonly operators: readonly SimpleOperator[],
  ) {
    const open: number[] = [];
    for (let at = 0; at < source.length; at += this.#isSign(at, "\\") ? 2 : 1) {
      if (source[at] === "(") open.push(at);
      else if (source[at] === ")" && open.length > 0) this.#closers.set(open.pop()!, at);
    }
  }

  clauses(end: number, depth: number): SimpleClause[] {
    if (depth > MAX_DEPTH) throw illegalArgument(`more than ${MAX_DEPTH} levels of parentheses`);
    const clauses: SimpleClause[] = [];
    let operator: SimpleClause["operator"];
    let negated = false;
    while (this.#at < end) {
      const sign = this.#isSign(this.#at, `-${WORD_ENDERS}`) ? this.source[this.#at++] : undefined;
      if (sign === "+" || sign === "|") operator ??= sign === "+" ? "and" : "or";
      const body = !sign ? this.#word(end) : sign === "(" ? this.#group(end, depth) : sign === '"' && this.#phrase(end);
      if (body) {
        if (++this.#count > MAX_CLAUSES) throw illegalArgument(`more than ${MAX_CLAUSES} clauses`);
        clauses.push({ operator, negated, body });
        operator = undefined;
      }
      negated = sign === "-" && !negated;
    }
    return clauses;
  }

  #group(end: number, depth: number): SimpleClause[] | undefined {
    const closer = this.#closers.get(this.#at - 1) ?? end;
    if (closer >= end) return undefined;
    const clauses = this.clauses(closer, depth + 1);
    this.#at = closer + 1;
    return clauses;
  }

  #phrase(end: number): Term | undefined {
    const start = this.#at;
    const text = this.#until(end, () => this.source[this.#at] === '"');
    if (this.#at >= end) {
      this.#at = start;
      return undefined;
    }
    this.#at++;
    const slop = this.#amount(end, "NEAR") ?? 0;
    return text === "" ? undefined : { kind: "phrase", text, amount: String(slop) };
  }

  #word(end: number): Term | undefined {
    const start = this.#at;
    const takesTilde = this.operators.includes("FUZZY");
    const text = this.#until(
      end,
      () => this.#atWordEnd() || (takesTilde && this.#at > start && this.source[this.#at] === "~"),
    );
    const isPrefix = text.length > 1 && this.#isSign(this.#at - 1, "*") && !this.#isSign(this.#at - 2, "\\");
    const edits = this.#amount(end, "FUZZY");
    if (text === "") return undefined;
    if (edits) return { kind: "fuzzy", text, amount: String(Math.min(edits, 2)) };
    return isPrefix && edits === undefined ? { kind: "prefix", text: text.slice(0, -1) } : { kind: "word", text };
  }

  /** The number after a tilde: 2 if there is none, and 0 if it is no number. */
  #amount(end: number, operator: SimpleOperator): number | undefined {
    if (this.#at >= end || this.source[this.#at] !== "~" || !this.operators.includes(operator)) return undefined;
    this.#at++;
    const digits = this.#until(end, () => this.#atWordEnd());
    return digits === "" ? 2 : /^\d{1,9}$/.test(digits) ? Number(digits) : 0;
  }

  /** The text without its backslashes. */
  #until(end: number, isDone: () => boolean): string {
    let text = "";
    for (; this.#at < end && !isDone(); this.#at++) {
      if (this.#isSign(this.#at, "\\") && ++this.#at === end) break;
      text += this.source[this.#at];
    }
    return text;
  }

  #atWordEnd(): boolean {
    return this.#isSign(this.#at, WORD_ENDERS);
  }

  /** Whether one of some signs stands at `at`, and is turned on. */
  #isSign(at: number, signs: string): boolean {
    const operator = SIGNS.get(this.source[at]);
    return operator !== undefined && signs.includes(this.source[at]) && this.operators.includes(operator);
  }
}
