import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import type { FieldType } from "../../mapping/field-type.js";
import { collectValues } from "../../mapping/source/collect-values.js";

function flatten(value: Json): Json[] {
  return isArray(value) ? value.flatMap(flatten) : [value];
}

/** An array of numbers is one point. */
function flattenPoints(value: Json): Json[] {
  return isArray(value) && typeof value[0] !== "number" ? value.flatMap(flattenPoints) : [value];
}

export function valuesAt(source: JsonObject, path: string): Json[] {
  return flatten(collectValues(source, path, []));
}

/** The values that feed a field. `source` is the document, or its object at `base`. */
export function fieldValues(source: JsonObject, field: FieldType, base?: string): Json[] {
  const prefix = base === undefined ? "" : `${base}.`;
  const found: Json[] = [];
  for (const path of field.sourcePaths)
    if (path.startsWith(prefix)) collectValues(source, path.slice(prefix.length), found);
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
