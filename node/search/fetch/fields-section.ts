import { illegalArgument } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import { ColumnValues } from "./column-values.js";
import type { FetchOptions, FieldRequest } from "./fetch-options.js";
import type { FetchedDocument } from "./fetched-document.js";
import { expandFields } from "./field-names.js";
import { runtimeValues } from "./runtime-values.js";
import { scriptFields } from "./script-fields.js";
import { metadataFields, requestedFields, storedFields, type FieldsReader } from "./source-fields.js";

/** Gives a hit's `fields`, from `stored_fields`, `docvalue_fields` and `fields`; nothing if the request has none. */
export function fieldsSection(
  context: ShardContext,
  options: FetchOptions,
): ((document: FetchedDocument) => Json | undefined) | undefined {
  const readers: FieldsReader[] = [];
  if (options.storedFields.length > 0) readers.push(storedFields(context, options.storedFields));
  if (options.docValueFields.length > 0) readers.push(docValueFields(context, options.docValueFields));
  if (options.fields.length > 0)
    readers.push(requestedFields(context, options.fields), runtimeValues(context, options.fields));
  if (options.scriptFields.length > 0) readers.push(scriptFields(context, options.scriptFields));
  if (readers.length === 0) return undefined;
  readers.push(metadataFields(context, [...options.docValueFields, ...options.fields]));
  return (document) => {
    const found = readers.flatMap((read) => read(document)).filter(([, values]) => values.length > 0);
    return found.length > 0 ? Object.fromEntries(found) : undefined;
  };
}

function docValueFields(context: ShardContext, requests: readonly FieldRequest[]): FieldsReader {
  const { mapping, settings } = context.reader;
  const named = requests.flatMap(({ field: pattern, format }) =>
    expandFields(mapping, pattern)
      .filter(
        ([, field]) =>
          (field.storage !== "text" && field.aggregatable && field.family !== "opaque") || !pattern.includes("*"),
      )
      .map(([name, field]) => ({ name, field, format })),
  );
  const setting = "index.max_docvalue_fields_search";
  const limit = Number(settings[setting] ?? 100);
  const count = Math.max(named.length, requests.length);
  if (count > limit) {
    throw illegalArgument(
      `Trying to retrieve too many docvalue_fields. Must be less than or equal to: [${limit}] but was [${count}]. ` +
        `This limit can be set by changing the [${setting}] index level setting.`,
    );
  }
  // A field that is asked for in several formats lists its values in each.
  const columns = new Map<string, Map<string | undefined, (address: DocAddress) => Json[]>>();
  for (const { name, field, format } of named) {
    if (!columns.has(name)) columns.set(name, new Map());
    columns.get(name)!.set(format, columnReader(context, field, format));
  }
  return ({ address }) =>
    Array.from(columns, ([name, readers]) => [name, [...readers.values()].flatMap((read) => read(address))]);
}

function columnReader(
  { reader, now }: ShardContext,
  field: FieldType,
  format: string | undefined,
): (address: DocAddress) => Json[] {
  if (field.storage === "text" || !field.aggregatable) {
    throw illegalArgument(
      `Field [${field.path}] of type [${field.type}] has no doc values. Use a keyword field, or the [fields] option.`,
    );
  }
  const column = new ColumnValues(reader, field.path);
  if (field.storage === "keyword") {
    const terms = field.valueFormat({ format, now });
    return (address) => column.terms(address).map((term) => terms.format(term));
  }
  const numbers = field.valueFormat({ format, now });
  return (address) => column.numbers(address).map((value) => numbers.format(value));
}
