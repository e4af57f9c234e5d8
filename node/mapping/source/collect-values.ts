import { isArray, isObject, own, type Json } from "../../base/json.js";

/** What stands at a dotted path, in the order of the source. Keys may hold dots themselves. */
export function collectValues(value: Json | undefined, path: string, into: Json[]): Json[] {
  if (isArray(value)) {
    for (const item of value) collectValues(item, path, into);
  } else if (isObject(value)) {
    for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
      collectValues(own(value, path.slice(0, dot)), path.slice(dot + 1), into);
    }
    const found = own(value, path);
    if (found !== undefined) into.push(found);
  }
  return into;
}
