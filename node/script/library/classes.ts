/** Every class that scripts can name or hold. Nothing outside these tables can be reached from a script. */
import { classNameOf, type Value } from "../values.js";
import { COLLECTION_CLASSES } from "./collections.js";
import { DATE_FORMAT_CLASSES } from "./date-formats.js";
import { DOCUMENT_CLASSES } from "./documents.js";
import type { JavaClass } from "./java-class.js";
import { MAP_CLASSES } from "./maps.js";
import { NUMBER_CLASSES } from "./numbers.js";
import { OBJECT_CLASSES } from "./objects.js";
import { REGEX_CLASSES } from "./regex.js";
import { STREAM_CLASSES } from "./streams.js";
import { STRING_CLASSES } from "./strings.js";
import { TIME_CLASSES } from "./time.js";
import { UTILITY_CLASSES } from "./utilities.js";

export type Method = (...args: Value[]) => Value | undefined;

const CLASSES = new Map(
  [
    OBJECT_CLASSES,
    NUMBER_CLASSES,
    STRING_CLASSES,
    REGEX_CLASSES,
    COLLECTION_CLASSES,
    MAP_CLASSES,
    STREAM_CLASSES,
    TIME_CLASSES,
    DATE_FORMAT_CLASSES,
    UTILITY_CLASSES,
    DOCUMENT_CLASSES,
  ].flatMap((classes) => classes.map((each) => [each.name, each])),
);
const PRIMITIVES = new Set("def void boolean byte short char int long float double".split(" "));
const lineages = new Map<string, readonly JavaClass[]>();

/** A class and all above it, nearest first. */
function lineage(className: string): readonly JavaClass[] {
  const name = className.endsWith("[]") ? "[]" : className;
  let classes = lineages.get(name);
  if (classes) return classes;
  const own = CLASSES.get(name);
  const root = CLASSES.get("Object")!;
  const above = (own?.parents ?? []).flatMap(lineage).filter((each) => each !== root);
  lineages.set(name, (classes = own ? [own, ...above, root] : [root]));
  return classes;
}

function member<Member>(table: Readonly<Record<string, Member>> | undefined, name: string): Member | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

function overload(overloads: unknown, parameters: number): Method | undefined {
  return ([overloads ?? []].flat() as Method[]).find((method) => method.length === parameters);
}

export function isTypeName(name: string): boolean {
  return PRIMITIVES.has(name) || CLASSES.has(name);
}

export function findMethod(className: string, name: string, arity: number): Method | undefined {
  for (const { methods } of lineage(className)) {
    const method = overload(member(methods, name), arity + 1);
    if (method) return method;
  }
  return undefined;
}

export function findStatic(className: string, name: string, arity: number): Method | undefined {
  return overload(member(CLASSES.get(className)?.statics, name), arity);
}

export function findConstant(className: string, name: string): Value | undefined {
  return member(CLASSES.get(className)?.constants, name);
}

export function hasMember(className: string, name: string): boolean {
  return lineage(className).some(({ methods, statics }) => member(methods, name) ?? member(statics, name));
}

export function isInstance(value: Exclude<Value, null>, type: string): boolean {
  const className = classNameOf(value);
  if (className === type || type === "def") return true;
  if (type === "def[]" || type === "Object[]") return /^(def|[A-Z]).*\[]$/.test(className);
  return lineage(className).some(({ name }) => name === type);
}
