import { asBoolean, asInt, illegal } from "../casts.js";
import { findConstant, findStatic, hasMember, isInstance, isTypeName } from "../library/classes.js";
import { allocateItems, meter, Thrown } from "../meter.js";
import { classNameOf, JavaList, JavaMap, Lambda, type Value } from "../values.js";
import { boxOf, conversionTo, defaultOf } from "./conversions.js";
import { CompileError } from "./lexer.js";
import { fieldReader, methodCaller, readIndex, writeField, writeIndex } from "./members.js";
import { BINARY, UNARY } from "./operators.js";
import type { Evaluate, Frame, Scope } from "./scope.js";
import type { Expression, ExpressionOf } from "./syntax.js";

/** Turns expressions into closures. Each that can fail first tells the meter where it is. */
export class ExpressionCompiler {
  constructor(
    private readonly scope: Scope,
    private readonly lambda: (node: ExpressionOf<"lambda">) => Evaluate,
  ) {}

  compile(node: Expression): Evaluate {
    const { at } = node;
    switch (node.kind) {
      case "constant":
        return () => node.value;
      case "variable": {
        const { slot } = this.scope.variable(node.name, at);
        return (frame) => frame[slot];
      }
      case "list": {
        const { arrayType } = node;
        const convert = conversionTo(arrayType?.slice(0, -2) ?? "def");
        return this.#withAll(node.items, at, (items) => new JavaList(items.map(convert), arrayType));
      }
      case "map": {
        const entries = node.entries.map((entry) => entry.map((part) => this.compile(part)));
        return (frame) => new JavaMap(entries.map(([key, value]) => [key(frame), value(frame)]));
      }
      case "array":
        return this.#withAll(node.sizes, at, (sizes) => newArray(node.type, sizes.map(asInt)));
      case "unary":
        return this.#with(node.operand, at, UNARY[node.operator]);
      case "cast":
        return this.#with(node.operand, at, conversionTo(node.type, true));
      case "instanceof": {
        const type = boxOf(node.type);
        return this.#with(node.operand, at, (value) => value !== null && isInstance(value, type));
      }
      case "binary":
        return this.#binary(node);
      case "conditional": {
        const [test, then, otherwise] = [node.test, node.then, node.otherwise].map((part) => this.compile(part));
        return (frame) => (asBoolean(test(frame)) ? then(frame) : otherwise(frame));
      }
      case "assign":
        return this.#assignment(node);
      case "field": {
        const read = fieldReader(node.name);
        return this.#with(node.target, at, node.nullSafe ? (target) => (target === null ? null : read(target)) : read);
      }
      case "index":
        return this.#withBoth(node.target, node.index, at, readIndex);
      case "method":
        return this.#method(node);
      case "call": {
        const callee = this.#function(node.name, node.args.length);
        if (!callee) throw new CompileError(`Unknown call [${node.name}] with [${node.args.length}] arguments.`, at);
        return this.#withAll(node.args, at, (args) => callee.call(...args));
      }
      case "static":
        return this.#static(node);
      case "lambda":
        return this.lambda(node);
      case "reference":
        return this.#reference(node);
    }
  }

