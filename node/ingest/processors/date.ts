import { dateFormat } from "../../mapping/dates/date-format.js";
import { toText } from "../../script/values.js";
import { dateReader } from "../dates.js";
import type { Options, Processor } from "../options.js";

export function date(options: Options): Processor {
  const field = options.required("field");
  const target = options.string("target_field") ?? "@timestamp";
  const read = dateReader(options, options.strings("formats") ?? options.missing("formats"));
  const output = dateFormat(options.string("output_format") ?? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
  return (document) => {
    const { instant, zone } = read(toText(document.get(field)), document);
    document.set(target, output.print(instant, zone));
  };
}
