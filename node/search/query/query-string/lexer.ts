import { parseError, type TrawlError } from "../../../base/errors.js";

type Sign = "(" | ")" | ":" | "+" | "-" | "AND" | "OR" | "NOT" | "end";

/** The text of a word, a pattern or a phrase still has its backslashes. */
type Content =
  | { readonly kind: Sign }
  | {
      readonly kind: "word" | "bare sign" | "prefix" | "wildcard" | "regexp" | "quoted" | "~" | "^";
      readonly text: string;
    }
  | RangeLexeme;

export type Lexeme = Content & { readonly start: number };

interface RangeLexeme {
  readonly kind: "range";
  readonly from: string;
  readonly to: string;
  readonly includeFrom: boolean;
  readonly includeTo: boolean;
}

const SPACES = " \t\n\r\u3000";
/** These end a word. `+` and `-` cannot begin one, but may stand inside. */
const DELIMITERS = `${SPACES}!():^[]"{}~/`;
const KEYWORDS = new Map<string, Sign>(
  Object.entries({ AND: "AND", "&&": "AND", OR: "OR", "||": "OR", NOT: "NOT" } as const),
);

export function syntaxError(problem: string, at: number): TrawlError {
  return parseError(`${problem} at column ${at + 1}`);
}

/** Splits a query in Lucene's syntax, one lexeme at a time. */
export class Lexer {
  #at = 0;

  constructor(private readonly source: string) {}

  next(): Lexeme {
    this.#skipSpaces();
    const start = this.#at;
    return Object.assign(this.#read(this.source[this.#at++], start), { start });
  }

  #read(first: string | undefined, start: number): Content {
    switch (first) {
      case undefined:
        return { kind: "end" };
      case "(":
      case ")":
      case ":":
        return { kind: first };
      case "+":
      case "-":
      case "!":
        return this.#sees(SPACES) ? { kind: "bare sign", text: first } : { kind: first === "!" ? "NOT" : first };
      case "^":
        return { kind: "^", text: this.#number() };
      case "~":
        return { kind: "~", text: this.#until(DELIMITERS) };
      case '"':
        return { kind: "quoted", text: this.#closedBy(first) };
      case "/":
        return { kind: "regexp", text: this.#closedBy(first) };
      case "[":
      case "{":
        return this.#range(first === "[");
      case "]":
      case "}":
        throw syntaxError(`unexpected [${first}]`, start);
      default: {
        this.#at = start;
        const text = this.#until(DELIMITERS);
        const keyword = KEYWORDS.get(text);
        return keyword ? { kind: keyword } : { kind: wordKind(text), text };
      }
    }
  }

  #range(includeFrom: boolean): RangeLexeme {
    const from = this.#bound();
    if (this.#bound() !== "TO") throw syntaxError("expected [TO] in a range", this.#at);
    const to = this.#bound();
    this.#skipSpaces();
    if (!this.#sees("]}")) throw syntaxError("expected the end of a range", this.#at);
    return { kind: "range", from, to, includeFrom, includeTo: this.source[this.#at++] === "]" };
  }

  #bound(): string {
    this.#skipSpaces();
    if (this.#sees('"')) {
      this.#at++;
      const quoted = this.#closedBy('"');
      return quoted === "*" ? "\\*" : quoted;
    }
    const text = this.#until(`${SPACES}]}`);
    if (text === "") throw syntaxError("a range is incomplete", this.#at);
    return text;
  }

  #number(): string {
    const digits = /\d+(\.\d+)?/y;
    digits.lastIndex = this.#at;
    const text = digits.exec(this.source)?.[0];
    if (text === undefined) throw syntaxError("expected a number after [^]", this.#at);
    this.#at += text.length;
    return text;
  }

  #closedBy(closer: string): string {
    const opening = this.#at - 1;
    const text = this.#until(closer);
    if (this.#at++ >= this.source.length) throw syntaxError(`unclosed [${closer}]`, opening);
    return text;
  }

  #until(enders: string): string {
    const start = this.#at;
    while (this.#at < this.source.length && !this.#sees(enders)) this.#at += this.#sees("\\") ? 2 : 1;
    if (this.#at > this.source.length) throw syntaxError("a query cannot end with a backslash", this.#at - 2);
    return this.source.slice(start, this.#at);
  }

  #skipSpaces(): void {
    while (this.#sees(SPACES)) this.#at++;
  }

  #sees(choices: string): boolean {
    return this.#at < this.source.length && choices.includes(this.source[this.#at]);
  }
}

function wordKind(text: string): "word" | "prefix" | "wildcard" {
  const bare = text.replace(/\\[^]/g, "_");
  const wildcard = bare.search(/[*?]/);
  if (wildcard < 0) return "word";
  return wildcard > 0 && bare.slice(wildcard) === "*" ? "prefix" : "wildcard";
}
