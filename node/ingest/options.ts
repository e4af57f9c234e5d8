import { TrawlError } from "../base/errors.js";
import type { StoredScripts } from "../script/script.js";
import { isNumber, JavaList, JavaMap, toText, type Value } from "../script/values.js";
import { javaType, type IngestDocument } from "./ingest-document.js";
import { failureOf } from "./limits.js";
import { textTemplate, type Template } from "./templates.js";

export type Processor = (document: IngestDocument) => void;

/** What a processor may need while it is built. */
export interface Surroundings {
  readonly scripts: StoredScripts;
  /** Builds `{ type: options }`. */
  readonly nested: (definition: JavaMap) => Processor;
}

/** Reads a pipeline's or a processor's options, with Elasticsearch's errors. */
export class Options {
  readonly tag: string | undefined;
  readonly #asked = new Set<Value>();

  constructor(
    private readonly given: JavaMap,
    readonly type?: string,
  ) {
    this.tag = type === undefined ? undefined : this.string("tag");
  }

  /** A null counts as given. */
  has(key: string): boolean {
    return this.given.has(key);
  }

  any(key: string): Exclude<Value, null> | undefined {
    this.#asked.add(key);
    return this.given.get(key) ?? undefined;
  }

  string(key: string): string | undefined {
    const value = this.any(key);
    if (value === undefined || typeof value === "string") return value;
    throw this.#mistyped(key, "string", value);
  }

  required(key: string): string {
    return this.string(key) ?? this.missing(key);
  }

  boolean(key: string, fallback = false): boolean {
    const value = this.any(key) ?? fallback;
    if (typeof value === "boolean") return value;
    if (value === "true" || value === "false") return value === "true";
    throw this.#mistyped(key, "boolean", value);
  }

  integer(key: string): number | undefined {
    const value = this.any(key);
    if (value === undefined) return undefined;
    if (/^-?\d{1,15}$/.test(toText(value))) return Number(toText(value));
    throw this.fail(key, `property cannot be converted to an int [${toText(value)}]`);
  }

  map(key: string): JavaMap | undefined {
    const value = this.any(key);
    if (value === undefined || value instanceof JavaMap) return value;
    throw this.#mistyped(key, "map", value);
  }

  list(key: string): Value[] | undefined {
    const value = this.any(key);
    if (value === undefined || value instanceof JavaList) return value?.items;
    throw this.#mistyped(key, "list", value);
  }

  /** A list, or one string standing for a list of itself. */
  strings(key: string): string[] | undefined {
    const value = this.any(key);
    if (typeof value === "string") return [value];
    return this.list(key)?.map((item) => {
      if (typeof item === "string" || isNumber(item)) return toText(item);
      throw this.fail(key, "property must be a list of strings");
    });
  }

  choice<const Choice extends string>(key: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.string(key);
    const choice = choices.find((each) => each.toLowerCase() === value?.toLowerCase());
    if (value === undefined || choice !== undefined) return choice;
    throw this.fail(key, `value [${value}] is not supported. Valid values are [${choices.join(", ")}]`);
  }

  template(key: string, fallback?: string): Template<string> {
    const text = this.string(key) ?? fallback ?? this.missing(key);
    return this.building(key, () => textTemplate(text));
  }

  /** Has a failure of `build` name the processor and its option. */
  building<Result>(key: string | undefined, build: () => Result): Result {
    try {
      return build();
    } catch (thrown) {
      const error = failureOf(thrown);
      if (!error || error.details.processor_type !== undefined) throw thrown;
      throw new TrawlError(
        error.status,
        error.type,
        error.message,
        { ...error.details, ...this.#place(key) },
        error.cause,
      );
    }
  }

  missing(key: string): never {
    throw this.fail(key, "required property is missing");
  }

  fail(key: string | undefined, problem: string): TrawlError {
    return new TrawlError(
      400,
      "parse_exception",
      key === undefined ? problem : `[${key}] ${problem}`,
      this.#place(key),
    );
  }

  /** Refuses any option that nobody asked for. */
  finish(owner: string): void {
    const unknown = this.given.entries().flatMap(([key]) => (this.#asked.has(key) ? [] : toText(key)));
    if (unknown.length === 0) return;
    const problem = `${owner} doesn't support one or more provided configuration parameters [${unknown.join(", ")}]`;
    throw this.fail(undefined, problem);
  }

  #place(key: string | undefined): Record<string, string | undefined> {
    return { processor_type: this.type, processor_tag: this.tag, property_name: key };
  }

  #mistyped(key: string, wanted: string, value: Exclude<Value, null>): TrawlError {
    return this.fail(key, `property isn't a ${wanted}, but of type [${javaType(value)}]`);
  }
}
