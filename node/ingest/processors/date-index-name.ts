import { illegalArgument } from "../../base/errors.js";
import { dateFormat } from "../../mapping/dates/date-format.js";
import { toText } from "../../script/values.js";
import { dateReader } from "../dates.js";
import type { Options, Processor } from "../options.js";

export function dateIndexName(options: Options): Processor {
  const field = options.required("field");
  const prefix = options.template("index_name_prefix", "");
  const rounding = options.template("date_rounding");
  const nameFormat = options.template("index_name_format", "yyyy-MM-dd");
  const read = dateReader(options, options.strings("date_formats") ?? ["yyyy-MM-dd'T'HH:mm:ss.SSSXX", "ISO8601"]);
  return (document) => {
    const { instant, zone } = read(toText(document.get(field)), document);
    const [format, unit] = [nameFormat(document), rounding(document)];
    if (!/^[yMwdhHms]$/.test(unit)) throw illegalArgument(`[date_rounding] must be one of [y, M, w, d, h, m, s]`);
    const printed = dateFormat(format).print(instant, zone);
    document.set("_index", `<${prefix(document)}{${printed}||/${unit}{${format}|${zone.id}}}>`);
  };
}
