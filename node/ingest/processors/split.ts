import { JavaList } from "../../script/values.js";
import { targetOf, withText } from "../fields.js";
import { meteredPattern } from "../limits.js";
import type { Options, Processor } from "../options.js";
import { withoutTrailingEmpty } from "../../base/regex/pattern.js";

export function split(options: Options): Processor {
  const target = targetOf(options);
  const separator = meteredPattern(options.required("separator"));
  const keepsTrailing = options.boolean("preserve_trailing");
  return withText(options, "cannot split.", (text, document) => {
    const parts = separator.split(text);
    document.set(target, new JavaList(keepsTrailing ? parts : withoutTrailingEmpty(parts)));
  });
}
