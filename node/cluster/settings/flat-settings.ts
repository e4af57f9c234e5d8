import { illegalArgument } from "../../base/errors.js";
import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";

export type SettingValue = Settings[string];

/** Null resets a setting; with it, the name may hold wildcards. */
export type SettingsUpdate = Readonly<Record<string, SettingValue | null>>;

const MAX_NAME_PARTS = 32;

/** Reads nested or dotted JSON. Names that lack `prefix` are given it. */
export function flattenSettings(json: JsonObject, prefix = ""): SettingsUpdate {
  const flat = new Map<string, SettingValue | null>();
  const visit = (path: string, value: Json | undefined): void => {
    if (path.split(".").length > MAX_NAME_PARTS) throw illegalArgument(`setting [${path}] is nested too deeply`);
    if (isObject(value)) {
      for (const [key, inner] of Object.entries(value)) visit(`${path}.${key}`, inner);
    } else if (value !== undefined) {
      const name = path.startsWith(prefix) ? path : prefix + path;
      flat.set(
        name,
        isArray(value) ? value.map((item) => listItem(name, item)) : value === null ? null : String(value),
      );
    }
  };
  for (const [key, value] of Object.entries(json)) visit(key, value);
  return Object.fromEntries(flat);
}

function listItem(name: string, item: Json): string {
  if (typeof item === "object") throw illegalArgument(`the list in setting [${name}] may hold only plain values`);
  return String(item);
}

/** Resets come first, so that one request can clear `a.*` and set `a.b`. */
export function applyUpdate(current: Settings, update: SettingsUpdate): Settings {
  const resets = Object.keys(update).filter((name) => update[name] === null);
  return Object.fromEntries([
    ...Object.entries(current).filter(([name]) => !matchesAnyWildcard(resets, name)),
    ...Object.entries(update).filter((entry): entry is [string, SettingValue] => entry[1] !== null),
  ]);
}

/** The names that were added, removed or given another value. */
export function changedNames(before: Settings, after: Settings): string[] {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...names].filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
}

/** As responses show settings: sorted, and nested unless `flat`. */
export function renderSettings(settings: Settings, flat = false): JsonObject {
  const entries = Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1));
  return flat ? Object.fromEntries(entries) : nest(entries);
}

function nest(entries: readonly [string, SettingValue][]): JsonObject {
  const values = new Map<string, Json>();
  const groups = new Map<string, [string, SettingValue][]>();
  for (const [name, value] of entries) {
    const dot = name.indexOf(".");
    const head = name.slice(0, dot);
    // Where `a` has a value of its own, `a.b` cannot go inside it and keeps its dot.
    if (dot < 0 || (values.has(head) && !groups.has(head))) {
      values.set(name, value);
      continue;
    }
    const group = groups.get(head) ?? [];
    group.push([name.slice(dot + 1), value]);
    groups.set(head, group);
    values.set(head, null);
  }
  for (const [head, group] of groups) values.set(head, nest(group));
  return Object.fromEntries(values);
}
