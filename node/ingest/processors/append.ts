import { JavaList } from "../../script/values.js";
import type { Options, Processor } from "../options.js";
import { valueOption } from "./set.js";

export function append(options: Options): Processor {
  const field = options.template("field");
  const allowDuplicates = options.boolean("allow_duplicates", true);
  const ignoreEmpty = options.boolean("ignore_empty_values");
  const valueFor = valueOption(options, ignoreEmpty);
  return (document) => {
    const value = valueFor(document);
    const all = value instanceof JavaList ? value.items : [value];
    const values = ignoreEmpty ? all.filter((item) => item !== null && item !== "") : all;
    if (values.length > 0 || !ignoreEmpty) document.append(field(document), values, allowDuplicates);
  };
}
