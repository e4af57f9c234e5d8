import { changingText } from "../fields.js";
import { meteredPattern } from "../limits.js";
import type { Options, Processor } from "../options.js";

export function gsub(options: Options): Processor {
  const pattern = options.building("pattern", () => meteredPattern(options.required("pattern")));
  const replacement = pattern.replacement(options.required("replacement"), (problem) =>
    options.fail("replacement", problem),
  );
  return changingText(options, (text) => pattern.replace(text, replacement));
}
