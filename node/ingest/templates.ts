import { compileTemplate, type Escaping } from "../script/mustache.js";
import { JavaList, JavaMap, toText, type Value } from "../script/values.js";
import type { IngestDocument } from "./ingest-document.js";

export type Template<Result> = (document: IngestDocument) => Result;

const MEDIA_TYPES = {
  "application/json": "json",
  "text/plain": "text",
  "application/x-www-form-urlencoded": "url",
} as const;

type MediaType = keyof typeof MEDIA_TYPES;

export const MEDIA_TYPE_NAMES = Object.keys(MEDIA_TYPES) as MediaType[];

const onDocumentMeter = (render: () => string): string => render();

export function textTemplate(text: string, escaping: Escaping = "json"): Template<string> {
  if (!text.includes("{{")) return () => text;
  const render = compileTemplate(text, escaping, onDocumentMeter);
  return (document) => render(document.model);
}

/** Every string in the value is a template, keys too. Each document gets lists and objects of its own. */
export function valueTemplate(value: Value, mediaType: MediaType = "application/json"): Template<Value> {
  if (typeof value === "string") return textTemplate(value, MEDIA_TYPES[mediaType]);
  if (value instanceof JavaList) {
    const items = value.items.map((item) => valueTemplate(item, mediaType));
    return (document) => new JavaList(items.map((item) => item(document)));
  }
  if (!(value instanceof JavaMap)) return () => value;
  const entries = value.entries().map(([key, item]) => [textTemplate(toText(key)), valueTemplate(item, mediaType)]);
  return (document) => new JavaMap(entries.map(([key, item]) => [key(document), item(document)]));
}
