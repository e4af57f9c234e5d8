import { asBoolean, asDouble, asInt, asLong, cannotCast, narrowToInt, narrowToLong } from "../casts.js";
import { isInstance } from "../library/classes.js";
import { Char, double, float, Real, type Value } from "../values.js";

export type Conversion = (value: Value) => Value;

const toByte = (value: number): number => (value << 24) >> 24;
const toShort = (value: number): number => (value << 16) >> 16;

function fitting(type: string, narrow: (value: number) => number): Conversion {
  return (value) => {
    if (narrow(asInt(value)) !== asInt(value)) throw cannotCast(value, type);
    return asInt(value);
  };
}

function toChar(value: Value, code: (value: Value) => number): Char {
  if (typeof value !== "string") return new Char(code(value) & 0xffff);
  if (value.length !== 1) throw cannotCast(value, "char");
  return new Char(value.charCodeAt(0));
}

function widenToFloat(value: Value): Real {
  if (value instanceof Real && value.className === "Double") throw cannotCast(value, "float");
  return float(asDouble(value));
}

/** What an assignment does, and what a cast does. */
const PRIMITIVES = new Map<string, readonly [Conversion, Conversion]>([
  ["boolean", [asBoolean, asBoolean]],
  ["byte", [fitting("byte", toByte), (value) => toByte(narrowToInt(value))]],
  ["short", [fitting("short", toShort), (value) => toShort(narrowToInt(value))]],
  ["char", [(value) => toChar(value, asInt), (value) => toChar(value, narrowToInt)]],
  ["int", [asInt, narrowToInt]],
  ["long", [asLong, narrowToLong]],
  ["float", [widenToFloat, (value) => float(asDouble(value))]],
  ["double", [(value) => double(asDouble(value)), (value) => double(asDouble(value))]],
]);
const BOXES = new Map([
  ["Byte", "byte"],
  ["Short", "short"],
  ["Character", "char"],
  ["Integer", "int"],
  ["Long", "long"],
  ["Float", "float"],
  ["Double", "double"],
]);

export function conversionTo(type: string, explicit = false): Conversion {
  if (type === "def" || type === "Object") return (value) => value;
  if (type === "void") return () => null;
  const primitive = PRIMITIVES.get(BOXES.get(type) ?? type)?.[Number(explicit)];
  if (primitive) return BOXES.has(type) ? (value) => (value === null ? null : primitive(value)) : primitive;
  return (value) => {
    if (value === null || isInstance(value, type)) return value;
    if (explicit && type === "String" && value instanceof Char) return value.text();
    throw cannotCast(value, type);
  };
}

/** What a variable or an array starts with. */
export function defaultOf(type: string): Value {
  return type === "boolean" ? false : (PRIMITIVES.get(type)?.[1](0) ?? null);
}

/** The class that `instanceof` means by a primitive type. */
export function boxOf(type: string): string {
  return type === "boolean" ? "Boolean" : ([...BOXES].find(([, primitive]) => primitive === type)?.[0] ?? type);
}
