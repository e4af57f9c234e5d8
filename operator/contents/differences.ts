/** Comparing what a spec asks for with what the cluster shows. */
import { isDeepStrictEqual } from "node:util";
import { listed } from "../plan/finding.js";
import type { Change, JsonObject } from "./content-module.js";

export type FlatSettings = Readonly<Record<string, string | readonly string[]>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function own(object: unknown, key: string): unknown {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Each value that is no object, with the keys that lead to it. */
export function leavesOf(value: unknown, keys: readonly string[] = []): [keys: readonly string[], value: unknown][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...keys, key]));
  return value === undefined || value === null ? [] : [[keys, value]];
}

/** As the cluster keeps them: dotted, and as text. Names that lack `prefix` are given it. */
export function flatSettings(settings: unknown, prefix = ""): FlatSettings {
  return Object.fromEntries(
    leavesOf(settings).map(([keys, value]) => {
      const name = keys.join(".");
      return [name.startsWith(prefix) ? name : prefix + name, Array.isArray(value) ? value.map(String) : String(value)];
    }),
  );
}

/** In the form in which the cluster shows it. */
export function shownAlias({ routing, filter, ...alias }: JsonObject): JsonObject {
  const [indexRouting, searchRouting] = [alias.index_routing ?? routing, alias.search_routing ?? routing].map((each) =>
    typeof each === "number" ? String(each) : each || undefined,
  );
  const hasFilter = isObject(filter) && Object.keys(filter).length > 0;
  return { ...alias, ...(hasFilter && { filter }), index_routing: indexRouting, search_routing: searchRouting };
}

/** The paths at which the two differ. Null and a missing key are alike. */
export function differingPaths(live: unknown, wanted: unknown, path = ""): string[] {
  if (!isObject(live) || !isObject(wanted)) return isDeepStrictEqual(live ?? null, wanted ?? null) ? [] : [path];
  return [...new Set([...Object.keys(wanted), ...Object.keys(live)])].flatMap((key) =>
    differingPaths(own(live, key), own(wanted, key), path === "" ? key : `${path}.${key}`),
  );
}

export function differsIn(noun: string, paths: readonly string[]): string {
  return `${noun} differs in ${listed(paths)}`;
}

/** For what one `PUT` replaces whole. `shown` is what a `GET` would show of `body`, if not the same. */
export function putIfDifferent(
  noun: string,
  path: string,
  live: JsonObject | undefined,
  body: JsonObject,
  shown = body,
): Change<never>[] {
  const paths = differingPaths(live, shown);
  if (paths.length === 0) return [];
  return [{ request: { method: "PUT", path, body }, difference: live ? differsIn(noun, paths) : `${noun} is missing` }];
}
