import { compileRegex } from "../library/regex.js";
import { double, float, type Value } from "../values.js";
import { CompileError, type Token } from "./lexer.js";
import type { Expression, Parameter, Statement } from "./syntax.js";
import type { TokenReader } from "./token-reader.js";

/** From the loosest to the tightest. */
const LEVELS = [
  "||",
  "&&",
  "|",
  "^",
  "&",
  "== != === !==",
  "instanceof",
  "< <= > >=",
  "<< >> >>>",
  "=~ ==~",
  "+ -",
  "* / %",
];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank])));
const ASSIGNMENT = /^([-+*/%&|^]|<<|>>>?)?=$/;
const WORDS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export class ExpressionParser {
  constructor(
    private readonly tokens: TokenReader,
    private readonly block: () => Statement,
  ) {}

  expression(): Expression {
    const { tokens } = this;
    return tokens.nested(() => {
      const left = this.#elvis();
      const { at, text } = tokens.peek();
      if (tokens.accept("?")) {
        const then = this.expression();
        tokens.expect(":");
        return { kind: "conditional", at, test: left, then, otherwise: this.expression() };
      }
      const assignment = ASSIGNMENT.exec(text);
      if (!assignment) return left;
      tokens.next();
      return { kind: "assign", at, target: left, operator: assignment[1], value: this.expression() };
    });
  }

  #elvis(): Expression {
    const left = this.#binary(0);
    const { at } = this.tokens.peek();
    if (!this.tokens.accept("?:")) return left;
    return { kind: "binary", at, operator: "?:", left, right: this.tokens.nested(() => this.#elvis()) };
  }

  #binary(lowest: number): Expression {
    let left = this.#unary();
    for (;;) {
      const { text: operator, at } = this.tokens.peek();
      const rank = PRECEDENCE.get(operator);
      if (rank === undefined || rank < lowest) return left;
      this.tokens.next();
      left =
        operator === "instanceof"
          ? { kind: "instanceof", at, operand: left, type: this.tokens.requiredType() }
          : { kind: "binary", at, operator, left, right: this.#binary(rank + 1) };
    }
  }

  #unary(): Expression {
    const { tokens } = this;
    const { text, at } = tokens.peek();
    const operand = (): Expression => tokens.nested(() => this.#unary());
    if (tokens.accept("++") || tokens.accept("--")) return increment(operand(), text, false);
    if (text === "-" && tokens.peek(1).kind === "number") {
      tokens.next();
      return { kind: "constant", at, value: parseNumber(tokens.next(), true) };
    }
    if (["+", "-", "!", "~"].includes(text))
      return { kind: "unary", at, operator: tokens.next().text, operand: operand() };
    if (tokens.accept("(")) {
      const type = tokens.typeBefore(() => tokens.accept(")"));
      if (type !== undefined) return { kind: "cast", at, type, operand: operand() };
      tokens.position--;
    }
    const chain = this.#chain(this.#primary());
    return tokens.sees("++") || tokens.sees("--") ? increment(chain, tokens.next().text, true) : chain;
  }

  #chain(target: Expression): Expression {
    const { tokens } = this;
    for (;;) {
      const { at, text } = tokens.peek();
      if (tokens.accept("[")) {
        target = { kind: "index", at, target, index: this.expression() };
        tokens.expect("]");
      } else if (tokens.accept(".") || tokens.accept("?.")) {
        if (tokens.peek().kind !== "word" && tokens.peek().kind !== "number") throw tokens.unexpected();
        const nullSafe = text === "?.";
        // `list.0.1` reads as one number.
        for (const name of tokens.next().text.split(".")) {
          target = tokens.accept("(")
            ? { kind: "method", at, target, name, nullSafe, args: this.#arguments() }
            : { kind: "field", at, target, name, nullSafe };
        }
      } else return target;
    }
  }

  #primary(): Expression {
    const { tokens } = this;
    const token = tokens.peek();
    const { at, text } = token;
    const constant = (value: Value): Expression => (tokens.next(), { kind: "constant", at, value });
    if (token.kind === "number") return constant(parseNumber(token, false));
    if (token.kind === "string") return constant(text.slice(1, -1).replace(/\\([^])/g, "$1"));
    if (token.kind === "regex") return constant(parseRegex(token));
    if (WORDS.has(text)) return constant(WORDS.get(text) ?? null);
    if (tokens.accept("[")) return this.#collection(at);
    if (tokens.accept("new")) return this.#creation(at);
    if (tokens.accept("(")) {
      const inner = this.expression();
      tokens.expect(")");
      return inner;
    }
    const type = tokens.typeBefore(() => tokens.accept("."));
    if (type !== undefined) {
      return {
        kind: "static",
        at,
        type,
        name: tokens.name(),
        args: tokens.accept("(") ? this.#arguments() : undefined,
      };
    }
    if (!tokens.seesName()) throw tokens.unexpected();
    tokens.next();
    return tokens.accept("(")
      ? { kind: "call", at, name: text, args: this.#arguments() }
      : { kind: "variable", at, name: text };
  }

  #collection(at: number): Expression {
    const { tokens } = this;
    if (tokens.accept("]")) return { kind: "list", at, items: [] };
    if (tokens.accept(":")) {
      tokens.expect("]");
      return { kind: "map", at, entries: [] };
    }
    const entry = (key: Expression): [Expression, Expression] => (tokens.expect(":"), [key, this.expression()]);
    const rest = <Item>(first: Item, item: () => Item): Item[] => {
      const items = [first];
      while (tokens.accept(",")) items.push(item());
      tokens.expect("]");
      return items;
    };
    const first = this.expression();
    if (tokens.sees(":")) return { kind: "map", at, entries: rest(entry(first), () => entry(this.expression())) };
    return { kind: "list", at, items: rest(first, () => this.expression()) };
  }

  #creation(at: number): Expression {
    const { tokens } = this;
    const type = tokens.requiredType();
    if (type.endsWith("[]")) {
      tokens.expect("{");
      return { kind: "list", at, arrayType: type, items: tokens.list("}", () => this.expression()) };
    }
    if (tokens.accept("(")) return { kind: "static", at, type, name: "new", args: this.#arguments() };
    const sizes: Expression[] = [];
    do {
      tokens.expect("[");
      sizes.push(this.expression());
      tokens.expect("]");
    } while (tokens.sees("["));
    return { kind: "array", at, type, sizes };
  }

  #arguments(): Expression[] {
    return this.tokens.list(")", () => this.#reference() ?? this.#lambda() ?? this.expression());
  }

  #reference(): Expression | undefined {
    const { tokens } = this;
    const { at } = tokens.peek();
    const owner = tokens.sees("::", 1) ? tokens.next().text : tokens.typeBefore(() => tokens.sees("::"));
    if (owner === undefined) return undefined;
    tokens.next();
    return { kind: "reference", at, owner, name: tokens.accept("new") ? "new" : tokens.name() };
  }

  #lambda(): Expression | undefined {
    const { tokens } = this;
    const { at } = tokens.peek();
    let last = 0;
    if (tokens.sees("(")) while (/^[\w,.[\]]/.test(tokens.peek(++last).text));
    if (!tokens.sees("->", last + 1)) return undefined;
    const parameter = (): Parameter => ({
      at,
      type: tokens.typeBefore(() => tokens.seesName()) ?? "def",
      name: tokens.name(),
    });
    const parameters = tokens.accept("(") ? tokens.list(")", parameter) : [parameter()];
    tokens.expect("->");
    const start = tokens.position;
    const body: Statement = tokens.sees("{") ? this.block() : { kind: "return", at, value: this.expression() };
    return { kind: "lambda", at, parameters, body, size: tokens.position - start };
  }
}

