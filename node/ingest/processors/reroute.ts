import { illegalArgument, quoted } from "../../base/errors.js";
import { toText } from "../../script/values.js";
import { wrongType, type IngestDocument } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";
import type { Template } from "../templates.js";

const PARTS = ["type", "dataset", "namespace"] as const;
const MAX_PART_LENGTH = 100;

/** The field may be nested, or have dots in its name. */
function lookUp(document: IngestDocument, field: string): string | undefined {
  const value = document.find(field) ?? document.ctx.get(field);
  if (value === null || typeof value === "string") return value ?? undefined;
  throw wrongType(field, value, "lang.String");
}

/** The first of the option's values that is fixed, or names a field that is there. */
function partOption(options: Options, part: string): Template<string | undefined> {
  const forbidden = part === "namespace" ? /[\\/*?"<>| ,#:]/g : /[\\/*?"<>| ,#:-]/g;
  const clean = (text: string): string => text.toLowerCase().slice(0, MAX_PART_LENGTH).replace(forbidden, "_");
  const choices = (options.strings(part) ?? [`{{data_stream.${part}}}`]).map((text): Template<string | undefined> => {
    const field = /^\{\{\{?([^{}]+)\}?\}\}$/.exec(text)?.[1].trim();
    if (field !== undefined) return (document) => lookUp(document, field);
    if (clean(text) !== text) throw options.fail(part, `'${text}' contains disallowed characters`);
    return () => text;
  });
  return (document) => {
    for (const choice of choices) {
      const value = choice(document);
      if (value !== undefined) return clean(value);
    }
    return undefined;
  };
}

function setField(document: IngestDocument, field: string, value: string): void {
  if (document.ctx.has(field)) document.ctx.set(field, value);
  else document.set(field, value);
}

export function reroute(options: Options): Processor {
  const destination = options.string("destination");
  if (destination !== undefined && PARTS.some((part) => options.has(part))) {
    throw options.fail("destination", "can only be set if type, dataset, and namespace are not set");
  }
  const choosers = PARTS.map((part) => partOption(options, part));
  const streamFor = (document: IngestDocument): string => {
    const index = toText(document.ctx.get("_index"));
    const current = /^([^-]*)-([^-]*)-(.*)$/s.exec(index)?.slice(1);
    if (!current) {
      throw illegalArgument(
        `invalid data stream name: [${quoted(index)}]; must follow naming scheme <type>-<dataset>-<namespace>`,
      );
    }
    const values = choosers.map((choose, i) => choose(document) ?? current[i]);
    PARTS.forEach((part, i) => setField(document, `data_stream.${part}`, values[i]));
    if (lookUp(document, "event.dataset") !== undefined) setField(document, "event.dataset", values[1]);
    return values.join("-");
  };
  return (document) => {
    document.set("_index", destination ?? streamFor(document));
    document.halt = "rerouted";
  };
}
