import {
  asBoolean,
  asDouble,
  asInt,
  asLong,
  asString,
  compare,
  compareDoubles,
  MAX_INT,
  MAX_LONG,
  MIN_INT,
  MIN_LONG,
  narrowToInt,
  narrowToLong,
} from "../casts.js";
import { Thrown } from "../meter.js";
import { Char, double, float, toText, type Value } from "../values.js";
import { javaClass, mapTable, type JavaClass } from "./java-class.js";

function badNumber(text: Value): Thrown {
  return new Thrown(
    "NumberFormatException",
    text === null ? "Cannot parse null string" : `For input string: "${toText(text)}"`,
  );
}

function parseWhole(value: Value, radix: number, bits: number): bigint {
  const [, sign, digits] = (value !== null && /^([+-]?)0*(\w{1,64})$/.exec(asString(value).slice(0, 200))) || [];
  if (digits === undefined) throw badNumber(value);
  let whole = 0n;
  for (const character of digits) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit)) throw badNumber(value);
    whole = whole * BigInt(radix) + BigInt(sign === "-" ? -digit : digit);
  }
  if (BigInt.asIntN(bits, whole) !== whole) throw badNumber(value);
  return whole;
}

function parseReal(value: Value): number {
  const text = asString(value).trim();
  if (!/^[+-]?(NaN|Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?[fFdD]?)$/.test(text)) throw badNumber(value);
  return parseFloat(text);
}

function wholeClass(name: string, parser: string, bits: number): JavaClass {
  const wrap = (whole: bigint): Value => (bits === 64 ? BigInt.asIntN(64, whole) : Number(BigInt.asIntN(bits, whole)));
  const read = (value: Value): bigint => (bits === 64 ? asLong(value) : BigInt(asInt(value)));
  const parse = (text: Value, radix: Value): Value => wrap(parseWhole(text, asInt(radix), bits));
  const unsigned = (radix: number) => (value: Value) => BigInt.asUintN(bits, read(value)).toString(radix);
  const limit = 1n << BigInt(bits - 1);
  return javaClass({
    name,
    parents: ["Number", "Comparable"],
    constants: { MIN_VALUE: wrap(-limit), MAX_VALUE: wrap(limit - 1n), SIZE: bits, BYTES: bits / 8 },
    statics: {
      [parser]: [(text) => parse(text, 10), parse],
      valueOf: [(value: Value) => (typeof value === "string" ? parse(value, 10) : wrap(read(value))), parse],
      toString: [
        (value: Value) => String(read(value)),
        (value: Value, radix: Value) =>
          read(value).toString(asInt(radix) >= 2 && asInt(radix) <= 36 ? asInt(radix) : 10),
      ],
      toHexString: unsigned(16),
      toOctalString: unsigned(8),
      toBinaryString: unsigned(2),
      toUnsignedString: unsigned(10),
      bitCount: (value) => unsigned(2)(value).replaceAll("0", "").length,
      signum: (value) => Math.sign(Number(read(value))),
      compare: (a, b) => compare(read(a), read(b)),
      max: (a, b) => wrap(read(a) > read(b) ? read(a) : read(b)),
      min: (a, b) => wrap(read(a) < read(b) ? read(a) : read(b)),
      sum: (a, b) => wrap(read(a) + read(b)),
    },
  });
}

function realClass(name: string, wrap: (value: number) => Value, least: number, greatest: number): JavaClass {
  const tests = {
    isNaN: (value: Value) => Number.isNaN(asDouble(value)),
    isInfinite: (value: Value) => Math.abs(asDouble(value)) === Infinity,
  };
  const limits = {
    MIN_VALUE: least,
    MAX_VALUE: greatest,
    NaN,
    POSITIVE_INFINITY: Infinity,
    NEGATIVE_INFINITY: -Infinity,
  };
  return javaClass<Value>({
    name,
    parents: ["Number", "Comparable"],
    constants: mapTable(limits, wrap),
    methods: tests,
    statics: {
      ...tests,
      [`parse${name}`]: (text) => wrap(parseReal(text)),
      valueOf: (value: Value) => wrap(typeof value === "string" ? parseReal(value) : asDouble(value)),
      toString: (value: Value) => toText(wrap(asDouble(value))),
      isFinite: (value) => Number.isFinite(asDouble(value)),
      compare: (a, b) => compareDoubles(asDouble(a), asDouble(b)),
      max: (a, b) => wrap(Math.max(asDouble(a), asDouble(b))),
      min: (a, b) => wrap(Math.min(asDouble(a), asDouble(b))),
      sum: (a, b) => wrap(asDouble(a) + asDouble(b)),
    },
  });
}

