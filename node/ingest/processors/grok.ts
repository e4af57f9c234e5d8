import { illegalArgument, quoted } from "../../base/errors.js";
import { toText } from "../../script/values.js";
import { withText } from "../fields.js";
import { Grok } from "../grok/grok.js";
import { ECS_MODES, patternLibrary } from "../grok/library.js";
import type { Options, Processor } from "../options.js";

export function grok(options: Options): Processor {
  options.required("field");
  const patterns = options.strings("patterns") ?? options.missing("patterns");
  if (patterns.length === 0) throw options.fail("patterns", "List of patterns must not be empty");
  const library = patternLibrary(options.choice("ecs_compatibility", ECS_MODES));
  const own = options.map("pattern_definitions");
  const define = (name: string): string | undefined => (own?.has(name) ? toText(own.get(name)) : library.get(name));
  const traceMatch = options.boolean("trace_match");
  const groks = options.building("patterns", () => patterns.map((pattern) => new Grok(pattern, define)));
  return withText(options, "cannot process it.", (text, document) => {
    for (const [index, each] of groks.entries()) {
      const captures = each.match(text);
      if (!captures) continue;
      for (const [field, value] of captures) document.set(field, value);
      if (traceMatch) document.ingest.set("_grok_match_index", String(index));
      return;
    }
    throw illegalArgument(`Provided Grok expressions do not match field value: [${quoted(text)}]`);
  });
}
