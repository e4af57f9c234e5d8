import { CompileError } from "./lexer.js";
import { ExpressionParser } from "./parse-expression.js";
import type { Expression, FunctionSyntax, Parameter, ScriptSyntax, Statement } from "./syntax.js";
import { TokenReader } from "./token-reader.js";

export function parsePainless(source: string): ScriptSyntax {
  return new StatementParser(new TokenReader(source)).script();
}

class StatementParser {
  readonly #expressions: ExpressionParser;
  readonly #starts: number[] = [];

  constructor(private readonly tokens: TokenReader) {
    this.#expressions = new ExpressionParser(tokens, () => this.#block());
  }

  script(): ScriptSyntax {
    const { tokens } = this;
    const functions: FunctionSyntax[] = [];
    for (let type; (type = tokens.typeBefore(() => tokens.seesName() && tokens.sees("(", 1)));) {
      const head = this.#named(type);
      const start = tokens.position++;
      const parameters = tokens.list(")", () => this.#named(tokens.requiredType()));
      functions.push({ ...head, parameters, body: this.#block(), size: tokens.position - start });
    }
    const body: Statement[] = [];
    do body.push(this.#statement());
    while (tokens.peek().kind !== "end");
    return { functions, body: { kind: "block", at: 0, body }, starts: this.#starts };
  }

  #named(type: string): Parameter {
    return { type, at: this.tokens.peek().at, name: this.tokens.name() };
  }

  #block(): Statement {
    const { at } = this.tokens.peek();
    const body: Statement[] = [];
    this.tokens.expect("{");
    while (!this.tokens.accept("}")) body.push(this.#statement());
    return { kind: "block", at, body };
  }

  /** What an `if` or a loop controls, which is a scope even without braces. */
  #body(): Statement {
    if (this.tokens.sees("{")) return this.#block();
    const { at } = this.tokens.peek();
    return { kind: "block", at, body: this.tokens.accept(";") ? [] : [this.#statement()] };
  }

  #condition(): Expression {
    this.tokens.expect("(");
    const test = this.#expressions.expression();
    this.tokens.expect(")");
    return test;
  }

  #statement(): Statement {
    const { tokens } = this;
    const { at } = tokens.peek();
    const start = tokens.position;
    this.#starts.push(at);
    return tokens.nested((): Statement => {
      if (tokens.accept("if")) {
        const [test, then] = [this.#condition(), this.#body()];
        return { kind: "if", at, test, then, otherwise: tokens.accept("else") ? this.#body() : undefined };
      }
      if (tokens.accept("while")) {
        return { kind: "loop", at, test: this.#condition(), body: this.#body(), size: tokens.position - start };
      }
      if (tokens.accept("for")) return this.#for(at);
      if (tokens.accept("try")) return this.#try(at);
      const statement = this.#simple(at);
      if (!tokens.accept(";") && !tokens.sees("}") && tokens.peek().kind !== "end")
        throw tokens.unexpected("{<EOF>, ';'}");
      return statement;
    });
  }

  /** One that ends in a semicolon. */
  #simple(at: number): Statement {
    const { tokens } = this;
    const start = tokens.position;
    if (tokens.accept("do")) {
      const body = this.#block();
      tokens.expect("while");
      return { kind: "loop", at, body, test: this.#condition(), bodyFirst: true, size: tokens.position - start };
    }
    if (tokens.accept("break")) return { kind: "break", at };
    if (tokens.accept("continue")) return { kind: "continue", at };
    if (tokens.accept("throw")) return { kind: "throw", at, value: this.#expressions.expression() };
    if (!tokens.accept("return")) return this.#declarationOrExpression(at);
    const isBare = tokens.sees(";") || tokens.sees("}") || tokens.peek().kind === "end";
    return { kind: "return", at, value: isBare ? undefined : this.#expressions.expression() };
  }

  #declarationOrExpression(at: number): Statement {
    const { tokens } = this;
    const type = tokens.typeBefore(() => tokens.seesName());
    if (type === undefined) {
      if (tokens.seesName() && tokens.seesName(1)) {
        throw new CompileError(`invalid declaration: cannot resolve type [${tokens.peek().text}]`, at);
      }
      return { kind: "expression", at, value: this.#expressions.expression() };
    }
    const variables = [];
    do variables.push({ ...this.#named(type), value: tokens.accept("=") ? this.#expressions.expression() : undefined });
    while (tokens.accept(","));
    return { kind: "declare", at, variables };
  }

  #for(at: number): Statement {
    const { tokens } = this;
    const first = tokens.position;
    tokens.expect("(");
    const isEach = (): boolean => tokens.sees(":", 1) || tokens.sees("in", 1);
    const type = isEach() ? "def" : tokens.typeBefore(isEach);
    const until = (end: string): Expression | undefined => {
      const expression = tokens.sees(end) ? undefined : this.#expressions.expression();
      tokens.expect(end);
      return expression;
    };
    if (type !== undefined) {
      const variable = this.#named(type);
      tokens.next();
      const items = this.#expressions.expression();
      tokens.expect(")");
      return { kind: "each", at, variable, items, body: this.#body(), size: tokens.position - first };
    }
    const start = tokens.sees(";") ? undefined : this.#declarationOrExpression(at);
    tokens.expect(";");
    return {
      kind: "loop",
      at,
      start,
      test: until(";"),
      step: until(")"),
      body: this.#body(),
      size: tokens.position - first,
    };
  }

  #try(at: number): Statement {
    const { tokens } = this;
    const body = this.#block();
    const handlers = [];
    do {
      tokens.expect("catch");
      tokens.expect("(");
      const variable = this.#named(tokens.requiredType());
      tokens.expect(")");
      handlers.push({ variable, body: this.#block() });
    } while (tokens.sees("catch"));
    return { kind: "try", at, body, handlers };
  }
}
