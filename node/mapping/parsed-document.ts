import { TrawlError } from "../base/errors.js";
import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";
import { formatBytes, KIB } from "../base/units.js";

/** How the engine stores one field. Segments know fields by `path` and `storage` alone. */
export interface IndexedField {
  readonly path: string;
  /**
   * `number`: a column. `keyword`: a dictionary, postings without frequencies, and a column of ordinals.
   * `text`: a dictionary, postings with frequencies and positions, and a column of lengths.
   */
  readonly storage: "number" | "keyword" | "text";
}

/** The longest term that a segment holds. */
export const MAX_TERM_BYTES = 32_766;

/** A keyword field of every nested document, which holds the path of its `nested` object. */
export const NESTED_PATH_FIELD: IndexedField = { path: "_nested_path", storage: "keyword" };

/** A number field of the documents that stand for several in aggregations. */
export const DOC_COUNT_FIELD: IndexedField = { path: "_doc_count", storage: "number" };

export const KEY_SEPARATOR = "\0";

/** The keyword field that holds `key\0value` for a field with keys. Readers see each key as the field `path.key`. */
export function keyedField(path: string): IndexedField {
  return { path: `${path}.${KEY_SEPARATOR}`, storage: "keyword" };
}

export const Entry = {
  /** `numbers[i]`. If `ends[i]` is 1 it is a 64-bit integer, and `starts[i]` is what rounding it took away. */
  NUMBER: 0,
  /** One keyword: the bytes `starts[i]..ends[i]`. */
  KEYWORD: 1,
  /** ASCII text for the kernel's standard analyzer. `numbers[i]` is the gap in positions that follows it. */
  STANDARD_TEXT: 2,
  /** One analyzed token, at position `numbers[i]` of the current value. */
  TOKEN: 3,
  /** Ends a value made of tokens. The next value starts `numbers[i]` positions after this one's start. */
  END_TOKENS: 4,
  /** Ends a nested document. The entries after the last of these belong to the root. */
  END_NESTED: 5,
} as const;

const INITIAL_ENTRIES = 256;
const INITIAL_EXTRA_BYTES = 16_384;
const NO_SOURCE = new Uint8Array(0);

/** A tape that has grown past these is not kept for the next document. */
const [KEPT_ENTRIES, KEPT_EXTRA_BYTES] = [32_768, 1024 * KIB];
const LARGE_SOURCE_BYTES = 256 * KIB;
/** Of the ledger's capacity. A document that needs less is never refused: its request has been admitted. */
const ADMITTED_SHARE = 1 / 32;
/** One that needs more would not fit however often it was sent again. */
const MAX_SHARE = 0.8;
/**
 * What indexing takes, in bytes: for each byte of the source (as a string, in the buffer and in the log), for each
 * entry of the tape, for what an entry becomes in a buffer and a segment, and likewise for each byte of ASCII text.
 */
const COSTS = { source: 4, entry: 32, token: 16, value: 48, text: 6 };

/**
 * The values of one document and its nested documents, as a flat tape that is filled again for the next, so that
 * indexing allocates nothing and a document that fails to parse leaves no trace in a segment.
 *
 * Byte ranges count through `source` and on into `extra`, as if the two were joined: a value that stands in the source
 * as it is (no escapes) is never copied. A nested document's entries are contiguous and come before its parent's.
 */
export class ParsedDocument {
  /** If it is set, a document that the ledger has no room for is refused. */
  memory: MemoryLedger | undefined;
  id = "";
  routing: string | undefined;
  source: Uint8Array = NO_SOURCE;
  extra: Buffer = Buffer.allocUnsafeSlow(INITIAL_EXTRA_BYTES);
  extraLength = 0;
  length = 0;
  fields: IndexedField[] = [];
  kinds = new Uint8Array(INITIAL_ENTRIES);
  starts = new Int32Array(INITIAL_ENTRIES);
  ends = new Int32Array(INITIAL_ENTRIES);
  numbers = new Float64Array(INITIAL_ENTRIES);
  #neededBytes = 0;
  #briefBytes = 0;
  #reservation: Reservation | undefined;

  reset(source: Uint8Array): void {
    this.source = source;
    this.length = this.extraLength = 0;
    if (source.length > LARGE_SOURCE_BYTES) this.#need(COSTS.source * source.length);
  }

  /** For memory that is free again before the next value is read. */
  readonly expectBriefly = (bytes: number): void => {
    const more = bytes - this.#briefBytes;
    if (more <= 0) return;
    this.#briefBytes = bytes;
    this.#need(more);
  };

