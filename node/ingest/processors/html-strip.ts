import { htmlStripFilter } from "../../analysis/char-filters/html-strip.js";
import { JsonFields } from "../../base/json-fields.js";
import { changingText } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function htmlStrip(options: Options): Processor {
  const stripper = htmlStripFilter(new JsonFields({}, "html_strip"));
  return changingText(options, (text) =>
    text.includes("<") && text.includes(">") ? stripper.filter(text, Infinity).text : text,
  );
}
