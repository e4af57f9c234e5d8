import { JavaList, JavaMap, toText, type Value } from "../../script/values.js";
import { withField } from "../fields.js";
import { wrongType, type IngestDocument } from "../ingest-document.js";
import type { Options, Processor, Surroundings } from "../options.js";

/** Shows `entries` under `_ingest` while the processor runs, and returns what it left there. */
function visit(document: IngestDocument, process: Processor, entries: [string, Value][]): Value[] {
  const { ingest } = document;
  const outer = entries.map(([key, value]) => [key, ingest.has(key), ingest.set(key, value)] as const);
  try {
    if (!document.halt) process(document);
    return entries.map(([key]) => ingest.get(key));
  } finally {
    for (const [key, wasThere, value] of outer) {
      if (wasThere) ingest.set(key, value);
      else ingest.delete(key);
    }
  }
}

export function foreach(options: Options, { nested }: Surroundings): Processor {
  options.required("field");
  const definition = options.map("processor") ?? options.missing("processor");
  if (definition.size !== 1) throw options.fail("processor", "Must specify exactly one processor type");
  const process = nested(definition);
  return withField(options, "cannot loop over its elements.", (value, document, field) => {
    if (value instanceof JavaList) {
      const items = [...value.items].map((item) => visit(document, process, [["_value", item]])[0]);
      return document.set(field, new JavaList(items));
    }
    if (!(value instanceof JavaMap)) throw wrongType(field, value, "util.List");
    const result = new JavaMap();
    for (const [key, item] of value.entries()) {
      const [newKey, newItem] = visit(document, process, [
        ["_key", key],
        ["_value", item],
      ]);
      if (newKey !== null && newKey !== "") result.set(toText(newKey), newItem);
    }
    document.set(field, result);
  });
}
