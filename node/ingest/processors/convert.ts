import { isIP } from "node:net";
import { illegalArgument, quoted } from "../../base/errors.js";
import { made, scanned } from "../../script/meter.js";
import { double, float, JavaList, toText, type Value } from "../../script/values.js";
import { targetOf, withField } from "../fields.js";
import type { Options, Processor } from "../options.js";

function whole(text: string, bits: number): bigint | undefined {
  const [, sign, digits] = /^([+-]?)(\d{1,40}|0x[\da-fA-F]{1,40})$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = sign === "-" ? -BigInt(digits) : BigInt(digits);
  return BigInt.asIntN(bits, value) === value ? value : undefined;
}

function real(text: string): number | undefined {
  const digits = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?=[fFdD]?$)|^[+-]?Infinity$|^NaN$/.exec(text.trim());
  return digits ? Number(digits[0]) : undefined;
}

const then = <From>(value: From | undefined, make: (value: From) => Value): Value | undefined =>
  value === undefined ? undefined : make(value);

/** Each gives nothing for a text that is not of its type. */
const READERS = {
  integer: (text) => then(whole(text, 32), Number),
  long: (text) => whole(text, 64),
  float: (text) => then(real(text), float),
  double: (text) => then(real(text), double),
  boolean: (text) => (/^(true|false)$/i.test(text) ? text.length === 4 : undefined),
  ip: (text) => (isIP(text) === 0 ? undefined : text),
  string: made,
} satisfies Record<string, (text: string) => Value | undefined>;

export type ValueType = keyof typeof READERS;

export function convertText(text: string, type: ValueType): Value {
  const value = READERS[type](scanned(text));
  if (value !== undefined) return value;
  if (type === "boolean") throw illegalArgument(`[${quoted(text)}] is not a boolean value, cannot convert to boolean`);
  if (type === "ip") throw illegalArgument(`'${quoted(text)}' is not an IP string literal.`);
  throw illegalArgument(`unable to convert [${quoted(text)}] to ${type}`);
}

/** A decimal becomes a double, which loses no digit that a float would keep. */
function guess(value: Value): Value {
  if (typeof value !== "string") return value;
  return (
    READERS.boolean(scanned(value)) ?? READERS.integer(value) ?? READERS.long(value) ?? READERS.double(value) ?? value
  );
}

export function convert(options: Options): Processor {
  const target = targetOf(options);
  const type = options.required("type").toLowerCase();
  if (type !== "auto" && !Object.hasOwn(READERS, type)) {
    throw options.fail("type", `type [${type}] not supported, cannot convert field.`);
  }
  const change = type === "auto" ? guess : (value: Value): Value => convertText(toText(value), type as ValueType);
  return withField(options, `cannot be converted to type [${type}]`, (value, document) =>
    document.set(target, value instanceof JavaList ? new JavaList(value.items.map(change)) : change(value)),
  );
}
