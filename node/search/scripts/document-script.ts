import { checkpoint } from "../../base/checkpoint.js";
import { compileScript, type CompiledScript, type ScriptContext } from "../../script/compile-script.js";
import type { Script } from "../../script/script.js";
import { double, type Value } from "../../script/values.js";
import { currentBudget } from "../query-budget.js";
import type { ScriptDocument } from "./script-document.js";

/** A script that a search runs for one document after another, within the search's memory. */
export class DocumentScript {
  readonly needsScore: boolean;
  readonly #compiled: CompiledScript;
  readonly #needsSource: boolean;

  constructor(
    script: Script,
    context: ScriptContext,
    private readonly extraParams: readonly [string, Value][] = [],
  ) {
    this.#compiled = compileScript(script, context, (bytes) => currentBudget().expect(bytes));
    this.needsScore = this.#compiled.uses("_score");
    this.#needsSource = script.source.includes("_source");
  }

  run(doc: ScriptDocument, score = 0): Value {
    checkpoint();
    const params = this.#needsSource ? [...this.extraParams, ["_source", doc.source()] as const] : this.extraParams;
    return this.#compiled.run(this.needsScore ? [doc, double(score)] : [doc], params);
  }
}
