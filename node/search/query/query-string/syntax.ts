import { MAX_CLAUSES } from "../planner.js";
import { Lexer, syntaxError, type Lexeme } from "./lexer.js";

const MAX_DEPTH = 100;

/** One thing to search for. Backslashes are gone, except in a wildcard and a regular expression. */
export type Term =
  | { readonly kind: "word" | "prefix" | "wildcard" | "regexp"; readonly text: string }
  /** Words with only spaces between them, which are analyzed together. */
  | { readonly kind: "words"; readonly text: string }
  /** `amount` is what follows the tilde, and may be empty. */
  | { readonly kind: "fuzzy" | "phrase"; readonly text: string; readonly amount: string }
  | {
      readonly kind: "range";
      readonly from: string | undefined;
      readonly to: string | undefined;
      readonly includeFrom: boolean;
      readonly includeTo: boolean;
    };

export interface Group {
  readonly kind: "group";
  readonly clauses: readonly Clause[];
}

export interface Clause {
  /** What joins it to the clause before it. */
  readonly conjunction?: "AND" | "OR";
  readonly modifier?: "required" | "prohibited";
  readonly field?: string;
  readonly body: Term | Group;
  readonly boost?: number;
}

/** Reads Lucene's classic syntax. Its operators have no precedence: each only marks its neighbours. */
export function parseSyntax(source: string): Group {
  return new Parser(source).group(0);
}

class Parser {
  readonly #lexer: Lexer;
  readonly #ahead: Lexeme[] = [];
  #clauses = 0;

  constructor(source: string) {
    this.#lexer = new Lexer(source);
  }

  /** Reads on to its closing parenthesis, or at depth 0 to the end. */
  group(depth: number): Group {
    if (depth > MAX_DEPTH) throw syntaxError(`more than ${MAX_DEPTH} levels of parentheses`, this.#peek().start);
    const clauses: Clause[] = [];
    do {
      if (++this.#clauses > MAX_CLAUSES) throw syntaxError(`more than ${MAX_CLAUSES} clauses`, this.#peek().start);
      clauses.push(this.#words() ?? this.#clause(depth, clauses.length === 0));
    } while (!this.#take(depth === 0 ? "end" : ")"));
    return { kind: "group", clauses };
  }

  #words(): Clause | undefined {
    if (!this.#isPlainWord(0) || !this.#isPlainWord(1)) return undefined;
    const words: string[] = [];
    while (this.#isPlainWord(0)) words.push(this.#take("word")!.text);
    return { body: { kind: "words", text: unescape(words.join(" ")) } };
  }

  /** A word that nothing after it has a claim on. */
  #isPlainWord(index: number): boolean {
    if (this.#peek(index).kind !== "word") return false;
    const next = this.#peek(index + 1);
    return ![":", "~", "^", "AND", "OR"].includes(next.kind) && !isStar(next);
  }

  #clause(depth: number, isFirst: boolean): Clause {
    const conjunction = isFirst ? undefined : this.#take("AND") ? "AND" : this.#take("OR") && "OR";
    const modifier = this.#take("+") ? "required" : (this.#take("-") ?? this.#take("NOT")) && "prohibited";
    const field = this.#field();
    if (this.#take("(")) return { conjunction, modifier, field, body: this.group(depth + 1), boost: this.#boost() };
    const lexeme = this.#peek();
    this.#ahead.shift();
    const tildeFirst = this.#take("~");
    const boost = this.#boost();
    return { conjunction, modifier, field, body: toTerm(lexeme, (tildeFirst ?? this.#take("~"))?.text), boost };
  }

  #field(): string | undefined {
    const name = this.#peek();
    if (!("text" in name) || !(name.kind === "word" || isStar(name)) || this.#peek(1).kind !== ":") return undefined;
    this.#ahead.splice(0, 2);
    return unescape(name.text);
  }

  #boost(): number | undefined {
    const boost = this.#take("^");
    return boost && Number(boost.text);
  }

  #peek(index = 0): Lexeme {
    while (this.#ahead.length <= index) this.#ahead.push(this.#lexer.next());
    return this.#ahead[index];
  }

  #take<Kind extends Lexeme["kind"]>(kind: Kind): (Lexeme & { kind: Kind }) | undefined {
    return this.#peek().kind === kind ? (this.#ahead.shift() as Lexeme & { kind: Kind }) : undefined;
  }
}

function isStar(lexeme: Lexeme): boolean {
  return lexeme.kind === "wildcard" && lexeme.text === "*";
}

function toTerm(lexeme: Lexeme, amount: string | undefined): Term {
  switch (lexeme.kind) {
    case "word":
    case "bare sign": {
      const text = unescape(lexeme.text);
      return amount === undefined ? { kind: "word", text } : { kind: "fuzzy", text, amount };
    }
    case "prefix":
      return { kind: "prefix", text: unescape(lexeme.text.slice(0, -1)) };
    case "wildcard":
    case "regexp":
      return { kind: lexeme.kind, text: lexeme.text };
    case "quoted":
      return { kind: "phrase", text: unescape(lexeme.text), amount: amount ?? "" };
    case "range": {
      const [from, to] = [lexeme.from, lexeme.to].map((bound) => (bound === "*" ? undefined : unescape(bound)));
      return { kind: "range", from, to, includeFrom: lexeme.includeFrom, includeTo: lexeme.includeTo };
    }
    default:
      throw syntaxError(
        lexeme.kind === "end" ? "unexpected end of the query" : `unexpected [${lexeme.kind}]`,
        lexeme.start,
      );
  }
}

function unescape(text: string): string {
  return text.replace(/\\(?:u([0-9a-fA-F]{4})|([^]))/g, (_, hex: string | undefined, letter: string) =>
    hex === undefined ? letter : String.fromCharCode(parseInt(hex, 16)),
  );
}
