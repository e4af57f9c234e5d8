/** In a time series index, the values of a document's dimensions say which series it belongs to. */
import { hash } from "node:crypto";
import type { JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import { isObjectType, joinPath, membersOf, typeOf, walkDefinitions } from "./definition/definitions.js";
import type { Mapping } from "./mapping.js";
import { Entry, type IndexedField, type ParsedDocument } from "./parsed-document.js";

export const SERIES_FIELD = "_tsid";
/** 120 bits. */
const SERIES_HASH_CHARS = 20;

export function isTimeSeries(settings: Settings): boolean {
  return settings["index.mode"] === "time_series";
}

/** The fields that stand in a source, so neither objects, aliases nor multi-fields. */
export function* sourceFields(parent: JsonObject, parentPath = ""): Generator<[path: string, definition: JsonObject]> {
  for (const [name, definition] of membersOf(parent, "properties")) {
    const path = joinPath(parentPath, name);
    if (isObjectType(typeOf(definition))) yield* sourceFields(definition, path);
    else if (definition.type !== "alias") yield [path, definition];
  }
}

export function dimensionsOf(mapping: JsonObject): string[] {
  return [...walkDefinitions(mapping)].filter(([, field]) => field.time_series_dimension).map(([path]) => path);
}

export function seriesHash(dimensions: string | Uint8Array): string {
  return hash("sha256", dimensions, "base64url").slice(0, SERIES_HASH_CHARS);
}

function describeEntry({ fields, kinds, starts, ends, numbers, source, extra }: ParsedDocument, i: number): string {
  const { path } = fields[i];
  if (kinds[i] === Entry.NUMBER) return JSON.stringify([path, numbers[i], starts[i]]);
  const [bytes, offset] = starts[i] < source.length ? [source, 0] : [extra, source.length];
  const term = Buffer.from(bytes.buffer, bytes.byteOffset + starts[i] - offset, ends[i] - starts[i]);
  return JSON.stringify([path, term.toString("latin1")]);
}

/** Has `parse` add a hash of the dimensions as they are indexed, so that their order and spelling do not matter. */
export function withSeriesField(
  mapping: JsonObject,
  field: IndexedField,
  parse: Mapping["parseDocument"],
): Mapping["parseDocument"] {
  const dimensions = new Set(dimensionsOf(mapping));
  return (document, into) => {
    const addition = parse(document, into);
    if (addition) return addition;
    const entries: string[] = [];
    for (let i = 0; i < into.length; i++) if (dimensions.has(into.fields[i].path)) entries.push(describeEntry(into, i));
    into.addKeyword(field, seriesHash(entries.sort().join()));
    return undefined;
  };
}
