// Cuts a source into values and the glue between them, and values into pieces. It expects JSON, and takes any bytes.

const QUOTE: u8 = 34;
const COLON: u8 = 58;
const BACKSLASH: u8 = 92;
const BATCH_BYTES: u32 = 1024;
export const BATCH_PIECES = BATCH_BYTES + 16;

const IS_GLUE = memory.data(256);
const GLUE_BYTES = '{}[],:" \t\r\n';
for (let i = 0; i < GLUE_BYTES.length; i++) store<u8>(IS_GLUE + GLUE_BYTES.charCodeAt(i), 1);

export class Scanner {
  /** The next value, which is where the glue ends. */
  static value: usize = 0;
  static valueEnd: usize = 0;
  static isQuoted: bool = false;
  /** The last field name in the glue, or 0. */
  static name: usize = 0;
  static nameLength: u32 = 0;

  static start(text: usize): void {
    Scanner.valueEnd = text;
    Scanner.isQuoted = false;
  }

  /** Moves over the glue after the current value. */
  @inline static next(end: usize): void {
    let at = Scanner.valueEnd + <usize>Scanner.isQuoted;
    let valueEnd = end;
    let isQuoted = false;
    Scanner.name = 0;
    while (at < end && load<u8>(IS_GLUE + load<u8>(at))) {
      if (load<u8>(at++) != QUOTE) continue;
      valueEnd = Scanner.closingQuote(at, end);
      let after = valueEnd + 1;
      while (after < end && load<u8>(after) == 32) after++;
      isQuoted = after >= end || load<u8>(after) != COLON;
      if (isQuoted) break;
      Scanner.name = at;
      Scanner.nameLength = <u32>(valueEnd - at);
      at = after + 1;
    }
    at = min(at, end);
    if (!isQuoted) for (valueEnd = at; valueEnd < end && !load<u8>(IS_GLUE + load<u8>(valueEnd));) valueEnd++;
    Scanner.value = at;
    Scanner.valueEnd = valueEnd;
    Scanner.isQuoted = isQuoted;
  }

  @inline static closingQuote(at: usize, end: usize): usize {
    while (at < end) {
      const bytes = v128.load(at);
      const found = i8x16.bitmask(
        v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(BACKSLASH))),
      );
      if (!found) {
        at += 16;
        continue;
      }
      at += ctz(found);
      if (load<u8>(at) == QUOTE) break;
      at += 2;
    }
    return min(at, end);
  }

  /** Per byte, whether it is one of the `count` from `first` on. */
  @inline static within(bytes: v128, first: i32, count: i32): v128 {
    return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(<i8>(128 - first))), i8x16.splat(<i8>(count - 128)));
  }

  /** A bit for each digit among the first 16 bytes of a text. */
  @inline static digitBits(text: usize, length: u32): u32 {
    return i8x16.bitmask(Scanner.within(v128.load(text), 48, 10)) & ((1 << min<u32>(length, 16)) - 1);
  }

  /** A bit for each of 16 bytes that goes on a word: all of a letter or a digit, and the rest of any character. */
  @inline static wordBits(at: usize): u64 {
    const bytes = v128.load(at);
    const letters = Scanner.within(v128.or(bytes, i8x16.splat(32)), 97, 26);
    const ascii = v128.or(letters, Scanner.within(bytes, 48, 10));
    return <u64>i8x16.bitmask(v128.or(ascii, i8x16.lt_s(bytes, i8x16.splat(-32))));
  }

  /**
   * Writes the ends of a batch of pieces as u32s, and returns where that list ends. A piece is any byte and the word
   * after it, so in a script without spaces it is one character.
   */
  @inline static cutPieces(text: usize, end: usize, ends: usize): usize {
    let at = text + 1;
    for (const batchEnd = min(end, at + BATCH_BYTES); at < batchEnd; at += 64) {
      const left = <u32>(end - at);
      let words = Scanner.wordBits(at);
      if (left > 16)
        words |=
          (Scanner.wordBits(at + 16) << 16) | (Scanner.wordBits(at + 32) << 32) | (Scanner.wordBits(at + 48) << 48);
      // A word that fills all 64 bytes is cut, so no piece is longer than 128.
      let starts = words == ~(<u64>0) ? (<u64>1) << 63 : ~words;
      if (left < 64) starts &= ((<u64>1) << left) - 1;
      for (; starts; starts &= starts - 1, ends += 4) store<u32>(ends, at + <u32>ctz(starts));
    }
    if (at < end) return ends;
    store<u32>(ends, end);
    return ends + 4;
  }

  /** Where the last piece of a phrase starts; for a single piece, 0. */
  static lastPiece(text: usize, length: u32): u32 {
    let start = max<u32>(length, 1) - 1;
    while (start > 0 && Scanner.wordBits(text + start) & 1) start--;
    return start;
  }
}
