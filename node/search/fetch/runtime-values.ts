import type { Json } from "../../base/json.js";
import { decodePoint } from "../../mapping/geo/point.js";
import { isComputed, ScriptDocument, type ComputedField } from "../scripts/script-document.js";
import type { ShardContext } from "../shard-context.js";
import type { FieldRequest } from "./fetch-options.js";
import { expandFields } from "./field-names.js";
import type { FieldsReader } from "./source-fields.js";

/** The runtime fields among `fields`. Their scripts run for the hits alone. */
export function runtimeValues({ reader, now }: ShardContext, requests: readonly FieldRequest[]): FieldsReader {
  const doc = new ScriptDocument(reader);
  const readerOf = (field: ComputedField, format: string | undefined): (() => Json[]) => {
    if (field.storage === "keyword")
      return () => field.compute(doc).map((term) => field.valueFormat({ now }).format(term));
    if (field.type === "geo_point") {
      return () =>
        field
          .compute(doc)
          .map(decodePoint)
          .map(({ lat, lon }) => ({ type: "Point", coordinates: [lon, lat] }));
    }
    const numbers = field.valueFormat({ format: field.family === "date" ? format : undefined, now });
    return () => field.compute(doc).map((value) => numbers.format(value));
  };
  const columns = requests.flatMap(({ field: pattern, format }) =>
    expandFields(reader.mapping, pattern).flatMap(([name, field]) =>
      isComputed(field) ? { name, read: readerOf(field, format) } : [],
    ),
  );
  return ({ address }) => {
    doc.moveTo(address.segment, address.doc);
    return columns.map(({ name, read }) => [name, read()]);
  };
}
