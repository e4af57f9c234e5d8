import { JavaList } from "../../script/values.js";
import { targetOf, withText } from "../fields.js";
import type { Options, Processor } from "../options.js";
import { Pattern, withoutTrailingEmpty } from "../regex/pattern.js";

export function split(options: Options): Processor {
  const target = targetOf(options);
  const separator = new Pattern(options.required("separator"));
  const keepsTrailing = options.boolean("preserve_trailing");
  return withText(options, "cannot split.", (text, document) => {
    const parts = separator.split(text);
    document.set(target, new JavaList(keepsTrailing ? parts : withoutTrailingEmpty(parts)));
  });
}
