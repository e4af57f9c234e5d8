/** Which field types and parts of analysis the cluster's indices use. */
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";

/** The names that one index uses, with repeats, by the list of the response that counts them. */
type Uses = Readonly<Record<string, readonly string[]>>;

const PARTS = ["char_filter", "tokenizer", "filter"];
const ANALYZER_PARAMETERS = ["analyzer", "search_analyzer", "search_quote_analyzer"];
const DEFINITION_KEY = /^index\.analysis\.(char_filter|tokenizer|filter|analyzer)\.([^.]+)\./;

/** An index's metadata is immutable, and seldom changes. */
const known = new WeakMap<IndexMetadata, Uses>();

function fieldsOf(parent: JsonObject): JsonObject[] {
  return [parent.properties, parent.fields]
    .flatMap((fields) => (isObject(fields) ? Object.values(fields) : []))
    .flatMap((field) => (isObject(field) ? [field, ...fieldsOf(field)] : []));
}

function namesIn(value: Json | undefined): string[] {
  return [value]
    .flat()
    .flatMap((names) => (typeof names === "string" ? names.split(",").map((name) => name.trim()) : []));
}

function findUses({ settings, mapping }: IndexMetadata): Uses {
  const keys = Object.keys(settings).flatMap((key) => [DEFINITION_KEY.exec(key) ?? []]);
  const defined = (kind: string): string[] => [...new Set(keys.filter((key) => key[1] === kind).map((key) => key[2]))];
  const options = (kind: string, option: string, fallback?: string): string[] =>
    defined(kind).flatMap((name) => namesIn(settings[`index.analysis.${kind}.${name}.${option}`] ?? fallback));
  const builtIn = (kind: string, names: readonly string[]): string[] => {
    const own = new Set(defined(kind));
    return names.filter((name) => !own.has(name));
  };
  const fields = fieldsOf(mapping);
  const analyzers = fields.flatMap((field) => ANALYZER_PARAMETERS.flatMap((name) => namesIn(field[name])));
  return {
    field_types: fields.flatMap(({ type }) => namesIn(type ?? "object")),
    ...Object.fromEntries(PARTS.map((kind) => [`${kind}_types`, options(kind, "type")])),
    analyzer_types: options("analyzer", "type", "custom"),
    ...Object.fromEntries(PARTS.map((kind) => [`built_in_${kind}s`, builtIn(kind, options("analyzer", kind))])),
    built_in_analyzers: builtIn("analyzer", analyzers),
  };
}

function tally(byIndex: readonly (readonly string[])[]): JsonObject[] {
  const counts = new Map<string, { name: string; count: number; index_count: number }>();
  for (const names of byIndex) {
    for (const name of names) {
      if (!counts.has(name)) counts.set(name, { name, count: 0, index_count: 0 });
      counts.get(name)!.count++;
    }
    for (const name of new Set(names)) counts.get(name)!.index_count++;
  }
  return [...counts.keys()].sort().map((name) => counts.get(name)!);
}

export function describeUsage(indices: readonly IndexMetadata[]): JsonObject {
  const uses = indices.map((index) => known.get(index) ?? known.set(index, findUses(index)).get(index)!);
  const lists = (...names: string[]): JsonObject =>
    Object.fromEntries(names.map((name) => [name, tally(uses.map((each) => each[name]))]));
  return {
    mappings: lists("field_types"),
    analysis: lists(...[...PARTS, "analyzer"].flatMap((kind) => [`${kind}_types`, `built_in_${kind}s`])),
  };
}
