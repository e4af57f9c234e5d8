import { JsonFields } from "../../base/json-fields.js";
import { isObject, type Json } from "../../base/json.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { remembered, selectJson, type Selection } from "./select-json.js";

/** Dotted paths, in which `*` stands for anything, dots included. No includes means everything. */
export interface SourcePatterns {
  readonly includes: readonly string[];
  readonly excludes: readonly string[];
}

export interface SourceFilter extends SourcePatterns {
  /** False for `"_source": false`. */
  readonly enabled: boolean;
}

export const WHOLE_SOURCE: SourceFilter = { enabled: true, includes: [], excludes: [] };
export const NO_SOURCE: SourceFilter = { enabled: false, includes: [], excludes: [] };

/** The value of `_source` in a request: a boolean, a pattern, a list of them, or `{includes, excludes}`. */
export function parseSourceFilter(json: Json): SourceFilter {
  if (json === true || json === "true") return WHOLE_SOURCE;
  if (json === false || json === "false") return NO_SOURCE;
  const fields = new JsonFields(isObject(json) ? json : { includes: json }, "_source");
  const includes = [...(fields.strings("includes") ?? []), ...(fields.strings("include") ?? [])];
  const excludes = [...(fields.strings("excludes") ?? []), ...(fields.strings("exclude") ?? [])];
  fields.finish();
  return { enabled: true, includes, excludes };
}

/** A key with dots in it can name something inside what the pattern names. */
function covers(pattern: string, path: string): boolean {
  return matchesWildcard(pattern, path) || matchesWildcard(`${pattern}.*`, path);
}

function mayMatchUnder(pattern: string, prefix: string): boolean {
  const star = pattern.indexOf("*");
  return pattern.startsWith(prefix) || (star >= 0 && prefix.startsWith(pattern.slice(0, star)));
}

function selectionUnder(prefix: string, included: boolean, patterns: SourcePatterns): Selection {
  const includes = included ? [] : patterns.includes.filter((pattern) => mayMatchUnder(pattern, prefix));
  const excludes = patterns.excludes.filter((pattern) => mayMatchUnder(pattern, prefix));
  if (included && excludes.length === 0) return "all";
  if (!included && includes.length === 0) return "none";
  return {
    included,
    member(key) {
      const path = prefix + key;
      if (excludes.some((pattern) => covers(pattern, path))) return "none";
      const wanted = included || includes.some((pattern) => covers(pattern, path));
      return selectionUnder(`${path}.`, wanted, { includes, excludes });
    },
  };
}

const selections = new WeakMap<SourcePatterns, Selection>();

/**
 * The part of a stored source that the patterns select, spelt as it was sent. Pass the same `patterns` object for
 * every hit: what is learnt about paths is kept with it. The result may be `source` itself or a view of a pooled buffer.
 */
export function filterSource(source: Uint8Array, patterns: SourcePatterns): Uint8Array {
  if (patterns.includes.length === 0 && patterns.excludes.length === 0) return source;
  let selection = selections.get(patterns);
  if (selection === undefined) {
    selection = remembered(selectionUnder("", patterns.includes.length === 0, patterns));
    selections.set(patterns, selection);
  }
  return selectJson(source, selection);
}
