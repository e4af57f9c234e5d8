import type { TokenPredicate } from "../analysis/filters/scripted.js";
import type { Json } from "../base/json.js";
import { compileScript, type ScriptContext } from "./compile-script.js";
import { parseScript } from "./script.js";
import { JavaMap } from "./values.js";

const CONTEXT: ScriptContext = { name: "analysis", variables: ["token"], returns: "boolean" };

export function tokenPredicate(script: Json): TokenPredicate {
  const compiled = compileScript(parseScript(script, new Map()), CONTEXT);
  return ({ term, position, positionLength = 1, start, end, type, keyword = false }, positionIncrement) => {
    const token = {
      term,
      position,
      positionIncrement,
      positionLength,
      startOffset: start,
      endOffset: end,
      type,
      keyword,
    };
    return compiled.run([new JavaMap(Object.entries(token))]) === true;
  };
}