  #with(operand: Expression, at: number, apply: (value: Value) => Value): Evaluate {
    const evaluate = this.compile(operand);
    return (frame) => {
      const value = evaluate(frame);
      meter.at = at;
      return apply(value);
    };
  }

  #withBoth(first: Expression, second: Expression, at: number, apply: (a: Value, b: Value) => Value): Evaluate {
    const [left, right] = [this.compile(first), this.compile(second)];
    return (frame) => {
      const a = left(frame);
      const b = right(frame);
      meter.at = at;
      return apply(a, b);
    };
  }

  #withAll(operands: Expression[], at: number, apply: (values: Value[]) => Value): Evaluate {
    const all = operands.map((operand) => this.compile(operand));
    return (frame) => {
      const values = all.map((evaluate) => evaluate(frame));
      meter.at = at;
      return apply(values);
    };
  }

  #binary({ operator, at, ...node }: ExpressionOf<"binary">): Evaluate {
    if (operator in BINARY) return this.#withBoth(node.left, node.right, at, BINARY[operator]);
    const [left, right] = [this.compile(node.left), this.compile(node.right)];
    if (operator === "?:") return (frame) => left(frame) ?? right(frame);
    if (operator === "&&") return (frame) => asBoolean(left(frame)) && asBoolean(right(frame));
    return (frame) => asBoolean(left(frame)) || asBoolean(right(frame));
  }

  #method({ name, nullSafe, at, ...node }: ExpressionOf<"method">): Evaluate {
    const qualified =
      node.target.kind === "variable" && this.#function(`${node.target.name}.${name}`, node.args.length);
    if (qualified) return this.#withAll(node.args, at, (args) => qualified.call(...args));
    const receiver = this.compile(node.target);
    const args = node.args.map((arg) => this.compile(arg));
    const call = methodCaller(name, args.length);
    return (frame) => {
      const target = receiver(frame);
      if (nullSafe && target === null) return null;
      const values = args.map((arg) => arg(frame));
      meter.at = at;
      return call(target, values);
    };
  }

  #function(name: string, arity: number): { call: (...args: Value[]) => Value } | undefined {
    this.scope.unit.used.add(name);
    return this.scope.unit.functions.get(`${name}/${arity}`);
  }

  #static({ type, name, args, at }: ExpressionOf<"static">): Evaluate {
    if (!args) {
      const value = findConstant(type, name);
      if (value === undefined) throw new CompileError(`unknown field [${name}] for type [${type}]`, at);
      return () => value;
    }
    const method = findStatic(type, name, args.length);
    const what = name === "new" ? `constructor [${type}, <init>` : `static method [${type}, ${name}`;
    if (!method) throw new CompileError(`${what}/${args.length}] not found`, at);
    return this.#withAll(args, at, (values) => method(...values) ?? null);
  }

  /** Which overload is meant shows only when it is called. */
  #reference({ owner, name, at }: ExpressionOf<"reference">): Evaluate {
    const metered = (call: (args: Value[]) => Value): Lambda =>
      new Lambda((...args) => (meter.spend(20), call(args)), name.startsWith("compare") ? 2 : 1);
    const onFirst = ([target = null, ...args]: Value[]): Value => methodCaller(name, args.length)(target, args);
    if (owner === "this") {
      const lambda = metered((args) => {
        const callee = this.#function(name, args.length);
        if (!callee) throw illegal(`function [${name}/${args.length}] not found`);
        return callee.call(...args);
      });
      return () => lambda;
    }
    if (!isTypeName(owner)) {
      const { slot } = this.scope.variable(owner, at);
      return ({ [slot]: target }) => metered((args) => onFirst([target, ...args]));
    }
    if (!hasMember(owner, name)) throw new CompileError(`function reference [${owner}::${name}] not found`, at);
    const lambda = metered((args) => {
      const method = findStatic(owner, name, args.length);
      return method ? (method(...args) ?? null) : onFirst(args);
    });
    return () => lambda;
  }

  #assignment({ target, operator, yieldsOld, at, ...node }: ExpressionOf<"assign">): Evaluate {
    const operand = this.compile(node.value);
    const combine = operator === undefined ? undefined : BINARY[operator];
    const next = (frame: Frame, old: Value): Value => {
      const value = operand(frame);
      meter.at = at;
      return combine ? combine(old, value) : value;
    };
    if (target.kind === "variable") {
      const { slot, type, readOnly } = this.scope.variable(target.name, target.at);
      if (readOnly) throw new CompileError(`Variable [${target.name}] is read-only.`, target.at);
      const convert = conversionTo(type, combine !== undefined);
      return (frame) => {
        const old = frame[slot];
        frame[slot] = convert(keepType(old, next(frame, old), combine));
        return yieldsOld ? old : frame[slot];
      };
    }
    if (target.kind !== "index" && (target.kind !== "field" || target.nullSafe)) {
      throw new CompileError("invalid assignment: cannot assign a value to this expression", at);
    }
    const owner = this.compile(target.target);
    const index = target.kind === "index" ? this.compile(target.index) : () => null;
    const read = target.kind === "index" ? readIndex : fieldReader(target.name);
    return (frame) => {
      const object = owner(frame);
      const key = index(frame);
      meter.at = target.at;
      const old = combine ? read(object, key) : null;
      const value = keepType(old, next(frame, old), combine);
      meter.at = target.at;
      if (target.kind === "index") writeIndex(object, key, value, combine !== undefined);
      else writeField(object, target.name, value);
      return yieldsOld ? old : value;
    };
  }
}

const NARROW = new Map(["Integer", "Long", "Float", "Character"].map((type) => [type, conversionTo(type, true)]));

/** A compound assignment casts back to the type that was there, also in a `def`: an `int` plus 0.5 stays an `int`. */
function keepType(old: Value, value: Value, combine: unknown): Value {
  if (!combine || old === null || typeof value === "string" || (typeof old === "number" && typeof value === "number"))
    return value;
  return NARROW.get(classNameOf(old))?.(value) ?? value;
}

function newArray(type: string, [size, ...inner]: number[]): JavaList {
  if (size < 0) throw new Thrown("NegativeArraySizeException", String(size));
  allocateItems(size);
  const initial = defaultOf(type);
  const items = Array.from({ length: size }, () => (inner.length > 0 ? newArray(type, inner) : initial));
  return new JavaList(items, type + "[]".repeat(inner.length + 1));
}
