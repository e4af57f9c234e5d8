import { JavaMap, toText, within } from "../../script/values.js";
import { METADATA_FIELDS } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";
import { textTemplate } from "../templates.js";

function keepOnly(map: JavaMap, prefix: string, kept: readonly string[]): void {
  for (const [key, value] of map.entries()) {
    const path = prefix + toText(key);
    if (kept.includes(path)) continue;
    if (!kept.some((each) => each.startsWith(`${path}.`))) map.delete(key);
    else if (value instanceof JavaMap) within(kept.length, () => keepOnly(value, `${path}.`, kept));
  }
}

export function remove(options: Options): Processor {
  const [fields, kept] = ["field", "keep"].map((key) => options.strings(key)?.map((text) => textTemplate(text)));
  const ignoreMissing = options.boolean("ignore_missing");
  if (fields && kept) throw options.fail("keep", "and [field] cannot both be used in the same processor");
  if (kept)
    return (document) => keepOnly(document.ctx, "", [...METADATA_FIELDS, ...kept.map((each) => each(document))]);
  if (!fields) return options.missing("field");
  return (document) => {
    for (const field of fields) {
      const path = field(document);
      if (!ignoreMissing || document.find(path) !== undefined) document.remove(path);
    }
  };
}
