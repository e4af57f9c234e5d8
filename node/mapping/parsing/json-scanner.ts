import { contentError, TrawlError } from "../../base/errors.js";

export const QUOTE = 0x22;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;
export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
const SPACE = 0x20;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const LETTER_E = 0x65;
const LOWER_CASE = 0x20;
/** What the scanner sees past the last byte. */
const END = -1;

const MAX_DEPTH = 1000;
const MAX_NUMBER_LENGTH = 1000;
/** A double holds any 15 digits exactly, so one division by a power of ten rounds them correctly. */
const MAX_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const LITERALS = [true, false, null].map((value) => ({ value, spelling: Buffer.from(String(value)) }));
const NO_BYTES = new Uint8Array(0);
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function startsNumber(byte: number): boolean {
  return byte === MINUS || (byte - ZERO) >>> 0 <= 9;
}

/** Steps through JSON in UTF-8, and refuses all that RFC 8259 does. It makes strings only when asked to. */
export class JsonScanner {
  bytes: Uint8Array = NO_BYTES;
  position = 0;
  /** Where the last string or number began. */
  start = 0;
  /** The last string's contents, unless they are ASCII without escapes. */
  #decoded: string | undefined;
  /** Over the whole buffer behind `bytes`, which the documents of a batch share. */
  #words: DataView = new DataView(NO_BYTES.buffer);
  #wordsOffset = 0;
  #depth = 0;

