/** A script as a tree. `at` is an offset in the source, and a type is its name, with `[]` for each dimension. */
import type { Value } from "../values.js";

export type Expression = { readonly at: number } & (
  | { kind: "constant"; value: Value }
  | { kind: "variable"; name: string }
  | { kind: "list"; items: Expression[]; arrayType?: string }
  | { kind: "map"; entries: [Expression, Expression][] }
  | { kind: "array"; type: string; sizes: Expression[] }
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "conditional"; test: Expression; then: Expression; otherwise: Expression }
  | { kind: "cast" | "instanceof"; type: string; operand: Expression }
  /** With an `operator` it is a compound assignment. `x++` is one that yields the old value. */
  | { kind: "assign"; target: Expression; operator?: string; value: Expression; yieldsOld?: boolean }
  | { kind: "field"; target: Expression; name: string; nullSafe: boolean }
  | { kind: "index"; target: Expression; index: Expression }
  | { kind: "method"; target: Expression; name: string; args: Expression[]; nullSafe: boolean }
  | { kind: "call"; name: string; args: Expression[] }
  /** A constructor is the static method `new`. Without `args` it is a constant. */
  | { kind: "static"; type: string; name: string; args?: Expression[] }
  | { kind: "lambda"; parameters: Parameter[]; body: Statement; size: number }
  | { kind: "reference"; owner: string; name: string }
);

export type ExpressionOf<Kind> = Expression & { kind: Kind };

export interface Parameter {
  readonly type: string;
  readonly name: string;
  readonly at: number;
}

/** A `size` counts tokens, which is what a round or a call is charged. */
export type Statement = { readonly at: number } & (
  | { kind: "block"; body: Statement[] }
  | { kind: "expression" | "throw"; value: Expression }
  | { kind: "declare"; variables: (Parameter & { value?: Expression })[] }
  | { kind: "if"; test: Expression; then: Statement; otherwise?: Statement }
  | {
      kind: "loop";
      start?: Statement;
      test?: Expression;
      step?: Expression;
      body: Statement;
      bodyFirst?: boolean;
      size: number;
    }
  | { kind: "each"; variable: Parameter; items: Expression; body: Statement; size: number }
  | { kind: "return"; value?: Expression }
  | { kind: "break" | "continue" }
  | { kind: "try"; body: Statement; handlers: { variable: Parameter; body: Statement }[] }
);

export interface FunctionSyntax extends Parameter {
  readonly parameters: Parameter[];
  readonly body: Statement;
  readonly size: number;
}

export interface ScriptSyntax {
  readonly functions: FunctionSyntax[];
  readonly body: Statement;
  /** Where statements start, ascending. An error quotes the one that it arose in. */
  readonly starts: number[];
}
