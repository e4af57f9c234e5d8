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

/**
 * The values of one document and its nested documents, as a flat tape that is filled again for the next, so that
 * indexing allocates nothing and a document that fails to parse leaves no trace in a segment.
 *
 * Byte ranges count through `source` and on into `extra`, as if the two were joined: a value that stands in the source
 * as it is (no escapes) is never copied. A nested document's entries are contiguous and come before its parent's.
 */
export class ParsedDocument {
  source: Uint8Array = new Uint8Array(0);
  extra: Buffer = Buffer.allocUnsafeSlow(INITIAL_EXTRA_BYTES);
  extraLength = 0;
  length = 0;
  readonly fields: IndexedField[] = [];
  kinds = new Uint8Array(INITIAL_ENTRIES);
  starts = new Int32Array(INITIAL_ENTRIES);
  ends = new Int32Array(INITIAL_ENTRIES);
  numbers = new Float64Array(INITIAL_ENTRIES);

  reset(source: Uint8Array): void {
    this.source = source;
    this.length = this.extraLength = 0;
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

  /** One analyzed value. Its tokens are in order of position. */
  addTokens(field: IndexedField, tokens: readonly { term: string; position: number }[], positionGap: number): void {
    for (const { term, position } of tokens) this.#pushExtra(Entry.TOKEN, field, term, position);
    this.push(Entry.END_TOKENS, field, 0, 0, (tokens.at(-1)?.position ?? -1) + 1 + positionGap);
  }

  endNested(path: string): void {
    this.addKeyword(NESTED_PATH_FIELD, path);
    this.push(Entry.END_NESTED, NESTED_PATH_FIELD, 0, 0, 0);
  }

  push(kind: number, field: IndexedField, start: number, end: number, number: number): void {
    const i = this.length++;
    if (i === this.kinds.length) this.#grow();
    this.kinds[i] = kind;
    this.fields[i] = field;
    this.starts[i] = start;
    this.ends[i] = end;
    this.numbers[i] = number;
  }

  #pushExtra(kind: number, field: IndexedField, value: string | Uint8Array, number: number): void {
    const at = this.extraLength;
    const most = at + 3 * value.length;
    if (most > this.extra.length) this.extra = enlarged(this.extra, Buffer.allocUnsafeSlow(2 * most));
    if (typeof value === "string") {
      this.extraLength += this.extra.write(value, at);
    } else {
      this.extra.set(value, at);
      this.extraLength += value.length;
    }
    this.push(kind, field, this.source.length + at, this.source.length + this.extraLength, number);
  }

  #grow(): void {
    const entries = 2 * this.kinds.length;
    this.kinds = enlarged(this.kinds, new Uint8Array(entries));
    this.starts = enlarged(this.starts, new Int32Array(entries));
    this.ends = enlarged(this.ends, new Int32Array(entries));
    this.numbers = enlarged(this.numbers, new Float64Array(entries));
  }
}

function enlarged<T extends Uint8Array | Int32Array | Float64Array>(old: T, larger: T): T {
  larger.set(old);
  return larger;
}
