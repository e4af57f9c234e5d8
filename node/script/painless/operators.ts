/** Java's arithmetic: both operands are promoted to the wider of their types, and whole numbers wrap. */
import { as, asDouble, asInt, asLong, asString, nullPointer } from "../casts.js";
import { JavaPattern } from "../library/regex.js";
import { made, Thrown } from "../meter.js";
import { Char, classNameOf, double, equals, float, Real, toText, type Value } from "../values.js";

export type Operator = (a: Value, b: Value) => Value;

const [INT, LONG, FLOAT, DOUBLE, OTHER] = [0, 1, 2, 3, 4];

function rank(value: Value): number {
  if (typeof value === "number") return INT;
  if (typeof value === "bigint") return LONG;
  if (value instanceof Real) return value.className === "Float" ? FLOAT : DOUBLE;
  return value instanceof Char ? INT : OTHER;
}

function inapplicable(symbol: string, ...operands: Value[]): Thrown {
  if (operands.includes(null)) return nullPointer(`Cannot apply [${symbol}] operation to null.`);
  const types = operands.map((operand) => `[${classNameOf(operand!)}]`).join(" and ");
  return new Thrown("ClassCastException", `Cannot apply [${symbol}] operation to types ${types}.`);
}

function arithmetic(
  symbol: string,
  ints: (a: number, b: number) => number,
  longs: (a: bigint, b: bigint) => bigint,
  reals?: (a: number, b: number) => number,
): Operator {
  return (a, b) => {
    const type = Math.max(rank(a), rank(b));
    if (type === INT) return ints(asInt(a), asInt(b)) | 0;
    if (type === LONG) return BigInt.asIntN(64, longs(asLong(a), asLong(b)));
    if (type === OTHER || !reals) throw inapplicable(symbol, a, b);
    if (type === DOUBLE) return double(reals(asDouble(a), asDouble(b)));
    return float(reals(Math.fround(asDouble(a)), Math.fround(asDouble(b))));
  };
}

function divisor<Whole extends number | bigint>(value: Whole): Whole {
  if (!value) throw new Thrown("ArithmeticException", "/ by zero");
  return value;
}

function comparison(symbol: string, test: (a: number | bigint, b: number | bigint) => boolean): Operator {
  return (a, b) => {
    const type = Math.max(rank(a), rank(b));
    if (type === OTHER) throw inapplicable(symbol, a, b);
    if (type === LONG) return test(asLong(a), asLong(b));
    return type === FLOAT ? test(Math.fround(asDouble(a)), Math.fround(asDouble(b))) : test(asDouble(a), asDouble(b));
  };
}

function bitwise(
  symbol: string,
  ints: (a: number, b: number) => number,
  longs: (a: bigint, b: bigint) => bigint,
): Operator {
  const whole = arithmetic(symbol, ints, longs);
  return (a, b) => (typeof a === "boolean" && typeof b === "boolean" ? ints(+a, +b) === 1 : whole(a, b));
}

/** Only the left operand decides the type. */
function shift(ints: (a: number, by: number) => number, longs: (a: bigint, by: bigint) => bigint): Operator {
  return (a, b) => {
    const by = asLong(b) & 63n;
    return typeof a === "bigint" ? BigInt.asIntN(64, longs(a, by)) : ints(asInt(a), Number(by)) | 0;
  };
}

const sum = arithmetic(
  "+",
  (a, b) => a + b,
  (a, b) => a + b,
  (a, b) => a + b,
);
const product = arithmetic(
  "*",
  Math.imul,
  (a, b) => a * b,
  (a, b) => a * b,
);
const sameNumber = comparison("==", (a, b) => a === b);
const same: Operator = (a, b) => (rank(a) !== OTHER && rank(b) !== OTHER ? sameNumber(a, b) : equals(a, b));
const identical: Operator = (a, b) => (a instanceof Real || a instanceof Char ? equals(a, b) : a === b);

export const BINARY: Readonly<Record<string, Operator>> = {
  "+": (a, b) => (typeof a === "string" || typeof b === "string" ? made(toText(a) + toText(b)) : sum(a, b)),
  "-": arithmetic(
    "-",
    (a, b) => a - b,
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  "*": product,
  "/": arithmetic(
    "/",
    (a, b) => a / divisor(b),
    (a, b) => a / divisor(b),
    (a, b) => a / b,
  ),
  "%": arithmetic(
    "%",
    (a, b) => a % divisor(b),
    (a, b) => a % divisor(b),
    (a, b) => a % b,
  ),
  "&": bitwise(
    "&",
    (a, b) => a & b,
    (a, b) => a & b,
  ),
  "|": bitwise(
    "|",
    (a, b) => a | b,
    (a, b) => a | b,
  ),
  "^": bitwise(
    "^",
    (a, b) => a ^ b,
    (a, b) => a ^ b,
  ),
  "<<": shift(
    (a, by) => a << by,
    (a, by) => a << by,
  ),
  ">>": shift(
    (a, by) => a >> by,
    (a, by) => a >> by,
  ),
  ">>>": shift(
    (a, by) => a >>> by,
    (a, by) => BigInt.asUintN(64, a) >> by,
  ),
  "<": comparison("<", (a, b) => a < b),
  "<=": comparison("<=", (a, b) => a <= b),
  ">": comparison(">", (a, b) => a > b),
  ">=": comparison(">=", (a, b) => a >= b),
  "==": same,
  "!=": (a, b) => !same(a, b),
  "===": identical,
  "!==": (a, b) => !identical(a, b),
  "=~": (a, b) => as(JavaPattern, b).matcher(asString(a)).find(),
  "==~": (a, b) => as(JavaPattern, b).matcher(asString(a)).matches(),
};

export const UNARY: Readonly<Record<string, (value: Value) => Value>> = {
  "+": (value) => product(value, 1),
  "-": (value) => product(value, -1),
  "~": (value) => BINARY["^"](value, -1),
  "!"(value) {
    if (typeof value !== "boolean") throw inapplicable("!", value);
    return !value;
  },
};