  /** Once the tape is full: makes room for what it will become. */
  expectIndexing(): void {
    if (this.#neededBytes === 0) return;
    let bytes = this.extraLength;
    for (let i = 0; i < this.length; i++) {
      if (this.kinds[i] === Entry.STANDARD_TEXT) bytes += COSTS.text * (this.ends[i] - this.starts[i]);
      bytes += this.kinds[i] === Entry.TOKEN ? COSTS.token : COSTS.value;
    }
    this.#need(bytes);
  }

  /** After the document has been indexed, or has failed. Gives back what a large one took. */
  finish(): void {
    this.source = NO_SOURCE;
    if (this.#neededBytes === 0) return;
    this.#reservation?.release();
    this.#reservation = undefined;
    this.#neededBytes = this.#briefBytes = this.length = this.extraLength = 0;
    if (this.extra.length > KEPT_EXTRA_BYTES) this.extra = Buffer.allocUnsafeSlow(INITIAL_EXTRA_BYTES);
    if (this.kinds.length <= KEPT_ENTRIES) return;
    this.fields = [];
    this.#resize(INITIAL_ENTRIES);
  }

  addNumber(field: IndexedField, value: number | bigint): void {
    if (typeof value === "number") this.push(Entry.NUMBER, field, 0, 0, value);
    else this.push(Entry.NUMBER, field, Number(value - BigInt(Number(value))), 1, Number(value));
  }

  addKeyword(field: IndexedField, value: string | Uint8Array): void {
    this.#pushExtra(Entry.KEYWORD, field, value, 0);
  }

  addStandardText(field: IndexedField, ascii: string, positionGap: number): void {
    this.#pushExtra(Entry.STANDARD_TEXT, field, ascii, positionGap);
  }

  /** The tokens of a value come in order of position, and then `endTokens`. */
  addToken(field: IndexedField, term: string, position: number): void {
    this.#pushExtra(Entry.TOKEN, field, term, position);
  }

  /** `lastPosition` is -1 if the value had no tokens. */
  endTokens(field: IndexedField, lastPosition: number, positionGap: number): void {
    this.push(Entry.END_TOKENS, field, 0, 0, lastPosition + 1 + positionGap);
  }

  endNested(path: string): void {
    this.addKeyword(NESTED_PATH_FIELD, path);
    this.push(Entry.END_NESTED, NESTED_PATH_FIELD, 0, 0, 0);
  }

  push(kind: number, field: IndexedField, start: number, end: number, number: number): void {
    const i = this.length;
    if (i === this.kinds.length) this.#grow();
    this.length++;
    this.kinds[i] = kind;
    this.fields[i] = field;
    this.starts[i] = start;
    this.ends[i] = end;
    this.numbers[i] = number;
  }

  #pushExtra(kind: number, field: IndexedField, value: string | Uint8Array, number: number): void {
    const at = this.extraLength;
    const most = at + 3 * value.length;
    if (most > this.extra.length) {
      // Only what is written to costs pages.
      this.#need(2 * (at + value.length));
      this.extra = copied(this.extra, Buffer.allocUnsafeSlow(2 * most), at);
    }
    if (typeof value === "string") {
      this.extraLength += this.extra.write(value, at);
    } else {
      this.extra.set(value, at);
      this.extraLength += value.length;
    }
    this.push(kind, field, this.source.length + at, this.source.length + this.extraLength, number);
  }

  #grow(): void {
    this.#need(COSTS.entry * this.length);
    this.#resize(2 * this.length);
  }

  #resize(entries: number): void {
    const { length } = this;
    this.kinds = copied(this.kinds, new Uint8Array(entries), length);
    this.starts = copied(this.starts, new Int32Array(entries), length);
    this.ends = copied(this.ends, new Int32Array(entries), length);
    this.numbers = copied(this.numbers, new Float64Array(entries), length);
  }

  #need(bytes: number): void {
    const { memory } = this;
    this.#neededBytes += bytes;
    if (!memory || this.#neededBytes <= ADMITTED_SHARE * memory.capacityBytes) return;
    if (this.#neededBytes > MAX_SHARE * memory.capacityBytes) {
      const most = formatBytes(MAX_SHARE * memory.capacityBytes);
      const reason = `indexing the document would take more than [${most}], the limit set by [memory.limit]`;
      throw new TrawlError(413, "content_too_long_exception", reason);
    }
    const reservation = (this.#reservation ??= memory.charge("write_buffers", 0, "document"));
    reservation.grow(this.#neededBytes - reservation.bytes);
  }
}

function copied<T extends Uint8Array | Int32Array | Float64Array>(from: T, to: T, length: number): T {
  to.set(from.subarray(0, length));
  return to;
}