function increment(target: Expression, symbol: string, yieldsOld: boolean): Expression {
  const { at } = target;
  return { kind: "assign", at, target, operator: symbol[0], value: { kind: "constant", at, value: 1 }, yieldsOld };
}

function parseNumber({ text, at }: Token, negative: boolean): Value {
  const isHex = /^0x/i.test(text);
  if (!isHex && /[.efd]/i.test(text)) {
    const value = (negative ? -1 : 1) * parseFloat(text);
    return /f$/i.test(text) ? float(value) : double(value);
  }
  const bits = /l$/i.test(text) ? 64 : 32;
  const digits = text.replace(/l$/i, "").replace(/^0(?=[0-7]+$)/, "0o");
  const value = (negative ? -1n : 1n) * BigInt(digits);
  if (BigInt.asIntN(bits, value) === value) return bits === 64 ? value : Number(value);
  if (bits === 64) throw new CompileError(`Invalid long constant [${text}].`, at);
  throw new CompileError(
    `Invalid int constant [${text}]. If you want a long constant then change it to [${text}L].`,
    at,
  );
}

function parseRegex({ text, at }: Token): Value {
  const end = text.lastIndexOf("/");
  try {
    return compileRegex(text.slice(1, end), text.slice(end + 1));
  } catch (error) {
    throw new CompileError(`invalid regular expression: ${(error as Error).message}`, at);
  }
}
