import type { Value } from "../values.js";

/** Overloads differ in their number of parameters, so none may have a default value or be a rest. */
type Overloads<F> = Readonly<Record<string, F | readonly F[]>>;

/** Everything that a script can do with one class. */
export interface JavaClass<Self = never> {
  readonly name: string;
  /** `Object` is implied. */
  readonly parents?: readonly string[];
  readonly methods?: Overloads<(self: Self, ...args: Value[]) => Value | void>;
  /** Constructors are named `new`. */
  readonly statics?: Overloads<(...args: Value[]) => Value | void>;
  readonly constants?: Readonly<Record<string, Value>>;
}

export function javaClass<Self>(definition: JavaClass<Self>): JavaClass {
  return definition;
}

/** A table with an entry made from each of another's. */
export function mapTable<From, To>(
  table: Readonly<Record<string, From>>,
  make: (from: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(table).map(([name, from]) => [name, make(from, name)]));
}
