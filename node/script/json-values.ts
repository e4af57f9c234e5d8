/** JSON into scripts and out of them. */
import { illegalArgument } from "../base/errors.js";
import { isArray, parseJson, type Json } from "../base/json.js";
import { asDouble, MAX_LONG, MIN_LONG } from "./casts.js";
import { LimitReached, made, Meter, Thrown, useMeter } from "./meter.js";
import {
  classNameOf,
  double,
  isNumber,
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  Real,
  toText,
  within,
  type Value,
} from "./values.js";

const MAX_OUTPUT_BYTES = 2 ** 27;

/** A whole number becomes an `int` or a `long`, since parsed JSON cannot tell 1 from 1.0. */
export function toValue(json: Json | undefined): Value {
  if (typeof json === "number") return Number.isSafeInteger(json) ? wholeValue(BigInt(json)) : double(json);
  if (typeof json === "bigint") return wholeValue(json);
  if (typeof json !== "object" || json === null) return json ?? null;
  if (isArray(json)) return new JavaList(json.map(toValue));
  const map = new JavaMap();
  for (const [key, item] of Object.entries(json)) if (item !== undefined) map.set(key, toValue(item));
  return map;
}

/** A whole number that no `long` holds. Arithmetic rounds it, but left alone it is written as it was read. */
class HugeInteger extends Real {
  constructor(private readonly exact: bigint) {
    super(Number(exact), "Double");
  }

  override text(): string {
    return String(this.exact);
  }
}

function wholeValue(whole: bigint): Value {
  if (whole === BigInt.asIntN(32, whole)) return Number(whole);
  return whole >= MIN_LONG && whole <= MAX_LONG ? whole : new HugeInteger(whole);
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g;
const WORDS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Reads text that is known to be JSON. 1.0 is a `double`, and keys keep their order. */
export function readValue(text: string): Value {
  const tokens = text.matchAll(TOKEN);
  const next = (): string => (tokens.next().value as RegExpExecArray)[0];
  const read = (token: string): Value => {
    if (token[0] === '"') return JSON.parse(token) as string;
    if (token === "[") {
      const items: Value[] = [];
      while ((token = next()) !== "]") items.push(read(token));
      return new JavaList(items);
    }
    if (token === "{") {
      const map = new JavaMap();
      while ((token = next()) !== "}") map.set(read(token), read(next()));
      return map;
    }
    if (WORDS.has(token)) return WORDS.get(token) ?? null;
    return /^-?\d{1,1000}$/.test(token) ? wholeValue(BigInt(token)) : double(Number(token));
  };
  return bounded(() => read(next()), Infinity);
}

/** JSON text, in which a whole `double` keeps its `.0`. */
export function writeValue(value: Value, claim?: (bytes: number) => void): string {
  return bounded(() => write(value), MAX_OUTPUT_BYTES, claim);
}

export function toJson(value: Value): Json {
  return value instanceof JavaObject || typeof value === "bigint" ? parseJson(writeValue(value)) : value;
}

function write(value: Value): string {
  if (!(value instanceof JavaObject)) return made(typeof value === "string" ? JSON.stringify(value) : String(value));
  if (value.plain) return write(value.plain());
  if (value instanceof Real) return made(Number.isFinite(value.value) ? value.text() : `"${value.text()}"`);
  if (value instanceof JavaCollection) return within(value.size, () => `[${value.values().map(write).join(",")}]`);
  if (!(value instanceof JavaMap)) return write(value.text());
  const member = ([key, item]: [Value, Value]): string => `${write(toText(key))}:${write(item)}`;
  return within(0, () => `{${value.entries().map(member).join(",")}}`);
}

/** Runs work on a script's values, which may hold themselves or share their parts many times over. */
export function bounded<Result>(work: () => Result, maxBytes?: number, claim?: (bytes: number) => void): Result {
  const outer = useMeter(new Meter(claim, maxBytes));
  try {
    return work();
  } catch (error) {
    const isScripts = error instanceof Thrown || error instanceof LimitReached || error instanceof RangeError;
    throw isScripts ? illegalArgument(error.message) : error;
  } finally {
    useMeter(outer);
  }
}

/** A script's result where a number is wanted: booleans count as 0 and 1, and dates as their milliseconds. */
export function toNumber(value: Value): number {
  if (isNumber(value)) return asDouble(value);
  if (typeof value === "boolean") return Number(value);
  if (value instanceof JavaObject && value.numeric) return value.numeric();
  throw illegalArgument(
    `the script must return a number, but returned [${value === null ? null : classNameOf(value)}]`,
  );
}
