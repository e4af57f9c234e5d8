import { joinTexts, toText } from "../../script/values.js";
import { targetOf, withList } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function join(options: Options): Processor {
  const target = targetOf(options);
  const separator = options.required("separator");
  return withList(options, "cannot join.", ({ items }, document) =>
    document.set(target, joinTexts(items.map(toText), separator)),
  );
}
