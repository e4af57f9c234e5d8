import { isTypeName } from "../library/classes.js";
import { CompileError, tokenize, type Token } from "./lexer.js";

const MAX_NESTING = 200;
const KEYWORDS = new Set(
  "if else while do for in continue break return new try catch throw this instanceof true false null".split(" "),
);

export class TokenReader {
  position = 0;
  readonly #tokens: Token[];
  #nesting = 0;

  constructor(source: string) {
    this.#tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.position + ahead, this.#tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind === "end") throw this.unexpected();
    this.position++;
    return token;
  }

  sees(text: string, ahead = 0): boolean {
    return this.peek(ahead).text === text;
  }

  accept(text: string): boolean {
    if (!this.sees(text)) return false;
    this.position++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`'${text}'`);
  }

  seesName(ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === "word" && !KEYWORDS.has(text);
  }

  name(): string {
    if (!this.seesName()) throw this.unexpected("ID");
    return this.next().text;
  }

  /** Reads a type if one is next. A package before it is dropped. */
  type(): string | undefined {
    let ahead = 0;
    if (this.sees("java") && this.sees(".", 1))
      while (/^[a-z]/.test(this.peek(ahead).text) && this.sees(".", ahead + 1)) ahead += 2;
    let type = this.peek(ahead).text;
    if (!isTypeName(type)) return undefined;
    this.position += ahead + 1;
    if (this.sees(".") && isTypeName(`${type}.${this.peek(1).text}`)) type += this.next().text + this.next().text;
    while (this.sees("[") && this.sees("]", 1)) type += this.next().text + this.next().text;
    return type;
  }

  requiredType(): string {
    const type = this.type();
    if (type === undefined) throw new CompileError(`cannot resolve type [${this.peek().text}]`, this.peek().at);
    return type;
  }

  /** Reads a type only if what follows it passes `fits`. */
  typeBefore(fits: () => boolean): string | undefined {
    const start = this.position;
    const type = this.type();
    if (type !== undefined && fits()) return type;
    this.position = start;
    return undefined;
  }

  /** Items with commas between them, up to and including `end`. */
  list<Item>(end: string, item: () => Item): Item[] {
    const items: Item[] = [];
    if (this.accept(end)) return items;
    do items.push(item());
    while (this.accept(","));
    this.expect(end);
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.#nesting > MAX_NESTING) throw new CompileError("the script is nested too deeply.", this.peek().at);
    const result = parse();
    this.#nesting--;
    return result;
  }

  unexpected(expected?: string): CompileError {
    const { kind, text, at } = this.peek();
    if (kind === "end") return new CompileError("unexpected end of script.", at);
    if (expected === undefined) return new CompileError(`invalid sequence of tokens near ['${text}'].`, at);
    return new CompileError(`unexpected token ['${text}'] was expecting one of [${expected}].`, at);
  }
}
