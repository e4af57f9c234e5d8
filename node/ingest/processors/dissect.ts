import { made } from "../../script/meter.js";
import { Dissector } from "../dissect.js";
import { withText } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function dissect(options: Options): Processor {
  const dissector = new Dissector(options.required("pattern"), options.string("append_separator") ?? "");
  return withText(options, "cannot process it.", (text, document) => {
    for (const [field, value] of dissector.dissect(text)) document.set(field, made(value));
  });
}
