import { asDouble, asLong } from "../casts.js";
import { made, meter, Thrown } from "../meter.js";
import { classNameOf, Real, toText, type Value } from "../values.js";

const SPECIFIER = /%(?:(\d{1,4})\$)?([-+ 0,]{0,5})(\d{1,6})?(?:\.(\d{1,2}))?([^]?)/g;

/** `String.format`, in the root locale. */
export function formatString(format: string, args: readonly Value[]): string {
  let next = 0;
  return made(format).replace(SPECIFIER, (whole, ...groups: (string | undefined)[]) => {
    const [index, flags = "", width = "0", precision, conversion = ""] = groups;
    if (conversion === "%" || conversion === "n") return conversion === "n" ? "\n" : "%";
    const value = args[index === undefined ? next++ : Number(index) - 1] as Value | undefined;
    if (value === undefined) throw new Thrown("IllegalFormatException", `Format specifier '${whole}'`);
    meter.spend(20);
    let text = convert(conversion.toLowerCase(), value, precision === undefined ? undefined : Number(precision));
    if (conversion !== conversion.toLowerCase()) text = text.toUpperCase();
    if ("dfe".includes(conversion)) {
      if (flags.includes(",")) text = text.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
      if (!text.startsWith("-")) text = (/[+ ]/.exec(flags)?.[0] ?? "") + text;
    }
    if (!flags.includes("0"))
      return made(flags.includes("-") ? text.padEnd(Number(width)) : text.padStart(Number(width)));
    const sign = /^[-+ ]?/.exec(text)![0];
    return made(sign + text.slice(sign.length).padStart(Number(width) - sign.length, "0"));
  });
}

function convert(conversion: string, value: Value, precision: number | undefined): string {
  if (conversion === "b") return String(value !== null && value !== false);
  if (conversion === "s" || value === null) return toText(value).slice(0, precision);
  if (conversion === "c") return typeof value === "number" ? String.fromCharCode(value) : toText(value);
  if (typeof value === "number" || typeof value === "bigint") {
    const unsigned = BigInt.asUintN(typeof value === "number" ? 32 : 64, asLong(value));
    if (conversion === "d") return String(value);
    if (conversion === "x" || conversion === "o") return unsigned.toString(conversion === "x" ? 16 : 8);
  } else if (value instanceof Real) {
    if (!Number.isFinite(value.value)) return value.text();
    if (conversion === "f") return fixed(asDouble(value), precision ?? 6);
    if (conversion === "e") return value.value.toExponential(precision ?? 6).replace(/(?<=e[+-])\d$/, "0$&");
  }
  throw new Thrown("IllegalFormatException", `${conversion} != ${classNameOf(value)}`);
}

/** Java rounds the shortest decimal form half up, so 1.005 gives 1.01 where `toFixed` gives 1.00. */
function fixed(value: number, places: number): string {
  const [mantissa, exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const shift = Number(exponent) - (digits.length - 1) + places;
  const unit = 10n ** BigInt(Math.abs(shift));
  const scaled = shift >= 0 ? BigInt(digits) * unit : (BigInt(digits) + unit / 2n) / unit;
  const text = String(scaled).padStart(places + 1, "0");
  return (value < 0 ? "-" : "") + (places === 0 ? text : `${text.slice(0, -places)}.${text.slice(-places)}`);
}
