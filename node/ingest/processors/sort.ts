import { compare } from "../../script/casts.js";
import { meter } from "../../script/meter.js";
import { JavaList } from "../../script/values.js";
import { targetOf, withList } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function sort(options: Options): Processor {
  const target = targetOf(options);
  const direction = options.choice("order", ["asc", "desc"]) === "desc" ? -1 : 1;
  return withList(options, "cannot sort.", ({ items }, document) => {
    meter.spend(items.length * Math.log2(items.length + 1));
    document.set(target, new JavaList(items.toSorted((a, b) => direction * compare(a, b))));
  });
}