const {
  abs,
  acos,
  asin,
  atan,
  cbrt,
  ceil,
  cos,
  cosh,
  exp,
  expm1,
  floor,
  log,
  log10,
  log1p,
  sin,
  sinh,
  sqrt,
  tan,
  tanh,
} = Math;
const OF_ONE: Record<string, (x: number) => number> = {
  ...{ abs, acos, asin, atan, cbrt, ceil, cos, cosh, exp, expm1, floor, log, log10, log1p, sin, sinh, sqrt, tan, tanh },
  signum: Math.sign,
  rint: (x) => (abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  toDegrees: (x) => x * (180 / Math.PI),
  toRadians: (x) => x * (Math.PI / 180),
};
const OF_TWO: Record<string, (x: number, y: number) => number> = {
  atan2: Math.atan2,
  hypot: Math.hypot,
  max: Math.max,
  min: Math.min,
  pow: Math.pow,
  copySign: (x, y) => (y < 0 || Object.is(y, -0) ? -abs(x) : abs(x)),
};

function floorDivision(a: Value, b: Value): [quotient: bigint, remainder: bigint] {
  const [x, y] = [asLong(a), asLong(b)];
  if (y === 0n) throw new Thrown("ArithmeticException", "/ by zero");
  const remainder = ((x % y) + y) % y;
  return [BigInt.asIntN(64, (x - remainder) / y), remainder];
}

function exact(whole: bigint, least: number | bigint, greatest: number | bigint): bigint {
  if (whole < least || whole > greatest) throw new Thrown("ArithmeticException", "integer overflow");
  return whole;
}

/** Painless has only the `double` form of each function, so `Math.max(1, 2)` is 2.0. */
const MATH = {
  constants: { PI: double(Math.PI), E: double(Math.E) },
  statics: {
    ...mapTable(OF_ONE, (apply) => (x: Value) => double(apply(asDouble(x)))),
    ...mapTable(OF_TWO, (apply) => (x: Value, y: Value) => double(apply(asDouble(x), asDouble(y)))),
    random: () => double(Math.random()),
    round: (x: Value) => narrowToLong(double(Math.round(asDouble(x)))),
    floorDiv: (a: Value, b: Value) => floorDivision(a, b)[0],
    floorMod: (a: Value, b: Value) => floorDivision(a, b)[1],
    toIntExact: (a: Value) => Number(exact(asLong(a), MIN_INT, MAX_INT)),
    addExact: (a: Value, b: Value) => exact(asLong(a) + asLong(b), MIN_LONG, MAX_LONG),
    multiplyExact: (a: Value, b: Value) => exact(asLong(a) * asLong(b), MIN_LONG, MAX_LONG),
  },
};

const character = (value: Value): string => (typeof value === "string" ? value : String.fromCharCode(asInt(value)));
const CHARACTER_KINDS = {
  isDigit: /^\p{Nd}$/u,
  isLetter: /^\p{L}$/u,
  isAlphabetic: /^\p{Alphabetic}$/u,
  isLetterOrDigit: /^[\p{L}\p{Nd}]$/u,
  isUpperCase: /^\p{Uppercase}$/u,
  isLowerCase: /^\p{Lowercase}$/u,
  isWhitespace: /^[^\S\u00a0\u2007\u202f\ufeff]$/,
};
const parseBoolean = (text: Value): boolean => text !== null && asString(text).toLowerCase() === "true";

export const NUMBER_CLASSES = [
  javaClass<Value>({
    name: "Number",
    methods: {
      byteValue: (self) => (narrowToInt(self) << 24) >> 24,
      shortValue: (self) => (narrowToInt(self) << 16) >> 16,
      intValue: narrowToInt,
      longValue: narrowToLong,
      floatValue: (self) => float(asDouble(self)),
      doubleValue: (self) => double(asDouble(self)),
    },
  }),
  wholeClass("Byte", "parseByte", 8),
  wholeClass("Short", "parseShort", 16),
  wholeClass("Integer", "parseInt", 32),
  wholeClass("Long", "parseLong", 64),
  realClass("Float", float, 1.4e-45, 3.4028235e38),
  realClass("Double", double, Number.MIN_VALUE, Number.MAX_VALUE),
  javaClass({ name: "Math", ...MATH }),
  javaClass({ name: "StrictMath", ...MATH }),
  javaClass<boolean>({
    name: "Boolean",
    parents: ["Comparable"],
    constants: { TRUE: true, FALSE: false },
    methods: { booleanValue: (self) => self },
    statics: {
      parseBoolean,
      valueOf: (value: Value) => (typeof value === "boolean" ? value : parseBoolean(value)),
      toString: (value: Value) => String(asBoolean(value)),
      compare,
    },
  }),
  javaClass<Char>({
    name: "Character",
    parents: ["Comparable"],
    methods: { charValue: (self) => self },
    statics: {
      ...mapTable(CHARACTER_KINDS, (pattern) => (value: Value) => pattern.test(character(value))),
      toUpperCase: (value) => new Char(character(value).toUpperCase().charCodeAt(0) | 0),
      toLowerCase: (value) => new Char(character(value).toLowerCase().charCodeAt(0) | 0),
      getNumericValue: (value) => (/^[\da-z]$/i.test(character(value)) ? parseInt(character(value), 36) : -1),
      toString: character,
    },
  }),
];
