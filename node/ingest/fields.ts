/** The options that most processors share: `field`, `target_field` and `ignore_missing`. */
import { illegalArgument } from "../base/errors.js";
import { made, scanned } from "../script/meter.js";
import { JavaList, type Value } from "../script/values.js";
import { javaType, wrongType, type IngestDocument } from "./ingest-document.js";
import type { Options, Processor } from "./options.js";

type Use<Input> = (value: Input, document: IngestDocument, field: string) => void;

/** `ifNull` ends the error for a field that is null. */
export function withField(options: Options, ifNull: string, use: Use<Exclude<Value, null>>): Processor {
  const field = options.required("field");
  const ignoreMissing = options.boolean("ignore_missing");
  return (document) => {
    const value = ignoreMissing ? (document.find(field) ?? null) : document.get(field);
    if (value !== null) use(value, document, field);
    else if (!ignoreMissing) throw illegalArgument(`field [${field}] is null, ${ifNull}`);
  };
}

export function withText(options: Options, ifNull: string, use: Use<string>): Processor {
  return withField(options, ifNull, (value, document, field) => {
    if (typeof value !== "string") throw wrongType(field, value, "lang.String");
    use(scanned(value), document, field);
  });
}

export function withList(options: Options, ifNull: string, use: Use<JavaList>): Processor {
  return withField(options, ifNull, (value, document, field) => {
    if (!(value instanceof JavaList)) throw wrongType(field, value, "util.List");
    use(value, document, field);
  });
}

export function targetOf(options: Options): string {
  return options.string("target_field") ?? options.required("field");
}

/** Changes a string, or each string of a list. */
export function changingText(options: Options, change: (text: string) => Value): Processor {
  const target = targetOf(options);
  const apply = (text: string): Value => {
    const changed = change(scanned(text));
    return typeof changed === "string" ? made(changed) : changed;
  };
  return withField(options, "cannot process it.", (value, document, field) => {
    if (typeof value === "string") return document.set(target, apply(value));
    if (!(value instanceof JavaList)) throw wrongType(field, value, "lang.String");
    const items = value.items.map((item) => {
      if (typeof item === "string") return apply(item);
      const type = item === null ? "null" : javaType(item);
      throw illegalArgument(`a value of type [${type}] in list field [${field}] cannot be cast to [java.lang.String]`);
    });
    document.set(target, new JavaList(items));
  });
}
