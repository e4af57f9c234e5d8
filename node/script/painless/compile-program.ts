import { as, asBoolean, itemsOf } from "../casts.js";
import { isInstance } from "../library/classes.js";
import { JavaException } from "../library/objects.js";
import { allocateItems, meter, Thrown } from "../meter.js";
import { Lambda, type Value } from "../values.js";
import { ExpressionCompiler } from "./compile-expression.js";
import { conversionTo, defaultOf } from "./conversions.js";
import { CompileError } from "./lexer.js";
import { parsePainless } from "./parse-script.js";
import { Scope, type Evaluate, type Frame, type Unit } from "./scope.js";
import type { Expression, Parameter, Statement } from "./syntax.js";

export interface Program {
  readonly used: ReadonlySet<string>;
  readonly statementStarts: readonly number[];
  run(params: Value, variables: readonly Value[]): Value;
}

/** How a statement ended. */
type Ending = "break" | "continue" | "return" | undefined;
type Execute = (frame: Frame) => Ending;
type StatementOf<Kind> = Statement & { kind: Kind };

export function compileProgram(
  source: string,
  variables: readonly string[],
  functions: Readonly<Record<string, (...args: Value[]) => Value>>,
): Program {
  const syntax = parsePainless(source);
  const unit: Unit = { functions: new Map(), used: new Set() };
  for (const [key, call] of Object.entries(functions)) unit.functions.set(key, { call });
  // All are declared before any is compiled, so that they can call each other.
  const declared = new Map<string, { call: Lambda["call"] }>();
  for (const { name, parameters, at } of syntax.functions) {
    const key = `${name}/${parameters.length}`;
    if (declared.has(key))
      throw new CompileError(`invalid function definition: found duplicate function [${key}].`, at);
    declared.set(key, { call: () => null });
    unit.functions.set(key, declared.get(key)!);
  }
  for (const { name, type, parameters, body, size } of syntax.functions) {
    const scope = Scope.ofFunction(unit);
    const invoke = compileCallable(parameters, body, size, scope);
    const convert = conversionTo(type);
    declared.get(`${name}/${parameters.length}`)!.call = (...args) => convert(invoke(newFrame(scope), args));
  }
  const scope = Scope.ofFunction(unit);
  for (const name of ["params", ...variables]) scope.declare({ name, type: "def", at: 0 }, true);
  const execute = compileStatement(syntax.body, scope, true);
  return {
    used: unit.used,
    statementStarts: syntax.starts,
    run(params, values) {
      const frame = newFrame(scope);
      frame[1] = params;
      for (let i = 0; i < variables.length; i++) frame[i + 2] = values[i] ?? null;
      return execute(frame) === "return" ? frame[0] : null;
    },
  };
}

function newFrame(scope: Scope): Frame {
  const frame: Frame = [];
  for (let slot = 0; slot < scope.frame.size; slot++) frame.push(null);
  return frame;
}

function compileCallable(
  parameters: Parameter[],
  body: Statement,
  size: number,
  scope: Scope,
): (frame: Frame, args: Value[]) => Value {
  const slots = parameters.map((parameter) => scope.declare(parameter).slot);
  const conversions = parameters.map(({ type }) => conversionTo(type));
  const execute = compileStatement(body, scope, true);
  return (frame, args) => {
    if (args.length !== slots.length) {
      throw new Thrown(
        "IllegalArgumentException",
        `Incorrect number of parameters: expected [${args.length}] but found [${slots.length}]`,
      );
    }
    meter.enter(size + frame.length);
    try {
      slots.forEach((slot, i) => (frame[slot] = conversions[i](args[i])));
      return execute(frame) === "return" ? frame[0] : null;
    } finally {
      meter.leave();
    }
  };
}

function compileExpression(expression: Expression, scope: Scope): Evaluate {
  return new ExpressionCompiler(scope, ({ parameters, body, size }) => {
    const invoke = compileCallable(parameters, body, size, scope.lambda());
    return (frame) => {
      allocateItems(frame.length);
      const captured = frame.slice();
      return new Lambda((...args) => invoke(captured.slice(), args), parameters.length);
    };
  }).compile(expression);
}

