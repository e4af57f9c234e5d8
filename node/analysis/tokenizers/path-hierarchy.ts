import type { JsonFields } from "../../base/json-fields.js";
import { characterOption, integerOption, type Tokenizer } from "../components.js";

/** `/a/b` gives `/a` and `/a/b`; in reverse, `a.b` gives `a.b` and `b`. All stand at one position. */
export function pathHierarchyTokenizer(options: JsonFields): Tokenizer {
  const delimiter = characterOption(options, "delimiter", "/");
  const replacement = characterOption(options, "replacement", delimiter);
  const skip = integerOption(options, "skip", 0, 0);
  const reverse = options.boolean("reverse") ?? false;
  options.integer("buffer_size");
  return (text) => {
    // A delimiter belongs to the part after it, or in reverse to the part before it.
    const cuts = new Set([0]);
    for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, at + 1))
      cuts.add(reverse ? at + 1 : at);
    const bounds = [...cuts.add(text.length)];
    const kept = reverse ? bounds.slice(0, Math.max(bounds.length - skip, 0)) : bounds.slice(skip);
    const replaced = text.split(delimiter).join(replacement);
    return kept.slice(1).map((bound, i) => {
      const [start, end] = reverse ? [kept[i], kept.at(-1)!] : [kept[0], bound];
      return { term: replaced.slice(start, end), position: 0, start, end, type: "word" };
    });
  };
}
