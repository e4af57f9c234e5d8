/** Fields, indexes and methods, found by the class that a value has when the script runs. */
import { asInt, illegal, nullPointer } from "../casts.js";
import { findMethod, type Method } from "../library/classes.js";
import { meter, scanned, Thrown } from "../meter.js";
import { classNameOf, JavaList, JavaMap, JavaObject, type Value } from "../values.js";
import { conversionTo } from "./conversions.js";

/** Remembers the last class's answer, since one place in a script nearly always sees one class. */
function byClass<Found>(find: (className: string) => Found): (value: Exclude<Value, null>) => Found {
  let last: string | undefined;
  let found: Found;
  return (value) => {
    const className = classNameOf(value);
    if (className !== last) [found, last] = [find(className), className];
    return found;
  };
}

export function methodCaller(name: string, arity: number): (target: Value, args: Value[]) => Value {
  const methodOf = byClass((className): Method => {
    const method = findMethod(className, name, arity);
    if (!method) throw illegal(`dynamic method [${className}, ${name}/${arity}] not found`);
    return method;
  });
  const readsAll = name !== "length" && name !== "charAt";
  return (target, args) => {
    if (target === null) throw nullPointer(`cannot access method/field [${name}] from a null def reference`);
    if (readsAll && typeof target === "string") scanned(target);
    return methodOf(target)(target, ...args) ?? null;
  };
}

const capitalized = (name: string): string => name[0].toUpperCase() + name.slice(1);

/** A getter wins over a map's key, except that `empty` is a key if the map has it. */
export function fieldReader(name: string): (target: Value) => Value {
  const getterOf = byClass(
    (className) =>
      findMethod(className, `get${capitalized(name)}`, 0) ?? findMethod(className, `is${capitalized(name)}`, 0),
  );
  return (target) => {
    if (target === null) throw nullPointer(`cannot access method/field [${name}] from a null def reference`);
    if (target instanceof JavaMap && (name !== "empty" || target.has(name))) return target.get(name);
    const getter = getterOf(target);
    if (getter) return getter(target) ?? null;
    if (target instanceof JavaList && name === "length") return target.size;
    return readIndex(target, keyFor(target, name));
  };
}

export function writeField(target: Value, name: string, value: Value): void {
  if (target === null) throw nullPointer(`cannot access method/field [${name}] from a null def reference`);
  writeIndex(target, keyFor(target, name), value);
}

function keyFor(target: Exclude<Value, null>, name: string): Value {
  if (target instanceof JavaMap || (target instanceof JavaObject && target.lookUp)) return name;
  if (!(target instanceof JavaList)) throw illegal(`dynamic getter [${classNameOf(target)}, ${name}] not found`);
  if (!/^\d{1,9}$/.test(name)) throw illegal(`Illegal list shortcut value [${name}].`);
  return Number(name);
}

/** A negative index counts from the end. */
function position(list: JavaList, index: Value): number {
  const at = asInt(index);
  return list.checked(at < 0 ? at + list.size : at);
}

function notIndexable(target: Value): Thrown {
  if (target === null) return nullPointer("cannot access an element of a null def reference");
  return illegal(`Attempting to address a non-array type [${classNameOf(target)}] as an array.`);
}

export function readIndex(target: Value, index: Value): Value {
  if (target instanceof JavaMap) return target.get(index);
  if (target instanceof JavaList) return target.items[position(target, index)];
  if (target instanceof JavaObject && target.lookUp) return target.lookUp(index);
  throw notIndexable(target);
}

export function writeIndex(target: Value, index: Value, value: Value, explicit = false): void {
  meter.spend(1);
  if (target instanceof JavaMap) target.set(index, value);
  else if (target instanceof JavaList) {
    const { className } = target;
    const stored = className.endsWith("[]") ? conversionTo(className.slice(0, -2), explicit)(value) : value;
    target.items[position(target, index)] = stored;
  } else if (target instanceof JavaObject && target.lookUp) throw new Thrown("UnsupportedOperationException", null);
  else throw notIndexable(target);
}
