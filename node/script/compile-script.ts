import { LRUCache } from "lru-cache";
import { illegalArgument } from "../base/errors.js";
import { compilingTogether } from "../base/regex/costs.js";
import { MIB } from "../base/units.js";
import { readValue } from "./json-values.js";
import { MAX_ALLOCATED_BYTES, Meter, useMeter } from "./meter.js";
import { compileProgram, type Program } from "./painless/compile-program.js";
import { conversionTo, type Conversion } from "./painless/conversions.js";
import { CompileError } from "./painless/lexer.js";
import { compileFailure, runtimeFailure } from "./script-errors.js";
import { checkScriptSize, type Script } from "./script.js";
import type { JavaMap, Value } from "./values.js";

/** Where a script runs. Contexts with one name must have the same functions. */
export interface ScriptContext {
  readonly name: string;
  /** Beside `params`. */
  readonly variables: readonly string[];
  /** By `name/arity` or `Class.name/arity`. */
  readonly functions?: Readonly<Record<string, (...args: Value[]) => Value>>;
  /** The type that the result is converted to. */
  readonly returns?: string;
  /** Each run gets its own copy of `params`, for scripts that may put parts of them into a document. */
  readonly ownParams?: boolean;
}

/** Closures take about this much for each character of source. */
const BYTES_PER_CHARACTER = 100;
const programs = new LRUCache<string, Program>({ max: 1000, maxSize: 24 * MIB });

/** `claim` is told how much a run has allocated, once that is much, and may refuse by throwing. */
export function compileScript(script: Script, context: ScriptContext, claim?: (bytes: number) => void): CompiledScript {
  if (script.lang !== "painless") throw illegalArgument(`script_lang not supported [${script.lang}]`);
  const key = `${context.name} ${context.variables.join()} ${script.source}`;
  let program = programs.get(key);
  if (!program) {
    const { result, bytes } = compilingTogether(() => compile(script, context));
    programs.set(key, (program = result), { size: BYTES_PER_CHARACTER * key.length + bytes });
  }
  return new CompiledScript(script, context, program, claim);
}

function compile(script: Script, { variables, functions = {} }: ScriptContext): Program {
  checkScriptSize(script.source);
  try {
    return compileProgram(script.source, variables, functions);
  } catch (error) {
    if (error instanceof RangeError)
      throw compileFailure(script, new CompileError("the script is nested too deeply.", 0));
    throw error instanceof CompileError ? compileFailure(script, error) : error;
  }
}

export class CompiledScript {
  /** By the last run. An estimate, which counts garbage too. */
  allocatedBytes = 0;
  steps = 0;
  #params: JavaMap | undefined;
  #allocatedWithParams = 0;
  readonly #convert: Conversion;

  constructor(
    private readonly script: Script,
    private readonly context: ScriptContext,
    private readonly program: Program,
    private readonly claim?: (bytes: number) => void,
  ) {
    this.#convert = conversionTo(context.returns ?? "def");
  }

  /** Whether the script names a variable or function of its context. */
  uses(name: string): boolean {
    return this.program.used.has(name);
  }

  /** `variables` are in the context's order. */
  run(variables: readonly Value[], extraParams?: Iterable<readonly [string, Value]>): Value {
    const params = this.#currentParams();
    if (extraParams) for (const [name, value] of extraParams) params.set(name, value);
    const meter = new Meter(this.claim);
    meter.variables = variables;
    const outer = useMeter(meter);
    try {
      return this.#convert(this.program.run(params, variables));
    } catch (error) {
      throw runtimeFailure(this.script, error, meter.at, this.program.statementStarts);
    } finally {
      useMeter(outer);
      this.steps = meter.steps;
      this.allocatedBytes = meter.allocatedBytes;
      this.#allocatedWithParams += meter.allocatedBytes;
    }
  }

  /** A script can hoard memory in `params` from run to run, so they are read afresh now and then. */
  #currentParams(): JavaMap {
    if (!this.#params || this.context.ownParams || this.#allocatedWithParams > MAX_ALLOCATED_BYTES) {
      this.#params = readValue(this.script.params) as JavaMap;
      this.#allocatedWithParams = 0;
    }
    return this.#params;
  }
}
