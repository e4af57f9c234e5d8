// What the lexicon's encoder and decoder agree on. `engine/segment/lexicon.ts` describes the format.

// The kinds of entry.
/** One piece of a value, or a phrase of several. */
export const PIECE: u32 = 0;
/** The rest of a value, and the glue after it. */
export const VALUE: u32 = 1;
/** The same, but each "0" stands for a digit that follows the code, and each "1" for one in the block's trailer. */
export const SHAPE: u32 = 2;
/** A piece that follows the code. The entry's text is a spelling: separator, length and method, a byte each. */
export const SPELLING: u32 = 3;
/** Followed by a 0 bit and a spelling, or by a 1 bit and the number of a glue. */
export const ESCAPE: u32 = 4;

export const MAX_TEXT_BYTES: u32 = 255;
export const GLUE_BITS: u32 = 10;
export const MAX_GLUES: u32 = 1 << GLUE_BITS;
export const SPELLING_BITS: u32 = 21;

// A spelling's method is an alphabet, `NO_ALPHABET` for the codes of letters, or one of these. Their length says how
// many spelt words to go back.
export const REPEAT: u32 = 7;
export const REPEAT_IN_OTHER_CASE: u32 = 8;
/** Added to the method. */
export const HAS_SEPARATOR: u32 = 16;
export const RECENT_WORDS: u32 = 32;
export const LEAST_REPEATED_BYTES: u32 = 4;

// A glue leads to a field's context, or to one of these.
export const MAX_CONTEXTS: u32 = 254;
export const END_OF_SOURCE: u32 = 254;
export const SAME_CONTEXT: u32 = 255;

export const LETTER_CONTEXTS: u32 = 32;
export const LETTER_CODES: u32 = LETTER_CONTEXTS * 256;
/** By the byte before: a letter of either case, a digit, or a part of a UTF-8 character. */
export const LETTER_CONTEXT_OF = memory.data(256);
for (let byte: u32 = 0; byte < 256; byte++) {
  const ascii: u32 = (byte | 32) - 97 < 26 ? byte & 31 : byte - 48 < 10 ? 27 : 0;
  store<u8>(LETTER_CONTEXT_OF + byte, byte < 0x80 ? ascii : byte < 0xc0 ? 28 : byte < 0xe0 ? 29 + (byte & 1) : 31);
}

/** The start of a lexicon. */
@unmanaged
export class Header {
  glueCount: u32;
  contextCount: u32;
  entryCount: u32;
}
