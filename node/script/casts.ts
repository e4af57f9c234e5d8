/** Values as the types that operators and methods need, converted as Java does without being asked. */
import { meter, scanned, Thrown } from "./meter.js";
import { Char, classNameOf, JavaCollection, JavaObject, Lambda, Real, type Value } from "./values.js";

export function nullPointer(reason: string): Thrown {
  return new Thrown("NullPointerException", reason);
}

export function illegal(reason: string): Thrown {
  return new Thrown("IllegalArgumentException", reason);
}

export function cannotCast(value: Value, type: string): Thrown {
  if (value === null) return nullPointer(`Cannot use null as [${type}]`);
  return new Thrown("ClassCastException", `Cannot cast from [${classNameOf(value)}] to [${type}].`);
}

export function asBoolean(value: Value): boolean {
  if (typeof value === "boolean") return value;
  throw cannotCast(value, "boolean");
}

export function asInt(value: Value): number {
  if (typeof value === "number") return value;
  if (value instanceof Char) return value.code;
  throw cannotCast(value, "int");
}

export function asLong(value: Value): bigint {
  if (typeof value === "bigint") return value;
  if (typeof value === "number" || value instanceof Char) return BigInt(asInt(value));
  throw cannotCast(value, "long");
}

export function asDouble(value: Value): number {
  if (value instanceof Real) return value.value;
  if (typeof value === "number" || typeof value === "bigint") return Number(value);
  if (value instanceof Char) return value.code;
  throw cannotCast(value, "double");
}

/** Any `CharSequence`. Its reader is charged for a pass over it. */
export function asString(value: Value): string {
  if (typeof value === "string") return scanned(value);
  if (value instanceof JavaObject && value.className === "StringBuilder") return scanned(value.text());
  throw cannotCast(value, "String");
}

export function as<T>(type: abstract new (...args: never[]) => T, value: Value): T {
  if (value instanceof type) return value;
  throw cannotCast(value, type.name.replace(/^Java/, ""));
}

export function asFunction(value: Value): Lambda["call"] {
  return as(Lambda, value).call;
}

export function asTest(value: Value): (item: Value) => boolean {
  const call = asFunction(value);
  return (item) => asBoolean(call(item));
}

/** A copy, so that the collection may change meanwhile. */
export function itemsOf(value: Value): Value[] {
  const collection = as(JavaCollection, value);
  meter.spend(collection.size);
  return [...collection.values()];
}

export const [MIN_INT, MAX_INT] = [-(2 ** 31), 2 ** 31 - 1];
export const [MIN_LONG, MAX_LONG] = [-(2n ** 63n), 2n ** 63n - 1n];

/** `(int) value` */
export function narrowToInt(value: Value): number {
  if (value instanceof Real) return Math.max(MIN_INT, Math.min(MAX_INT, value.value)) | 0;
  return typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : asInt(value);
}

/** `(long) value` */
export function narrowToLong(value: Value): bigint {
  if (!(value instanceof Real)) return asLong(value);
  if (Math.abs(value.value) >= 2 ** 63) return value.value < 0 ? MIN_LONG : MAX_LONG;
  return BigInt(Math.trunc(value.value) || 0);
}

/** The natural order: `compareTo`. */
export function compare(a: Value, b: Value): number {
  meter.spend(1);
  if (a === null || b === null) throw nullPointer("Cannot compare with null");
  if (classNameOf(a) !== classNameOf(b)) throw cannotCast(b, classNameOf(a));
  if (typeof a === "string") return compareStrings(scanned(a), b as string);
  if (a instanceof Real) return compareDoubles(a.value, asDouble(b));
  if (a instanceof Char) return a.code - asInt(b);
  if (typeof a !== "object") return a < b ? -1 : a > b ? 1 : 0;
  if (!a.compareTo) throw cannotCast(a, "Comparable");
  return a.compareTo(b as JavaObject);
}

export function compareDoubles(a: number, b: number): number {
  if (Object.is(a, b)) return 0;
  return a < b || Number.isNaN(b) || (Object.is(a, -0) && b === 0) ? -1 : 1;
}

function compareStrings(a: string, b: string): number {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return a.charCodeAt(i) - b.charCodeAt(i);
  return a.length - b.length;
}

/** A `Comparator`, or null for the natural order. */
export function asOrder(comparator: Value): (a: Value, b: Value) => number {
  if (comparator === null) return compare;
  const call = asFunction(comparator);
  return (a, b) => narrowToInt(call(a, b));
}
