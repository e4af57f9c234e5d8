import { illegalArgument } from "../../base/errors.js";
import type { Numeric } from "../field-type.js";

export interface DecimalFormat {
  readonly print: (value: Numeric) => string;
  /** Takes the decorations off a printed number. */
  readonly strip: (text: string) => string;
}

const PATTERN = /^([^#0,.;]*)([#,]*(?:0[0,]*)?)(?:\.(0*)(#*))?([^#0,.;]*)$/;
const MAX_PATTERN_LENGTH = 200;
const MAX_INTL_DIGITS = 20;

/** A pattern of Java's DecimalFormat, such as `$#,##0.00` or `0.#%`, without an exponent or a negative form. */
export function decimalFormat(pattern: string): DecimalFormat {
  const match = pattern.length <= MAX_PATTERN_LENGTH ? PATTERN.exec(pattern) : null;
  if (!match) throw illegalArgument(`Number format [${pattern}] is not supported`);
  const [, before, whole, required = "", optional = "", after] = match;
  const [prefix, suffix] = [before, after].map((affix) => affix.replaceAll("'", ""));
  const percent = (before + after).replace(/'[^']*'/g, "").includes("%");
  const minWholeDigits = whole.replace(/[#,]/g, "").length;
  const groupSize = whole.includes(",") ? whole.length - whole.lastIndexOf(",") - 1 : 0;
  const group = groupSize > 0 ? new RegExp(`\\B(?=(\\d{${groupSize}})+$)`, "g") : undefined;
  const rounding = new Intl.NumberFormat("en-US", {
    useGrouping: false,
    minimumFractionDigits: Math.min(required.length, MAX_INTL_DIGITS),
    maximumFractionDigits: Math.min(required.length + optional.length, MAX_INTL_DIGITS),
    roundingMode: "halfEven",
  });
  return {
    print(value) {
      const size = value < 0 ? -value : value;
      const [digits, fraction] = rounding.format(percent ? Number(size) * 100 : size).split(".");
      const padded = digits === "0" && minWholeDigits === 0 && required ? "" : digits.padStart(minWholeDigits, "0");
      const number = (group ? padded.replace(group, ",") : padded) + (fraction ? `.${fraction}` : "");
      return (value < 0 ? "-" : "") + prefix + number + suffix;
    },
    strip(text) {
      const number = text.replace(prefix, "").replace(suffix, "").replaceAll(",", "");
      return percent ? `${number}e-2` : number;
    },
  };
}
