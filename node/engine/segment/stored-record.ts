/**
 * A stored document, as it stands in a buffer and inside a compressed block. Numbers are varints.
 *
 *   record = length (idLength id routingLength+1 routing version seqNo primaryTerm source)?
 *
 * A nested document's record has length 0, and a routing length of 0 stands for none.
 */
import { bytes, scratch, u8, withScratch, type Address } from "../../kernels/heap.js";
import type { StoredDocument } from "./segment.js";

function varintBytes(value: number): number {
  let length = 1;
  for (; value >= 0x80; value /= 0x80) length++;
  return length;
}

function writeVarint(at: Address, value: number): Address {
  for (; value >= 0x80; value = Math.floor(value / 0x80)) u8[at++] = (value % 0x80) | 0x80;
  u8[at] = value;
  return at + 1;
}

/** For a short ASCII string, such as an id, a loop is faster than the call into native code. */
function utf8Bytes(text: string): number {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return Buffer.byteLength(text);
  return text.length;
}

function bodyBytes({ id, routing, version, seqNo, primaryTerm, source }: StoredDocument): number {
  const idBytes = utf8Bytes(id);
  const routingBytes = routing === undefined ? 0 : utf8Bytes(routing);
  const numbers = varintBytes(version) + varintBytes(seqNo) + varintBytes(primaryTerm);
  return varintBytes(idBytes) + idBytes + varintBytes(routingBytes + 1) + routingBytes + numbers + source.length;
}

function writeText(at: Address, text: string, lengthBias: number): Address {
  const length = utf8Bytes(text);
  at = writeVarint(at, length + lengthBias);
  if (length > text.length) bytes.write(text, at, length);
  else for (let i = 0; i < length; i++) u8[at + i] = text.charCodeAt(i);
  return at + length;
}

/** Writes a record into the memory that `reserve` gives for its size, and returns the address of its source. */
export function writeRecord(document: StoredDocument, reserve: (size: number) => Address): Address {
  const length = bodyBytes(document);
  let at = writeText(writeVarint(reserve(varintBytes(length) + length), length), document.id, 0);
  at = document.routing === undefined ? writeVarint(at, 0) : writeText(at, document.routing, 1);
  at = writeVarint(writeVarint(writeVarint(at, document.version), document.seqNo), document.primaryTerm);
  u8.set(document.source, at);
  return at;
}

/** A copy of a root document's record with another sequence number. A nested document's has none. */
export function withSeqNoShifted(record: Uint8Array, shift: number): Uint8Array {
  if (record[0] === 0) return record;
  const document = new RecordCursor(Buffer.from(record.buffer, record.byteOffset, record.length)).read();
  return withScratch(() => {
    let start = 0;
    const sourceAt = writeRecord({ ...document, seqNo: document.seqNo + shift }, (size) => (start = scratch(size)));
    return u8.slice(start, sourceAt + document.source.length);
  });
}

/** Walks the records in some bytes. */
export class RecordCursor {
  /** Where the next record starts. */
  at = 0;

  constructor(readonly records: Buffer) {}

  skip(): void {
    const length = this.#varint();
    this.at += length;
  }

  read(): StoredDocument {
    const length = this.#varint();
    const end = this.at + length;
    const id = this.#text(this.#varint());
    const routingLength = this.#varint();
    const routing = routingLength === 0 ? undefined : this.#text(routingLength - 1);
    const version = this.#varint();
    const seqNo = this.#varint();
    const primaryTerm = this.#varint();
    const source = new Uint8Array(this.records.buffer, this.records.byteOffset + this.at, end - this.at);
    this.at = end;
    return { id, routing, version, seqNo, primaryTerm, source };
  }

  #text(length: number): string {
    return this.records.toString("utf8", this.at, (this.at += length));
  }

  #varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.records[this.at++];
      value += (byte & 0x7f) * scale;
      if (!(byte & 0x80)) return value;
    }
  }
}
