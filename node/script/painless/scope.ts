import type { Value } from "../values.js";
import { CompileError } from "./lexer.js";
import type { Parameter } from "./syntax.js";

/** The variables of one call, by slot. Slot 0 takes what is returned. */
export type Frame = Value[];
export type Evaluate = (frame: Frame) => Value;

export interface Variable {
  readonly slot: number;
  readonly type: string;
  readonly readOnly: boolean;
}

/** What all scopes of one script share. */
export interface Unit {
  /** By `name/arity`: the script's own, and its context's. */
  readonly functions: Map<string, { call: (...args: Value[]) => Value }>;
  /** The context's variables and functions that the script names. */
  readonly used: Set<string>;
}

export class Scope {
  readonly #variables = new Map<string, Variable>();

  private constructor(
    readonly unit: Unit,
    readonly frame: { size: number },
    private readonly parent: Scope | undefined,
    readonly inLoop: boolean,
    private readonly isLambda: boolean,
  ) {}

  static ofFunction(unit: Unit): Scope {
    return new Scope(unit, { size: 1 }, undefined, false, false);
  }

  block(inLoop = this.inLoop): Scope {
    return new Scope(this.unit, this.frame, this, inLoop, false);
  }

  /** A lambda runs on a copy of the frame that it was made in. */
  lambda(): Scope {
    return new Scope(this.unit, this.frame, this, false, true);
  }

  declare({ name, type, at }: Parameter, readOnly = false): Variable {
    if (this.#find(name)) throw new CompileError(`variable [${name}] is already defined`, at);
    const variable = { slot: this.frame.size++, type, readOnly };
    this.#variables.set(name, variable);
    return variable;
  }

  variable(name: string, at: number): Variable {
    const variable = this.#find(name);
    if (!variable) throw new CompileError(`cannot resolve symbol [${name}]`, at);
    this.unit.used.add(name);
    return variable;
  }

  #find(name: string): Variable | undefined {
    const variable = this.#variables.get(name);
    if (variable || !this.parent) return variable;
    const outer = this.parent.#find(name);
    return outer && this.isLambda ? { ...outer, readOnly: true } : outer;
  }
}
