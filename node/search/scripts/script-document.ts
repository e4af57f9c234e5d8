import { DocLookup } from "../../script/library/documents.js";
import { illegal } from "../../script/casts.js";
import { readValue, toValue } from "../../script/json-values.js";
import { double, type Value } from "../../script/values.js";
import { ColumnValues } from "../fetch/column-values.js";
import type { DocAddress, ShardReader } from "../shard-reader.js";

type FieldReader = (address: DocAddress) => Value[];

const decoder = new TextDecoder();

/** A script's `doc`. It reads through cursors, so it lives inside one `withScratch`. */
export class ScriptDocument extends DocLookup {
  readonly address = { segment: 0, doc: 0 };
  readonly #fields = new Map<string, FieldReader>();

  constructor(readonly reader: ShardReader) {
    super();
  }

  moveTo(segment: number, doc: number): void {
    this.address.segment = segment;
    this.address.doc = doc;
  }

  has(field: string): boolean {
    return this.reader.mapping.field(field) !== undefined;
  }

  values(field: string): Value[] {
    let read = this.#fields.get(field);
    if (!read) this.#fields.set(field, (read = this.#readerOf(field)));
    return read(this.address);
  }

  source(): Value {
    const { segment, doc } = this.address;
    return readValue(decoder.decode(this.reader.segments[segment].segment.document(doc).source));
  }

  #readerOf(name: string): FieldReader {
    const { reader } = this;
    const field = reader.mapping.field(name);
    if (!field) throw illegal(`No field found for [${name}] in mapping`);
    if (field.storage === "text" || !field.aggregatable)
      throw illegal(`Field [${name}] of type [${field.type}] has no doc values`);
    const column = new ColumnValues(reader, field.path);
    if (field.storage === "keyword") {
      const format = field.valueFormat({ now: 0 });
      return (address) => column.terms(address).map((term) => toValue(format.format(term)));
    }
    const wrap = {
      integer: BigInt,
      float: (stored: number | bigint) => double(Number(stored)),
      date: BigInt,
      boolean: Boolean,
      opaque: BigInt,
    }[field.family];
    return (address) => column.numbers(address).map((stored) => wrap(stored));
  }
}
