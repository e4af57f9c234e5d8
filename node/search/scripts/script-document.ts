import { parseJson, type Json, type JsonObject } from "../../base/json.js";
import { instantFromNanos } from "../../mapping/dates/date-format.js";
import type { FieldType, KeywordFieldType, NumberFieldType, Numeric } from "../../mapping/field-type.js";
import { decodePoint } from "../../mapping/geo/point.js";
import type { Mapping } from "../../mapping/mapping.js";
import { filterSource } from "../../mapping/source/source-filter.js";
import { illegal } from "../../script/casts.js";
import { readValue, toValue } from "../../script/json-values.js";
import { BytesRef, DocLookup, Point } from "../../script/library/documents.js";
import { Temporal } from "../../script/library/temporal.js";
import { made, meter } from "../../script/meter.js";
import { double, type Value } from "../../script/values.js";
import { ColumnValues } from "../fetch/column-values.js";
import { fieldValues } from "../fetch/source-values.js";
import type { ShardReader } from "../shard-reader.js";

const decoder = new TextDecoder();

/** A runtime field, which can give what its column would hold for one document. */
export type ComputedField =
  | (NumberFieldType & { compute(doc: ScriptDocument): Numeric[] })
  | (KeywordFieldType & { compute(doc: ScriptDocument): Uint8Array[] });

export function isComputed<Field extends FieldType>(field: Field): field is Field & ComputedField {
  return "compute" in field;
}

const ascending = (values: Numeric[]): Numeric[] => values.sort((a, b) => (a < b ? -1 : Number(a > b)));

/** Finds a field's reader once. */
abstract class MappedDocument extends DocLookup {
  readonly #readers = new Map<string, () => Value[]>();

  constructor(private readonly mapping: Mapping) {
    super();
  }

  has(name: string): boolean {
    return this.mapping.field(name) !== undefined;
  }

  values(name: string): Value[] {
    let read = this.#readers.get(name);
    if (!read) this.#readers.set(name, (read = this.readerOf(name)));
    return read();
  }

  protected readerOf(name: string): () => Value[] {
    const field = this.mapping.field(name);
    if (!field) throw illegal(`No field found for [${name}] in mapping`);
    if (field.type === "binary") return () => this.sourceValues(field).map(toBytes);
    if (field.storage === "text") {
      throw illegal(
        `Fielddata is disabled on [${name}]. Text fields are not optimised for operations that require per-document field data. Please use a keyword field instead.`,
      );
    }
    if (!field.aggregatable || (field.family === "opaque" && field.type !== "geo_point")) {
      throw illegal(`Field [${name}] of type [${field.type}] has no doc values`);
    }
    if (field.storage === "number") {
      const [read, wrap] = [this.numbers(field), numberWrapper(field)];
      return () => read().map(wrap);
    }
    const [read, format] = [this.terms(field), field.valueFormat({ now: 0 })];
    return () => read().map((term) => (meter.allocate(term.length), toValue(format.format(term))));
  }

  protected abstract numbers(field: NumberFieldType): () => Numeric[];
  protected abstract terms(field: KeywordFieldType): () => Uint8Array[];
  protected abstract sourceValues(field: FieldType): Json[];
}

function toBytes(json: Json): Value {
  return new BytesRef(Buffer.from(made(typeof json === "string" ? json : ""), "base64"));
}

function numberWrapper({ family, type }: NumberFieldType): (stored: Numeric) => Value {
  if (family === "boolean") return (stored) => stored === 1;
  if (family === "opaque") return (stored) => new Point(decodePoint(stored));
  if (family === "float") return (stored) => double(Number(stored));
  if (family === "integer") return (stored) => BigInt.asIntN(64, BigInt(stored));
  if (type === "date_nanos") return (stored) => new Temporal("ZonedDateTime", instantFromNanos(BigInt(stored)));
  return (stored) => new Temporal("ZonedDateTime", { millis: Number(stored), nanos: 0 });
}

/** A script's `doc`. It reads through cursors, so it lives inside one `withScratch`. */
export class ScriptDocument extends MappedDocument {
  readonly address = { segment: 0, doc: 0 };

  constructor(readonly reader: ShardReader) {
    super(reader.mapping);
  }

  moveTo(segment: number, doc: number): void {
    this.address.segment = segment;
    this.address.doc = doc;
  }

  source(): Value {
    return readValue(decoder.decode(this.visibleSource()));
  }

  /** Of a nested document, its root's. */
  #stored(): { id: string; version: number; source: Uint8Array } {
    const { segment } = this.reader.segments[this.address.segment];
    const roots = segment.roots();
    let { doc } = this.address;
    while (roots && !((roots[doc >> 3] >> (doc & 7)) & 1)) doc++;
    const stored = segment.document(doc);
    meter.spend(100 + stored.source.length / 8);
    return stored;
  }

  visibleSource(): Uint8Array {
    const { source } = this.reader.mapping;
    if (!source.enabled) return Buffer.from("{}");
    return filterSource(this.#stored().source, source);
  }

  protected override readerOf(name: string): () => Value[] {
    if (name === "_index") return () => [this.reader.indexName];
    if (name === "_id") return () => [this.#stored().id];
    return name === "_version" ? () => [BigInt(this.#stored().version)] : super.readerOf(name);
  }

  protected numbers(field: NumberFieldType): () => Numeric[] {
    if (isComputed(field)) return () => ascending(field.compute(this));
    const column = new ColumnValues(this.reader, field.path);
    return () => column.numbers(this.address);
  }

  protected terms(field: KeywordFieldType): () => Uint8Array[] {
    if (isComputed(field)) return () => field.compute(this).sort((a, b) => Buffer.compare(a, b));
    const column = new ColumnValues(this.reader, field.path);
    return () => column.terms(this.address);
  }

  protected sourceValues(field: FieldType): Json[] {
    return fieldValues(parseJson(this.#stored().source) as JsonObject, field);
  }
}

/** The `doc` of a document that is in no index: what its columns would hold. */
export class UnindexedDocument extends MappedDocument {
  constructor(
    mapping: Mapping,
    private readonly source: JsonObject,
  ) {
    super(mapping);
  }

  protected numbers(field: NumberFieldType): () => Numeric[] {
    const values = this.sourceValues(field).flatMap((json) => field.fromSource(json) ?? []);
    return () => ascending(values);
  }

  protected terms(field: KeywordFieldType): () => Uint8Array[] {
    const terms = this.sourceValues(field).flatMap((json) =>
      [field.fromSource(json)].filter((term) => term !== undefined),
    );
    terms.sort((a, b) => Buffer.compare(a, b));
    return () => terms.filter((term, i) => i === 0 || Buffer.compare(term, terms[i - 1]) !== 0);
  }

  protected sourceValues(field: FieldType): Json[] {
    return fieldValues(this.source, field);
  }
}