  reset(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.position = this.#depth = 0;
    this.#wordsOffset = bytes.byteOffset;
    if (this.#words.buffer !== bytes.buffer) this.#words = new DataView(bytes.buffer);
  }

  /** The next byte that is not white space. */
  peek(): number {
    const { bytes } = this;
    for (let at = this.position; at < bytes.length; this.position = ++at) {
      const byte = bytes[at];
      if (byte > SPACE || (byte !== SPACE && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return byte;
    }
    return END;
  }

  /** Steps into the object or array at hand, and tells whether it has a member. */
  open(closer: number): boolean {
    this.position++;
    if (this.peek() !== closer) {
      this.descend();
      return true;
    }
    this.position++;
    return false;
  }

  /** Steps over what follows a member, and tells whether there is another. */
  next(closer: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== closer) throw this.unexpected(`a comma or '${String.fromCharCode(closer)}'`);
    this.position++;
    if (byte === closer) this.ascend();
    return byte === COMMA;
  }

  descend(): void {
    if (++this.#depth > MAX_DEPTH)
      throw this.malformed(`Document nesting depth exceeds the maximum allowed (${MAX_DEPTH})`);
  }

  ascend(): void {
    this.#depth--;
  }

  colon(): void {
    if (this.peek() !== COLON) throw this.unexpected("a colon after the field name");
    this.position++;
  }

  finish(): void {
    if (this.peek() !== END) throw this.unexpected("nothing after the end of the document");
  }

  /** Steps over `spelling` if it comes next. */
  skip(spelling: Uint8Array): boolean {
    const { bytes, position } = this;
    const { length } = spelling;
    if (position + length > bytes.length) return false;
    for (let i = 0; i < length; i++) if (bytes[position + i] !== spelling[i]) return false;
    this.position = position + length;
    return true;
  }

  /** Steps over the string at hand, and tells whether it is ASCII without escapes. */
  string(): boolean {
    this.start = this.position;
    const at = this.#plainEnd(this.position + 1);
    if (at < this.bytes.length && this.bytes[at] === QUOTE) {
      this.position = at + 1;
      this.#decoded = undefined;
      return true;
    }
    this.#decodeString(at);
    return false;
  }

  /** The contents of the string that was just stepped over. */
  text(): string {
    return this.#decoded ?? this.slice(this.start + 1, this.position - 1);
  }

  /** Steps over a field name, as `string` does. */
  name(): boolean {
    if (this.peek() !== QUOTE) throw this.unexpected("a field name in double quotes");
    return this.string();
  }

  /** Steps over the number at hand. The result is NaN if it has an exponent or more than 15 digits. */
  number(): number {
    const { bytes } = this;
    this.start = this.position;
    const negative = bytes[this.position] === MINUS;
    const first = negative ? ++this.position : this.position;
    let value = this.#digits(0);
    let digits = this.position - first;
    if (digits > 1 && bytes[first] === ZERO) throw this.malformed("Invalid numeric value: Leading zeroes not allowed");
    if (this.#byte() === DOT) {
      const fraction = ++this.position;
      value = this.#digits(value);
      digits += this.position - fraction;
      if (digits <= MAX_EXACT_DIGITS) value /= POWERS_OF_TEN[this.position - fraction];
    }
    if ((this.#byte() | LOWER_CASE) === LETTER_E) {
      this.position++;
      if (this.#byte() === PLUS || this.#byte() === MINUS) this.position++;
      this.#digits(0);
    } else if (digits <= MAX_EXACT_DIGITS) {
      return negative ? -value : value;
    }
    if (this.position - this.start <= MAX_NUMBER_LENGTH) return NaN;
    throw this.malformed(`Number value length exceeds the maximum allowed (${MAX_NUMBER_LENGTH})`);
  }

  literal(): boolean | null {
    for (const { value, spelling } of LITERALS) if (this.skip(spelling)) return value;
    throw this.unexpected("a value");
  }

  /** Steps over any value, checking it all the same. */
  skipValue(): void {
    const byte = this.peek();
    if (byte === QUOTE) this.string();
    else if (startsNumber(byte)) this.number();
    else if (byte === OPEN_BRACE) this.#skipObject();
    else if (byte !== OPEN_BRACKET) this.literal();
    else for (let more = this.open(CLOSE_BRACKET); more; more = this.next(CLOSE_BRACKET)) this.skipValue();
  }

  slice(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  /** The line and column, as Elasticsearch's errors begin. */
  location(): string {
    const before = this.bytes.subarray(0, this.position);
    const line = before.reduce((count, byte) => count + Number(byte === 0x0a), 1);
    return `[${line}:${this.position - before.lastIndexOf(0x0a)}]`;
  }

  malformed(problem: string): TrawlError {
    const cause = contentError(`${this.location()} ${problem}`);
    return this.refusal(`failed to parse: ${problem}`, cause);
  }

  refusal(reason: string, cause?: TrawlError, type = "document_parsing_exception"): TrawlError {
    return new TrawlError(400, type, `${this.location()} ${reason}`, {}, cause);
  }

  unexpected(expected: string): TrawlError {
    const byte = this.#byte();
    if (byte === END) return this.malformed(`Unexpected end-of-input: expected ${expected}`);
    const shown = byte >= SPACE && byte < 0x7f ? `'${String.fromCharCode(byte)}' ` : "";
    return this.malformed(`Unexpected character ${shown}(code ${byte}): expected ${expected}`);
  }

  #byte(): number {
    return this.position < this.bytes.length ? this.bytes[this.position] : END;
  }

  /** Appends one digit or more to `value`. */
  #digits(value: number): number {
    const { bytes } = this;
    let at = this.position;
    for (; at < bytes.length && (bytes[at] - ZERO) >>> 0 <= 9; at++) value = 10 * value + (bytes[at] - ZERO);
    if (at === this.position) throw this.unexpected("a digit");
    this.position = at;
    return value;
  }

  /** The first quote, backslash, control character or byte outside ASCII from `at` on, sought four bytes at a time. */
  #plainEnd(at: number): number {
    const { bytes } = this;
    const words = this.#words;
    const offset = this.#wordsOffset;
    for (const last = bytes.length - 4; at <= last; at += 4) {
      const word = words.getInt32(offset + at, true);
      // A subtraction sets a byte's top bit if it borrows; only the lowest such byte is sure to have done so itself.
      const found =
        (word | (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) &
        0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte < SPACE || byte > 0x7f || byte === QUOTE || byte === BACKSLASH) break;
    }
    return at;
  }

  #decodeString(at: number): void {
    const { bytes } = this;
    let escaped = false;
    for (; at < bytes.length && bytes[at] !== QUOTE && bytes[at] >= SPACE; at = this.#plainEnd(at + 1)) {
      if (bytes[at] !== BACKSLASH) continue;
      escaped = true;
      at++;
    }
    this.position = Math.min(at, bytes.length);
    if (this.#byte() !== QUOTE) throw this.unexpected("a closing quote; control characters must be escaped");
    this.position++;
    try {
      this.#decoded = escaped ? (JSON.parse(this.slice(this.start, at + 1)) as string) : this.slice(this.start + 1, at);
    } catch (error) {
      throw this.malformed((error as Error).name === "SyntaxError" ? "Unrecognized character escape" : "Invalid UTF-8");
    }
  }

  #skipObject(): void {
    const names = new Set<string>();
    for (let more = this.open(CLOSE_BRACE); more; more = this.next(CLOSE_BRACE)) {
      this.name();
      const name = this.text();
      if (names.has(name)) throw this.malformed(`Duplicate field '${name}'`);
      names.add(name);
      this.colon();
      this.skipValue();
    }
  }
}
