import { illegalArgument, TrawlError } from "../../base/errors.js";
import { checkJson } from "../../mapping/source/check-json.js";
import {
  asBuffer,
  BACKSLASH,
  CLOSE_BRACE,
  COLON,
  COMMA,
  hasBytes,
  isSpace,
  NEWLINE,
  OPEN_BRACE,
  QUOTE,
  sameBytes,
} from "../../mapping/source/json-bytes.js";
import { parseActionLine, type BulkDefaults } from "./action-line.js";
import { WRITE_KINDS, type WriteAction } from "./write-action.js";

const quoted = (word: string): Buffer => Buffer.from(`"${word}"`);
const KIND_KEYS = WRITE_KINDS.map(quoted);
const COMMON_KEYS = ["_id", "_index", "_type", "routing"].map(quoted);
const [ID, INDEX, , ROUTING] = COMMON_KEYS.keys();
const SPACE = 0x20;
const CARRIAGE_RETURN = 0x0d;
const LAST_ASCII = 0x7e;
const NO_DOCUMENT = new Uint8Array(0);

/** A cursor over the entries of a bulk body. It takes CRLF, blank lines between entries and a missing last newline. */
export class BulkReader {
  readonly #bytes: Buffer;
  // The typed array's own getters for these two are slow.
  readonly #buffer: ArrayBufferLike;
  readonly #offset: number;
  #at = 0;
  #line = 1;
  // Most lines name the index of the line before, and then share its string.
  #indexName = "";
  #indexNameAt = 0;

  constructor(
    body: Uint8Array,
    private readonly defaults: BulkDefaults,
  ) {
    this.#bytes = asBuffer(body);
    this.#buffer = body.buffer;
    this.#offset = body.byteOffset;
  }

  /** Where the line after the last one that was read begins. */
  get offset(): number {
    return Math.min(this.#at, this.#bytes.length);
  }

  /** The next action, or nothing at the end. Follow it with `document`. */
  action(): WriteAction | undefined {
    const bytes = this.#bytes;
    for (; this.#at < bytes.length && isSpace(bytes[this.#at]); this.#at++) {
      if (bytes[this.#at] === NEWLINE) this.#line++;
    }
    if (this.#at >= bytes.length) return undefined;
    const start = this.#at;
    let action = this.#commonAction();
    if (!action) {
      this.#at = this.#lineEnd(start);
      action = parseActionLine(bytes.subarray(start, this.#at), this.#line, this.defaults);
    }
    this.#at++;
    this.#line++;
    return action;
  }

  /** The line that belongs to an action, as a view of the body. */
  document({ kind }: WriteAction): Uint8Array {
    if (kind === "delete") return NO_DOCUMENT;
    const bytes = this.#bytes;
    const start = this.#at;
    if (start >= bytes.length)
      throw illegalArgument(`no document follows the [${kind}] action on line [${this.#line - 1}]`);
    let end = this.#lineEnd(start);
    if (end === bytes.length) this.#checkComplete(start);
    this.#at = end + 1;
    this.#line++;
    if (end > start && bytes[end - 1] === CARRIAGE_RETURN) end--;
    return new Uint8Array(this.#buffer, this.#offset + start, end - start);
  }

  #lineEnd(start: number): number {
    const end = this.#bytes.indexOf(NEWLINE, start);
    return end < 0 ? this.#bytes.length : end;
  }

  #checkComplete(start: number): void {
    try {
      checkJson(this.#bytes.subarray(start));
    } catch (cause) {
      const reason = `The bulk request must be terminated by a newline [\\n]: its last line [${this.#line}] is cut off`;
      throw illegalArgument(reason, TrawlError.from(cause));
    }
  }

  /** Reads a line that has only `COMMON_KEYS`, with plain ASCII strings. Any other is left to `parseActionLine`. */
  #commonAction(): WriteAction | undefined {
    const kind = this.#take(OPEN_BRACE) ? this.#key(KIND_KEYS) : -1;
    if (kind < 0 || !this.#take(OPEN_BRACE)) return undefined;
    let { index, routing } = this.defaults;
    let id: string | undefined;
    if (!this.#take(CLOSE_BRACE)) {
      do {
        const key = this.#key(COMMON_KEYS);
        if (key < 0 || !this.#take(QUOTE)) return undefined;
        const start = this.#at;
        const end = this.#plainStringEnd();
        if (end < 0) return undefined;
        if (key === ID) id = this.#bytes.toString("latin1", start, end);
        else if (key === INDEX) index = this.#sharedIndexName(start, end);
        else if (key === ROUTING) routing = this.#bytes.toString("latin1", start, end);
      } while (this.#take(COMMA));
      if (!this.#take(CLOSE_BRACE)) return undefined;
    }
    if (!this.#take(CLOSE_BRACE)) return undefined;
    this.#take(CARRIAGE_RETURN);
    if (this.#bytes[this.#at] !== NEWLINE) return undefined;
    return { kind: WRITE_KINDS[kind], index, id, routing, modifiers: this.defaults.modifiers };
  }

  #skipSpaces(): void {
    while (this.#bytes[this.#at] === SPACE) this.#at++;
  }

  #take(byte: number): boolean {
    this.#skipSpaces();
    if (this.#bytes[this.#at] !== byte) return false;
    this.#at++;
    return true;
  }

  /** Takes one of the keys with its colon, and returns which, or -1. */
  #key(keys: readonly Buffer[]): number {
    this.#skipSpaces();
    for (let i = 0; i < keys.length; i++) {
      if (!hasBytes(this.#bytes, this.#at, keys[i])) continue;
      this.#at += keys[i].length;
      return this.#take(COLON) ? i : -1;
    }
    return -1;
  }

  #plainStringEnd(): number {
    const bytes = this.#bytes;
    for (let at = this.#at; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte < SPACE || byte > LAST_ASCII || byte === BACKSLASH) break;
      if (byte !== QUOTE) continue;
      this.#at = at + 1;
      return at;
    }
    return -1;
  }

  #sharedIndexName(start: number, end: number): string {
    const length = end - start;
    if (length !== this.#indexName.length || !sameBytes(this.#bytes, start, this.#bytes, this.#indexNameAt, length)) {
      this.#indexName = this.#bytes.toString("latin1", start, end);
      this.#indexNameAt = start;
    }
    return this.#indexName;
  }
}
