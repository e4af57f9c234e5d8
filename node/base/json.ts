import { randomUUID } from "node:crypto";
import { contentError, TrawlError } from "./errors.js";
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
const MARKED = new RegExp(`"${MARK}(-?\\d+(?:\\.0)?)"`, "g");
const LONG_NUMBER = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const WIDE_INTEGER = /^-?[1-9]\d{15,999}$/;
const decoder = new TextDecoder("utf-8", { fatal: true });

const WHOLE_REAL = /\d(\.0+(?!\d)|[eE])/;

/** By object or array, the keys of its whole numbers that were written like 1.0. Scripts compute differently with those. */
const reals = new WeakMap<object, Set<string>>();

function parseExactly(text: string): Json {
  const marked = text.replace(STRING_OR_NUMBER, (token) => {
    if (WIDE_INTEGER.test(token)) return Number.isSafeInteger(Number(token)) ? token : `"${MARK}${token}"`;
    return WHOLE_REAL.test(token) && Number.isInteger(Number(token)) ? `"${MARK}${token}"` : token;
  });
  return JSON.parse(marked, function (this: object, key, value: Json) {
    if (typeof value !== "string" || !value.startsWith(MARK)) return value;
    const token = value.slice(MARK.length);
    if (WIDE_INTEGER.test(token)) return BigInt(token);
    reals.set(this, (reals.get(this) ?? new Set<string>()).add(key));
    return Number(token);
  }) as Json;
}

export function parseJson(input: string | Uint8Array): Json {
  try {
    const text = typeof input === "string" ? input : decoder.decode(input);
    checkJsonDepth(text);
    const value = JSON.parse(text) as Json;
    const hasScriptReals = text.includes('"params"') && WHOLE_REAL.test(text);
    return hasScriptReals || LONG_NUMBER.test(text) ? parseExactly(text) : value;
  } catch (error) {
    if (error instanceof TrawlError) throw error;
    throw contentError(`malformed JSON: ${(error as Error).message}`);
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

/** Writes 1.0 as 1.0, if `parseJson` read it from a text that holds a script's `params`. */
export function stringifyKeepingReals(value: Json): string {
  const marked = JSON.stringify(value, function (this: object, key, item: Json) {
    if (typeof item === "bigint") return `${MARK}${item}`;
    return typeof item === "number" && Math.abs(item) < 1e21 && reals.get(this)?.has(key) ? `${MARK}${item}.0` : item;
  });
  return marked.replace(MARKED, "$1");
}
