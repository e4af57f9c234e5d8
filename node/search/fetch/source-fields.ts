/** The values that `fields` and `stored_fields` read from a hit's source, as the mapping understands them. */
import { illegalArgument } from "../../base/errors.js";
import { isObject, parseJson, type Json, type JsonObject } from "../../base/json.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";
import { shortestFloat } from "../execution/shortest-float.js";
import type { ShardContext } from "../shard-context.js";
import type { ShardReader } from "../shard-reader.js";
import type { FieldRequest } from "./fetch-options.js";
import type { FetchedDocument } from "./fetched-document.js";
import { expandFields } from "./field-names.js";
import { fieldValues, forEachLeaf, valuesAt } from "./source-values.js";

type Entry = readonly [name: string, values: readonly Json[]];

/** Gives the entries of a hit's `fields`. Those without a value are dropped later. */
export type FieldsReader = (document: FetchedDocument) => Entry[];

interface SourceField {
  readonly name: string;
  readonly field: FieldType;
  /** Nothing for a value that was not indexed. */
  readonly show: (value: Json) => Json | undefined;
}

const METADATA = new Map<string, (document: FetchedDocument, index: string) => Json>([
  ["_id", ({ stored }) => stored.id],
  ["_index", (_, index) => index],
  ["_version", ({ stored }) => stored.version],
  ["_seq_no", ({ stored }) => stored.seqNo],
]);

/** What every document has outside its source. Only a full name asks for it. */
export function metadataFields({ reader }: ShardContext, requests: readonly FieldRequest[]): FieldsReader {
  const wanted = [...METADATA].filter(([name]) => requests.some(({ field }) => field === name));
  return (document) => wanted.map(([name, read]) => [name, [read(document, reader.indexName)]]);
}

export function storedFields(
  { reader, now }: { readonly reader: Pick<ShardReader, "mapping">; readonly now: number },
  patterns: readonly string[],
): (document: Pick<FetchedDocument, "stored">) => Entry[] {
  const fields = patterns
    .flatMap((pattern) => expandFields(reader.mapping, pattern))
    .filter(([, field]) => field.stored && field.nestedPath === undefined)
    .map(([name, field]) => ({ name, field, show: presenter(field, undefined, now) }));
  if (fields.length === 0) return () => [];
  // A stored field shows even where the mapping hides it from `_source`.
  return ({ stored }) => {
    const source = parseJson(stored.source) as JsonObject;
    return fields.map((field) => [field.name, shownValues(field, source, undefined)]);
  };
}

export function requestedFields({ reader, now }: ShardContext, requests: readonly FieldRequest[]): FieldsReader {
  const { mapping, indexName } = reader;
  if (!mapping.source.enabled) {
    throw illegalArgument(
      `Unable to retrieve the requested [fields] since _source is disabled in the mappings for index [${indexName}]`,
    );
  }
  const fields = requests.flatMap(({ field: pattern, format }) =>
    expandFields(mapping, pattern).map(([name, field]) => {
      const applies = !pattern.includes("*") || (field.storage === "number" && field.family === "date");
      return { name, field, show: presenter(field, applies ? format : undefined, now) };
    }),
  );
  const unmapped = requests.filter((request) => request.includeUnmapped).map(({ field }) => field);
  return (document) => [
    ...underPath(document.nested, readLevel(mapping, fields, document.parsed, document.nestedPath)),
    ...(unmapped.length > 0 ? readUnmapped(mapping, unmapped, document) : []),
  ];
}

/** A nested hit shows its fields as its root would, if the hit were the only object at each level. */
function underPath(nested: FetchedDocument["nested"], entries: Entry[]): Entry[] {
  if (!nested) return entries;
  const found = underPath(nested._nested, entries).filter(([, values]) => values.length > 0);
  return found.length > 0 ? [[nested.field, [Object.fromEntries(found)]]] : [];
}

/** The fields of the document, or of one of its objects at `base`. Those of nested objects stay grouped by object. */
function readLevel(mapping: Mapping, fields: readonly SourceField[], source: JsonObject, base?: string): Entry[] {
  const relative = (path: string): string => (base === undefined ? path : path.slice(base.length + 1));
  const entries: Entry[] = [];
  const children = new Set<string>();
  for (const field of fields) {
    let path = field.field.nestedPath;
    if (path === base) {
      entries.push([relative(field.name), shownValues(field, source, base)]);
      continue;
    }
    while (path !== undefined && mapping.object(path)?.nestedPath !== base) path = mapping.object(path)?.nestedPath;
    if (path !== undefined) children.add(path);
  }
  for (const path of children) {
    const objects = valuesAt(source, relative(path))
      .filter(isObject)
      .map((object) => readLevel(mapping, fields, object, path).filter(([, values]) => values.length > 0));
    entries.push([
      relative(path),
      objects.filter((found) => found.length > 0).map((found) => Object.fromEntries(found)),
    ]);
  }
  return entries;
}

function readUnmapped(mapping: Mapping, patterns: readonly string[], document: FetchedDocument): Entry[] {
  const found = new Map<string, Json[]>();
  forEachLeaf(document.parsed, document.nestedPath ?? "", (path, leaf) => {
    if (mapping.field(path) || !matchesAnyWildcard(patterns, path)) return;
    if (!found.get(path)?.push(leaf)) found.set(path, [leaf]);
  });
  return [...found];
}

function shownValues({ field, show }: SourceField, source: JsonObject, base: string | undefined): Json[] {
  if (field.storage === "keyword" && field.constant !== undefined) return [field.constant];
  return fieldValues(source, field, base)
    .map(show)
    .filter((value) => value !== undefined);
}

function presenter(field: FieldType, format: string | undefined, now: number): SourceField["show"] {
  if (field.presenter) return field.presenter(format);
  if (format !== undefined && !(field.storage === "number" && field.family === "date")) {
    throw illegalArgument(`Field [${field.path}] of type [${field.type}] doesn't support formats.`);
  }
  if (field.storage === "text") return (value) => (typeof value === "object" ? undefined : String(value));
  if (field.storage === "keyword") {
    const terms = field.valueFormat({ now });
    return (value) => {
      const term = field.fromSource(value);
      return term && terms.format(term);
    };
  }
  const numbers = field.valueFormat({ format, now });
  const isSingle = field.type === "float" || field.type === "half_float";
  return (value) => {
    const stored = field.fromSource(value);
    if (stored === undefined) return undefined;
    return isSingle ? shortestFloat(Number(stored)) : numbers.format(stored);
  };
}
