/**
 * What a script can hold. A JavaScript number is always an `int` (or a `byte` or `short`), and a bigint a `long`.
 * Scripts reach an object only through the tables in `library/`, by its `className`.
 */
import { allocateItems, LimitReached, made, meter, scanned, Thrown } from "./meter.js";

export type Value = null | boolean | string | number | bigint | JavaObject;

export abstract class JavaObject {
  abstract readonly className: string;

  /** Objects that are equal by content have the same key. Others have none. */
  key(): string | undefined {
    return undefined;
  }

  /** For what is `Comparable`. `other` is of the same class. */
  compareTo?(other: this): number;
  /** What stands for it in JSON, if that is not its text. */
  plain?(): Value;
  /** What it counts as where a number is wanted of a script. */
  numeric?(): number;
  /** For what can be read as `object[key]` and `object.key` without being a map. */
  lookUp?(key: Value): Value;

  text(): string {
    return this.className;
  }
}

/** A `double` or a `float`. */
export class Real extends JavaObject {
  constructor(
    readonly value: number,
    readonly className: "Double" | "Float",
  ) {
    super();
  }

  override key(): string {
    return this.text();
  }

  override text(): string {
    return printReal(this.value, this.className === "Float");
  }
}

export function double(value: number): Real {
  return new Real(value, "Double");
}

export function float(value: number): Real {
  return new Real(Math.fround(value), "Float");
}

function printReal(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  let shortest = value;
  for (let digits = 1; single && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) break;
  }
  const size = Math.abs(shortest);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(shortest) ? `${shortest}.0` : String(shortest);
  const [digits, exponent] = shortest.toExponential().split("e");
  return `${digits}${digits.includes(".") ? "" : ".0"}E${Number(exponent)}`;
}

export class Char extends JavaObject {
  readonly className = "Character";

  constructor(readonly code: number) {
    super();
  }

  override key(): string {
    return this.text();
  }

  override text(): string {
    return String.fromCharCode(this.code);
  }
}

export class Lambda extends JavaObject {
  readonly className = "Lambda";

  /** `arity` tells a comparator from a function that gives a key. */
  constructor(
    readonly call: (...args: Value[]) => Value,
    readonly arity = 2,
  ) {
    super();
  }
}

const MAX_NESTING = 1000;
let nesting = 0;

/** Walks into a container, which may hold itself. */
export function within<Result>(size: number, walk: () => Result): Result {
  if (nesting === MAX_NESTING)
    throw new Thrown("IllegalArgumentException", "Iterable object is self-referencing itself");
  meter.spend(size + 1);
  nesting++;
  try {
    return walk();
  } finally {
    nesting--;
  }
}

export abstract class JavaCollection extends JavaObject {
  abstract readonly size: number;
  /** Not to be changed. */
  abstract values(): readonly Value[];
  abstract add(item: Value): boolean;
  abstract has(item: Value): boolean;
  /** Tells whether it removed anything. */
  abstract removeIf(test: (item: Value) => boolean): boolean;

  override text(): string {
    return within(this.size, () => `[${joinTexts(this.values().map(toText), ", ")}]`);
  }
}

/** A list or, if its class's name ends in `[]`, an array. */
export class JavaList extends JavaCollection {
  constructor(
    readonly items: Value[] = [],
    readonly className = "ArrayList",
  ) {
    super();
    allocateItems(items.length + 2);
  }

  get size(): number {
    return this.items.length;
  }

  values(): readonly Value[] {
    return this.items;
  }

  add(item: Value): boolean {
    allocateItems(1);
    this.items.push(item);
    return true;
  }

  has(item: Value): boolean {
    return this.indexOf(item) >= 0;
  }

  indexOf(item: Value): number {
    meter.spend(this.size);
    return this.items.findIndex((each) => equals(each, item));
  }

  removeIf(test: (item: Value) => boolean): boolean {
    meter.spend(this.size);
    const kept = this.items.filter((item) => !test(item));
    const changed = kept.length !== this.size;
    this.replace(kept);
    return changed;
  }

  replace(items: readonly Value[]): void {
    this.items.length = items.length;
    items.forEach((item, i) => (this.items[i] = item));
  }

  /** The index, if it is below `end`. */
  checked(index: number, end = this.size): number {
    if (index >= 0 && index < end) return index;
    const type = this.className.endsWith("[]") ? "ArrayIndexOutOfBoundsException" : "IndexOutOfBoundsException";
    throw new Thrown(type, `Index ${index} out of bounds for length ${this.size}`);
  }

  override key(): string | undefined {
    return this.className.endsWith("[]") ? undefined : within(this.size, () => joinTexts(this.items.map(keyOf), ","));
  }
}

/** Entries keep the order in which they came, unless there is an `order`. */
export class JavaMap extends JavaObject {
  /** Strings are their own keys, unless they could be taken for the key of something else. */
  readonly #entries = new Map<Value, [Value, Value]>();

