import { Entry } from "../parsed-document.js";
import { keywordMapper, refuseFormat } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { ADDRESS_BYTES, formatAddress, parseAddress, parseBlock, readIpv4 } from "./ip-address.js";
import { COLUMN_PARAMETERS, DIMENSION_PARAMETERS, IGNORE_MALFORMED, word } from "./parameters.js";

export const ip: FieldKind = {
  parameters: { ...COLUMN_PARAMETERS, ...DIMENSION_PARAMETERS, ignore_malformed: IGNORE_MALFORMED, null_value: word() },
  build: (context) =>
    keywordMapper(
      context,
      {
        family: "ip",
        convert: ({ text }) => parseAddress(text),
        term: (value) => parseAddress(String(value)),
        termRange: (value) => (String(value).includes("/") ? parseBlock(String(value)) : undefined),
        valueFormat(options) {
          refuseFormat(context, options);
          return { parse: (value) => parseAddress(String(value)), format: formatAddress };
        },
      },
      (type) => ({
        plain: { strings: "ip" },
        indexAscii(start, end, into) {
          const { source, extra, extraLength: at } = into;
          if (at + ADDRESS_BYTES > extra.length || !readIpv4(source, start, end, extra, at)) return false;
          into.extraLength += ADDRESS_BYTES;
          into.push(Entry.KEYWORD, type, source.length + at, source.length + at + ADDRESS_BYTES, 0);
          return true;
        },
      }),
    ),
};
