/** The changes that no request can make to an index. The cluster refuses others in its own words. */
import type { JsonObject } from "./content-module.js";
import { isObject, own, type FlatSettings } from "./differences.js";

const SHARDS = "index.number_of_shards";

/** By dotted path, so that `a.b` and `b` inside `a` are one field. */
function fieldTypes(parent: unknown, prefix = ""): [string, string][] {
  return [own(parent, "properties"), own(parent, "fields")].filter(isObject).flatMap((fields) =>
    Object.entries(fields).flatMap(([name, field]): [string, string][] => {
      const type = own(field, "type");
      const inner = fieldTypes(field, `${prefix}${name}.`);
      return typeof type === "string" ? [[prefix + name, type], ...inner] : [[prefix + name, "object"], ...inner];
    }),
  );
}

export function impossibleChange(
  live: { readonly settings: FlatSettings; readonly mappings: JsonObject },
  settings: FlatSettings,
  mappings: JsonObject | undefined,
): string | undefined {
  const [has, wants] = [live.settings[SHARDS], settings[SHARDS] ?? live.settings[SHARDS]].map(Number);
  if (has !== wants) {
    return `spec.settings: number_of_shards cannot change from ${has} to ${wants}. Split or shrink into a new index`;
  }
  const types = new Map(fieldTypes(live.mappings));
  const [path, type] = fieldTypes(mappings).find(([path, type]) => (types.get(path) ?? type) !== type) ?? [];
  return path && `spec.mappings: the field ${path} cannot change from ${types.get(path)} to ${type}. Use a new index`;
}
