import { randomUUID } from "node:crypto";
import { TrawlError } from "./errors.js";
import { checkJsonDepth } from "./json-depth.js";
import type { Json, JsonObject } from "./json-value.js";

export type { Json, JsonObject };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** The value under a user-chosen key, never an inherited one. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

// JSON.parse and JSON.stringify cannot carry a bigint, so it travels as a string behind a mark that no user can guess.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const LONG_NUMBER = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const WIDE_INTEGER = /^-?[1-9]\d{15,999}$/;
const decoder = new TextDecoder("utf-8", { fatal: true });

function parseWithBigints(text: string): Json {
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    WIDE_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: Json) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  ) as Json;
}

export function parseJson(input: string | Uint8Array): Json {
  try {
    const text = typeof input === "string" ? input : decoder.decode(input);
    checkJsonDepth(text);
    const value = JSON.parse(text) as Json;
    return LONG_NUMBER.test(text) ? parseWithBigints(text) : value;
  } catch (error) {
    if (error instanceof TrawlError) throw error;
    throw new TrawlError(400, "x_content_parse_exception", `malformed JSON: ${(error as Error).message}`);
  }
}

export function stringifyJson(value: Json): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer is several times slower, so only values that hold a bigint pay for it.
    const marked = JSON.stringify(value, (_, item: Json) => (typeof item === "bigint" ? `${MARK}${item}` : item));
    return marked.replace(MARKED, "$1");
  }
}