/** An expression that `isLast` in its script or lambda is returned. */
function compileStatement(node: Statement, scope: Scope, isLast = false): Execute {
  switch (node.kind) {
    case "block": {
      const inner = scope.block();
      const body = node.body.map((each, i) => compileStatement(each, inner, isLast && i === node.body.length - 1));
      if (body.length === 1) return body[0];
      return (frame) => {
        for (const execute of body) {
          const ending = execute(frame);
          if (ending) return ending;
        }
        return undefined;
      };
    }
    case "expression":
    case "return": {
      const value = node.value ? compileExpression(node.value, scope) : () => null;
      if (node.kind === "expression" && !isLast) return (frame) => void value(frame);
      return (frame) => ((frame[0] = value(frame)), "return");
    }
    case "declare":
      return compileDeclaration(node, scope);
    case "if": {
      const test = compileTest(node.test, scope);
      const then = compileStatement(node.then, scope, isLast);
      const otherwise = node.otherwise && compileStatement(node.otherwise, scope, isLast);
      return (frame) => (test(frame) ? then(frame) : otherwise?.(frame));
    }
    case "loop":
      return compileLoop(node, scope.block(true));
    case "each":
      return compileEach(node, scope.block(true));
    case "break":
    case "continue":
      if (!scope.inLoop) throw new CompileError(`Invalid ${node.kind} statement outside of a loop.`, node.at);
      return () => node.kind;
    case "throw": {
      const value = compileExpression(node.value, scope);
      return (frame) => {
        const { type, reason } = as(JavaException, value(frame)).thrown;
        throw new Thrown(type, reason);
      };
    }
    case "try":
      return compileTry(node, scope, isLast);
  }
}

function compileTest(expression: Expression, scope: Scope): (frame: Frame) => boolean {
  const evaluate = compileExpression(expression, scope);
  return (frame) => {
    const value = evaluate(frame);
    meter.at = expression.at;
    return asBoolean(value);
  };
}

function compileDeclaration(node: StatementOf<"declare">, scope: Scope): Execute {
  const variables = node.variables.map((variable) => {
    const initial = defaultOf(variable.type);
    const value = variable.value ? compileExpression(variable.value, scope) : () => initial;
    return { value, convert: conversionTo(variable.type), slot: scope.declare(variable).slot, at: variable.at };
  });
  return (frame) => {
    for (const { value, convert, slot, at } of variables) {
      const result = value(frame);
      meter.at = at;
      frame[slot] = convert(result);
    }
    return undefined;
  };
}

function compileLoop(node: StatementOf<"loop">, scope: Scope): Execute {
  const start = node.start && compileStatement(node.start, scope);
  const test = node.test ? compileTest(node.test, scope) : () => true;
  const isEmpty = node.body.kind === "block" && node.body.body.length === 0;
  if (node.test?.kind === "constant" && node.test.value === true && isEmpty) {
    throw new CompileError("no paths escape from while loop", node.at);
  }
  const step = node.step && compileExpression(node.step, scope);
  const body = compileStatement(node.body, scope);
  const { at, size, bodyFirst } = node;
  return (frame) => {
    start?.(frame);
    for (let goesOn = bodyFirst ?? test(frame); goesOn; goesOn = test(frame)) {
      meter.at = at;
      meter.round(size);
      const ending = body(frame);
      if (ending === "break") break;
      if (ending === "return") return ending;
      step?.(frame);
    }
    return undefined;
  };
}

function compileEach({ variable, at, size, ...node }: StatementOf<"each">, scope: Scope): Execute {
  const items = compileExpression(node.items, scope);
  const { slot } = scope.declare(variable);
  const convert = conversionTo(variable.type, true);
  const body = compileStatement(node.body, scope);
  return (frame) => {
    const collection = items(frame);
    meter.at = at;
    for (const item of itemsOf(collection)) {
      meter.round(size);
      frame[slot] = convert(item);
      const ending = body(frame);
      if (ending === "break") break;
      if (ending === "return") return ending;
    }
    return undefined;
  };
}

/** Throwing takes about this many steps' time. */
const THROW_STEPS = 500;

function compileTry(node: StatementOf<"try">, scope: Scope, isLast: boolean): Execute {
  const body = compileStatement(node.body, scope, isLast);
  const handlers = node.handlers.map(({ variable, body }) => {
    const inner = scope.block();
    return { ...inner.declare(variable), execute: compileStatement(body, inner, isLast) };
  });
  return (frame) => {
    try {
      return body(frame);
    } catch (error) {
      if (!(error instanceof Thrown)) throw error;
      const exception = new JavaException(error);
      const handler = handlers.find(({ type }) => isInstance(exception, type));
      if (!handler) throw error;
      meter.spend(THROW_STEPS);
      frame[handler.slot] = exception;
      return handler.execute(frame);
    }
  };
}