  constructor(
    entries: Iterable<readonly [Value, Value]> = [],
    readonly className = "HashMap",
    readonly order?: (a: Value, b: Value) => number,
  ) {
    super();
    allocateItems(8);
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.#entries.size;
  }

  get(key: Value): Value {
    return this.#entries.get(slotOf(key))?.[1] ?? null;
  }

  has(key: Value): boolean {
    return this.#entries.has(slotOf(key));
  }

  /** Returns what was there, as `delete` does. */
  set(key: Value, value: Value): Value {
    const slot = slotOf(key);
    const entry = this.#entries.get(slot);
    const previous = entry?.[1] ?? null;
    if (entry) entry[1] = value;
    else {
      allocateItems(4);
      this.#entries.set(slot, [key, value]);
    }
    return previous;
  }

  delete(key: Value): Value {
    const previous = this.get(key);
    this.#entries.delete(slotOf(key));
    return previous;
  }

  /** A new list of the live entries. */
  entries(): [Value, Value][] {
    meter.spend(this.size);
    const entries = [...this.#entries.values()];
    const { order } = this;
    return order ? entries.sort(([a], [b]) => order(a, b)) : entries;
  }

  override key(): string {
    const pair = ([key, value]: [Value, Value]): string => `${keyOf(key)}=${keyOf(value)}`;
    return within(0, () => joinTexts(this.entries().map(pair).sort(), ","));
  }

  override text(): string {
    const pair = ([key, value]: [Value, Value]): string => `${toText(key)}=${toText(value)}`;
    return within(0, () => `{${joinTexts(this.entries().map(pair), ", ")}}`);
  }
}

/** The keys of a map: its own, or the one whose `keySet` it is. */
export class JavaSet extends JavaCollection {
  constructor(
    readonly map = new JavaMap(),
    readonly className = "HashSet",
  ) {
    super();
  }

  get size(): number {
    return this.map.size;
  }

  values(): Value[] {
    return this.map.entries().map(([key]) => key);
  }

  add(item: Value): boolean {
    return !this.map.has(item) && this.map.set(item, true) === null;
  }

  has(item: Value): boolean {
    return this.map.has(item);
  }

  removeIf(test: (item: Value) => boolean): boolean {
    const removed = this.values().filter(test);
    for (const item of removed) this.map.delete(item);
    return removed.length > 0;
  }

  override key(): string {
    return within(0, () => joinTexts(this.values().map(keyOf).sort(), ","));
  }
}

const identities = new WeakMap<JavaObject, number>();
let nextIdentity = 0;

/** A text that equal values share, and no others. */
export function keyOf(value: Value): string {
  if (!(value instanceof JavaObject)) return `${typeof value}${String(value).length}:${value}`;
  const key = value.key();
  if (key !== undefined) return `${familyOf(value)}${key.length}:${key}`;
  if (!identities.has(value)) identities.set(value, nextIdentity++);
  return `@${identities.get(value)}`;
}

function familyOf(value: JavaObject): string {
  if (value instanceof JavaCollection) return value instanceof JavaList ? "List" : "Set";
  return value instanceof JavaMap ? "Map" : value.className;
}

/** V8 hashes a longer string by its length alone, so a map of them would take quadratic time. */
const MAX_KEY_LENGTH = 16_000;

function slotOf(key: Value): Value {
  const isPlain = typeof key === "string" ? key.charCodeAt(0) !== 0 : !(key instanceof JavaObject);
  const slot = isPlain ? key : made(`\0${keyOf(key)}`);
  if (typeof slot !== "string" || slot.length <= MAX_KEY_LENGTH) return slot;
  throw new LimitReached(`A key of a map or set may have at most [${MAX_KEY_LENGTH}] characters.`);
}

/** Java's `equals`, by which an `int` is never a `long`. */
export function equals(a: Value, b: Value): boolean {
  if (typeof a === "string") return scanned(a) === b;
  if (a === b) return true;
  return a instanceof JavaObject && b instanceof JavaObject && familyOf(a) === familyOf(b) && keyOf(a) === keyOf(b);
}

export function toText(value: Value): string {
  return value instanceof JavaObject ? value.text() : String(value);
}

export function joinTexts(texts: readonly string[], separator: string): string {
  meter.allocate(texts.reduce((length, text) => length + text.length + separator.length, 0));
  return texts.join(separator);
}

export function isNumber(value: Value): value is number | bigint | Real {
  return typeof value === "number" || typeof value === "bigint" || value instanceof Real;
}

export function classNameOf(value: Exclude<Value, null>): string {
  if (typeof value === "object") return value.className;
  if (typeof value === "string") return "String";
  return typeof value === "number" ? "Integer" : typeof value === "bigint" ? "Long" : "Boolean";
}
