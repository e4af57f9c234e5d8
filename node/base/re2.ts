import { createRequire } from "node:module";
import type { RE2JS } from "re2js";

/** The engine for users' regular expressions. It loads on first use, as every thread would pay for an import. */
export function loadRe2(): typeof RE2JS {
  return (createRequire(import.meta.url)("re2js") as { RE2JS: typeof RE2JS }).RE2JS;
}
