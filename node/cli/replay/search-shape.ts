import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";

/** Keys whose values are names rather than data. */
const NAMING_KEYS = ["field", "fields", "default_field", "path", "sort"];

function outline(json: Json | undefined, keepsText = false): string {
  if (isArray(json)) {
    const items = [...new Set(json.map((item) => outline(item, keepsText)))].filter(Boolean);
    return items.length > 0 ? `[${items.join(",")}]` : "";
  }
  if (!isObject(json)) return keepsText && typeof json === "string" ? `(${json})` : "";
  const members = Object.keys(json).sort();
  return `{${members.map((key) => key + outline(json[key], NAMING_KEYS.includes(key))).join(",")}}`;
}

/** A search without its values: searches that differ only in terms, dates, sizes or the order of keys have one shape. */
export function shapeOf(body: JsonObject): string {
  return outline(body).slice(1, -1) || "match_all";
}
