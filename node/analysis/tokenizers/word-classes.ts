/**
 * The classes of characters that the standard tokenizer tells apart, each named by a letter. JavaScript has no
 * Word_Break property, so they are derived from the properties it has, as table 3 of UAX #29 defines them.
 */

const SOUTH_EAST_ASIAN = String.raw`[\p{sc=Thai}\p{sc=Lao}\p{sc=Myanmar}\p{sc=Khmer}\p{sc=Tai_Le}\p{sc=New_Tai_Lue}\p{sc=Tai_Tham}\p{sc=Tai_Viet}\p{sc=Ahom}]`;
const SOUTH_EAST_ASIAN_SIGNS = String.raw`\u109e\u109f\u19da\u19de\u19df\u1aa0-\u1aad\uaa77-\uaa79\uaade\uaadf\u{1173a}\u{1173b}\u{1173f}`;
const EXTEND = String.raw`[\p{Grapheme_Extend}\p{Mc}\p{Cf}]`;
const MODIFIER_LETTERS = String.raw`\u02c2-\u02c5\u02d2-\u02d7\u02de\u02df\u02ed\u02ef-\u02ff\u055b\u055c\u055e\u05f3\ua720\ua721\ua789\ua78a\uab5b`;
// Later versions of Unicode no longer count the symbols of these blocks as pictographs, but Lucene's does.
const SYMBOL_PICTOGRAPHS = String.raw`\u2388\u2605\u2607-\u2612\u2614-\u2685\u2690-\u2705\u2708-\u2712\u2763-\u2767\u{1f000}-\u{1f0ff}\u{1f10d}-\u{1f10f}\u{1f12f}\u{1f16c}-\u{1f16f}\u{1f1ad}-\u{1f1e5}\u{1f260}-\u{1f265}\u{1f300}-\u{1f53d}\u{1f546}-\u{1f64f}\u{1f680}-\u{1f6ff}\u{1f774}-\u{1f77f}\u{1f7d5}-\u{1f7ff}\u{1fa00}-\u{1faff}`;

/** The first that fits is a character's class. */
const DEFINITIONS: readonly (readonly [name: string, pattern: string])[] = [
  ["O", String.raw`\u200b`], // the one format character that parts words
  ["z", String.raw`\u200d`], // zero width joiner
  ["v", String.raw`\ufe0f`], // asks for an emoji's picture
  ["V", String.raw`\ufe0e`], // asks for its text form
  ["c", String.raw`\u20e3`], // keycap
  ["t", String.raw`[\u{e0020}-\u{e007e}]`], // tag
  ["T", String.raw`\u{e007f}`], // end of tags
  ["o", String.raw`\p{Emoji_Modifier}`],
  ["S", String.raw`(?=${SOUTH_EAST_ASIAN})(?!\u1a7f)${EXTEND}`],
  ["x", EXTEND],
  ["s", String.raw`(?=${SOUTH_EAST_ASIAN})\p{L}|[${SOUTH_EAST_ASIAN_SIGNS}]`],
  ["d", "[0-9]"],
  ["n", String.raw`[\p{Nd}\u066b]`],
  ["k", String.raw`[\p{sc=Katakana}\u3031-\u3035\u309b\u309c\u30a0\u30fc\uff70]`],
  ["r", String.raw`\p{sc=Hiragana}`],
  ["I", String.raw`[\u3005\u303b\u{16fe3}]`], // Han iteration marks, which are letters too
  ["i", String.raw`\p{sc=Han}`],
  ["O", String.raw`\p{Ideographic}`],
  ["h", String.raw`(?=\p{sc=Hebrew})\p{Lo}`],
  ["g", String.raw`(?=\p{sc=Hangul})\p{Alphabetic}`],
  ["E", String.raw`(?=\p{Extended_Pictographic})\p{Alphabetic}`],
  ["a", String.raw`[\p{Alphabetic}${MODIFIER_LETTERS}]`],
  ["e", String.raw`[\p{Extended_Pictographic}${SYMBOL_PICTOGRAPHS}]`],
  ["f", String.raw`\p{Regional_Indicator}`],
  ["b", "[#*]"], // can bear a keycap
  ["u", String.raw`[\p{Pc}\u202f]`], // ExtendNumLet
  ["q", "'"],
  ["Q", '"'],
  ["p", String.raw`[.\u2018\u2019\u2024\ufe52\uff07\uff0e]`], // MidNumLet
  ["l", String.raw`[:\u00b7\u0387\u05f4\u2027\ufe13\ufe55\uff1a]`], // MidLetter
  ["m", String.raw`[,;\u037e\u0589\u060c\u060d\u066c\u07f8\u2044\ufe10\ufe14\ufe50\ufe54\uff0c\uff1b]`], // MidNum
  ["O", "[^]"],
];

let tests: readonly RegExp[] | undefined;
/** Filled as characters are met. Pages that are never written cost no memory. */
const classes = new Uint8Array(0x110000);

/** The character code of the letter that names a code point's class. */
export function wordClass(codePoint: number): number {
  if (classes[codePoint] === 0) {
    tests ??= DEFINITIONS.map(([, pattern]) => new RegExp(pattern, "u"));
    const letter = String.fromCodePoint(codePoint);
    classes[codePoint] = DEFINITIONS[tests.findIndex((test) => test.test(letter))][0].charCodeAt(0);
  }
  return classes[codePoint];
}
