import { didYouMean } from "./did-you-mean.js";
import { parsingError, type TrawlError } from "./errors.js";
import { isArray, isObject, own, stringifyJson, type Json, type JsonObject } from "./json.js";

export const DECIMAL_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Reads one object of a request, coercing as Elasticsearch does ("3" is a number, "true" a boolean, null is absent).
 * `finish` refuses any key that nobody asked for, so that nothing a user sends is silently ignored.
 */
export class JsonFields {
  readonly source: JsonObject;
  readonly #asked: string[] = [];

  constructor(
    value: Json | undefined,
    readonly owner: string,
    readonly fail: (reason: string) => TrawlError = parsingError,
  ) {
    if (!isObject(value)) throw fail(`[${owner}] must be an object, but got ${describe(value)}`);
    this.source = value;
  }

  any(key: string): Exclude<Json, null> | undefined {
    this.#asked.push(key);
    return own(this.source, key) ?? undefined;
  }

  string(key: string): string | undefined {
    const value = this.any(key);
    return value === undefined ? undefined : this.#text(key, value);
  }

  number(key: string): number | undefined {
    const value = this.any(key);
    if (value === undefined || typeof value === "number") return value;
    if (typeof value === "bigint" || (typeof value === "string" && DECIMAL_NUMBER.test(value))) return Number(value);
    throw this.#mistyped(key, "a number", value);
  }

  integer(key: string): number | undefined {
    const value = this.number(key);
    return value === undefined ? undefined : Math.trunc(value);
  }

  boolean(key: string): boolean | undefined {
    const value = this.any(key);
    if (value === undefined || typeof value === "boolean") return value;
    if (value === "true" || value === "false") return value === "true";
    throw this.#mistyped(key, "true or false", value);
  }

  object(key: string): JsonObject | undefined {
    const value = this.any(key);
    if (value === undefined || isObject(value)) return value;
    throw this.#mistyped(key, "an object", value);
  }

  /** An array, or one value standing for an array of itself. */
  list(key: string): readonly Json[] | undefined {
    const value = this.any(key);
    return value === undefined || isArray(value) ? value : [value];
  }

  strings(key: string): string[] | undefined {
    return this.list(key)?.map((item) => this.#text(key, item));
  }

  /** One of some lower-case words, in any case. */
  choice<const T extends string>(key: string, choices: readonly T[]): T | undefined {
    const value = this.string(key);
    if (value === undefined) return undefined;
    const choice = choices.find((word) => word === value.toLowerCase());
    if (choice === undefined) throw this.#mistyped(key, `one of [${choices.join(", ")}]`, value);
    return choice;
  }

  /** For `fields.string(key) ?? fields.missing(key)`. */
  missing(key: string): never {
    throw this.fail(`[${this.owner}] requires [${key}]`);
  }

  finish(): void {
    const unknown = Object.keys(this.source).find((key) => !this.#asked.includes(key));
    if (unknown !== undefined)
      throw this.fail(`[${this.owner}] unknown field [${unknown}]${didYouMean(unknown, this.#asked)}`);
  }

  #text(key: string, value: Json): string {
    if (typeof value === "object") throw this.#mistyped(key, "a string", value);
    return String(value);
  }

  #mistyped(key: string, expected: string, value: Json): TrawlError {
    return this.fail(`[${this.owner}] field [${key}] must be ${expected}, but got ${describe(value)}`);
  }
}

function describe(value: Json | undefined): string {
  return value === undefined ? "nothing" : stringifyJson(value).slice(0, 100);
}
