import { asBoolean, asFunction, asString, compare, narrowToInt, nullPointer } from "../casts.js";
import { made, meter, scanned, Thrown } from "../meter.js";
import {
  Char,
  equals,
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  keyOf,
  Lambda,
  Real,
  toText,
  within,
  type Value,
} from "../values.js";
import { javaClass, type JavaClass } from "./java-class.js";

export class JavaException extends JavaObject {
  readonly className: string;

  constructor(readonly thrown: Thrown) {
    super();
    this.className = thrown.type;
  }

  override text(): string {
    return `java.lang.${this.className}${this.thrown.reason === null ? "" : `: ${this.thrown.reason}`}`;
  }
}

export class Optional extends JavaObject {
  readonly className = "Optional";

  constructor(readonly value: Value = null) {
    super();
  }

  override text(): string {
    return this.value === null ? "Optional.empty" : within(1, () => made(`Optional[${toText(this.value)}]`));
  }
}

/** A constant of an enum. */
export class Named extends JavaObject {
  constructor(
    readonly className: string,
    readonly name: string,
    readonly ordinal = 0,
  ) {
    super();
  }

  override key(): string {
    return this.name;
  }

  override compareTo(other: this): number {
    return this.ordinal - other.ordinal;
  }

  override text(): string {
    return this.name;
  }
}

export function enumConstants(className: string, names: string): Record<string, Named> {
  return Object.fromEntries(names.split(" ").map((name, ordinal) => [name, new Named(className, name, ordinal)]));
}

/** The same numbers as Java's, since scripts partition data by them. */
export function hashCode(value: Value): number {
  if (value === null) return 0;
  if (typeof value === "number" || value instanceof Char) return narrowToInt(value);
  if (typeof value === "boolean") return value ? 1231 : 1237;
  if (typeof value === "bigint") return narrowToInt(value ^ (BigInt.asUintN(64, value) >> 32n));
  if (value instanceof Real) {
    if (value.className === "Float") return new Int32Array(Float32Array.of(value.value).buffer)[0];
    return hashCode(new BigInt64Array(Float64Array.of(value.value).buffer)[0]);
  }
  if (value instanceof JavaMap) {
    return within(0, () =>
      value.entries().reduce((sum, [key, item]) => (sum + (hashCode(key) ^ hashCode(item))) | 0, 0),
    );
  }
  if (value instanceof JavaCollection) {
    const [factor, start] = value instanceof JavaList ? [31, 1] : [1, 0];
    return within(value.size, () =>
      value.values().reduce<number>((sum, item) => (Math.imul(sum, factor) + hashCode(item)) | 0, start),
    );
  }
  const text = scanned(typeof value === "string" ? value : keyOf(value));
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

function present({ value }: Optional): Value {
  if (value === null) throw new Thrown("NoSuchElementException", "No value present");
  return value;
}

function nonNull(value: Value, message: Value): Value {
  if (value === null) throw nullPointer(toText(message));
  return value;
}

/** A lambda made of others. It counts as a call, so that a tower of them is bounded like any recursion. */
export function composed(call: Lambda["call"]): Lambda {
  meter.allocate(128);
  return new Lambda((...args) => {
    meter.enter(4);
    try {
      return call(...args.concat(null, null));
    } finally {
      meter.leave();
    }
  });
}

const EXCEPTIONS = {
  Exception: "RuntimeException",
  RuntimeException:
    "ArithmeticException ClassCastException ConcurrentModificationException DateTimeException IllegalArgumentException IllegalStateException " +
    "IndexOutOfBoundsException NegativeArraySizeException NoSuchElementException NullPointerException UnsupportedOperationException",
  IllegalArgumentException: "NumberFormatException IllegalFormatException",
  IndexOutOfBoundsException: "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
  DateTimeException: "DateTimeParseException UnsupportedTemporalTypeException",
};

function exceptionClass(name: string, parents: string[]): JavaClass {
  const create = (reason: Value): Value => {
    meter.spend(500);
    return new JavaException(new Thrown(name, reason === null ? null : asString(reason)));
  };
  return javaClass<JavaException>({
    name,
    parents,
    methods: { getMessage: ({ thrown }) => thrown.reason, getLocalizedMessage: ({ thrown }) => thrown.reason },
    statics: { new: [() => create(null), create] },
  });
}

const FUNCTIONS = "Function BiFunction Predicate BiPredicate Consumer BiConsumer Supplier UnaryOperator BinaryOperator";
const calls = [
  (self: Lambda) => self.call(),
  (self: Lambda, a: Value) => self.call(a),
  (self: Lambda, a: Value, b: Value) => self.call(a, b),
];

export const OBJECT_CLASSES = [
  javaClass<Value>({ name: "Object", methods: { equals, hashCode, toString: (self: Value) => made(toText(self)) } }),
  javaClass<Value>({ name: "Comparable", methods: { compareTo: compare } }),
  javaClass<Named>({
    name: "Enum",
    parents: ["Comparable"],
    methods: { name: ({ name }) => name, ordinal: ({ ordinal }) => ordinal },
  }),
  javaClass({
    name: "Objects",
    statics: {
      equals,
      hashCode,
      isNull: (value) => value === null,
      nonNull: (value) => value !== null,
      requireNonNull: [(value) => nonNull(value, null), nonNull],
      toString: [
        (value: Value) => made(toText(value)),
        (value: Value, otherwise: Value) => made(toText(value ?? otherwise)),
      ],
    },
  }),
  javaClass<Optional>({
    name: "Optional",
    statics: {
      empty: () => new Optional(),
      of: (value) => new Optional(nonNull(value, null)),
      ofNullable: (value) => new Optional(value),
    },
    methods: {
      get: present,
      getAsDouble: present,
      getAsInt: present,
      getAsLong: present,
      isPresent: ({ value }) => value !== null,
      isEmpty: ({ value }) => value === null,
      orElse: ({ value }, otherwise) => value ?? otherwise,
      orElseGet: ({ value }, supply) => value ?? asFunction(supply)(),
      ifPresent: ({ value }, accept) => void (value !== null && asFunction(accept)(value)),
      map: ({ value }, apply) => new Optional(value === null ? null : asFunction(apply)(value)),
      flatMap: (self, apply) => (self.value === null ? self : asFunction(apply)(self.value)),
      filter: (self, test) => (self.value === null || asBoolean(asFunction(test)(self.value)) ? self : new Optional()),
    },
  }),
  javaClass<Lambda>({
    name: "Lambda",
    parents: [...FUNCTIONS.split(" "), "Comparator"],
    methods: {
      apply: calls,
      test: calls,
      accept: calls,
      get: calls,
      negate: (self) => composed((value) => !asBoolean(self.call(value))),
      andThen: (self, next) => composed((value) => asFunction(next)(self.call(value))),
    },
  }),
  ...FUNCTIONS.split(" ").map((name) =>
    javaClass({ name, statics: name === "Function" ? { identity: () => composed((value) => value) } : {} }),
  ),
  javaClass({
    name: "System",
    statics: { currentTimeMillis: () => BigInt(Date.now()), nanoTime: () => process.hrtime.bigint() },
  }),
  exceptionClass("Exception", []),
  ...Object.entries(EXCEPTIONS).flatMap(([parent, names]) =>
    names.split(" ").map((name) => exceptionClass(name, [parent])),
  ),
];
