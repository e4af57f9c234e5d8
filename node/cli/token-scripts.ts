import { createRequire } from "node:module";
import { provideTokenScripts } from "../analysis/filters/scripted.js";
import type * as Predicates from "../script/token-predicate.js";

/** Few analyzers have a script, so the interpreter is loaded by the first that does. */
export function enableTokenScripts(): void {
  const load = createRequire(import.meta.url);
  provideTokenScripts((script) => (load("../script/token-predicate.js") as typeof Predicates).tokenPredicate(script));
}
