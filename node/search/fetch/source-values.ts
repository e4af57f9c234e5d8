import { isArray, isObject, own, type Json, type JsonObject } from "../../base/json.js";
import type { FieldType } from "../../mapping/field-type.js";

/** What stands at a dotted path, in the order of the source. Keys may hold dots themselves. */
function collect(value: Json | undefined, path: string, into: Json[]): Json[] {
  if (isArray(value)) {
    for (const item of value) collect(item, path, into);
  } else if (isObject(value)) {
    for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
      collect(own(value, path.slice(0, dot)), path.slice(dot + 1), into);
    }
    const found = own(value, path);
    if (found !== undefined) into.push(found);
  }
  return into;
}

function flatten(value: Json): Json[] {
  return isArray(value) ? value.flatMap(flatten) : [value];
}

/** An array of numbers is one point. */
function flattenPoints(value: Json): Json[] {
  return isArray(value) && typeof value[0] !== "number" ? value.flatMap(flattenPoints) : [value];
}

export function valuesAt(source: JsonObject, path: string): Json[] {
  return flatten(collect(source, path, []));
}

/** The values that feed a field. `source` is the document, or its object at `base`. */
export function fieldValues(source: JsonObject, field: FieldType, base?: string): Json[] {
  const prefix = base === undefined ? "" : `${base}.`;
  const found: Json[] = [];
  for (const path of field.sourcePaths) if (path.startsWith(prefix)) collect(source, path.slice(prefix.length), found);
  return found.flatMap(field.type === "geo_point" ? flattenPoints : flatten);
}

/** Calls `visit` with every value that is neither an object nor an array, and its dotted path. */
export function forEachLeaf(value: Json | undefined, path: string, visit: (path: string, leaf: Json) => void): void {
  if (isArray(value)) {
    for (const item of value) forEachLeaf(item, path, visit);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) forEachLeaf(item, path === "" ? key : `${path}.${key}`, visit);
  } else if (value !== undefined && value !== null) {
    visit(path, value);
  }
}
