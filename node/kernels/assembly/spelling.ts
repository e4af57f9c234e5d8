// A word's signature is a u32: its length in the low 6 bits, and above them one bit for each class of letters in it.

const LENGTH_BITS: u32 = 6;
const LENGTH_MASK: u32 = (1 << LENGTH_BITS) - 1;
const HEAD_LETTERS: u32 = 6;
const HEAD_LETTER_BITS: u32 = 5;

function withoutLowestBit(bits: v128): v128 {
  return v128.and(bits, i32x4.sub(bits, i32x4.splat(1)));
}

/** Of four signatures, those that lack at most two of the word's letters and add at most two. */
function isClose(at: usize, letters: v128, letterBits: v128): v128 {
  const four = v128.and(v128.load(at), letterBits);
  const missing = inline.always(withoutLowestBit(withoutLowestBit(v128.andnot(letters, four))));
  const extra = inline.always(withoutLowestBit(withoutLowestBit(v128.andnot(four, letters))));
  return i32x4.eq(v128.or(missing, extra), i32x4.splat(0));
}

// Each letter that a word lacks costs a deletion or a substitution, and growing costs insertions on top of those.
function leastEdits(from: u32, to: u32): i32 {
  const growth = <i32>(to & LENGTH_MASK) - <i32>(from & LENGTH_MASK);
  return <i32>popcnt((from & ~to) >> LENGTH_BITS) + (growth & ~(growth >> 31));
}

export function similarSignatures(signatures: usize, from: i32, end: i32, word: u32, maxEdits: i32, found: usize): i32 {
  const letters = i32x4.splat(word & ~LENGTH_MASK);
  const letterBits = i32x4.splat(~LENGTH_MASK);
  let count = 0;
  // Many are sifted before any is looked at, so that few branches depend on the data.
  for (let first = from; first < end; first += 64) {
    let close: u64 = 0;
    for (let i = 0; i < 64 && first + i < end; i += 8) {
      const at = signatures + ((first + i) << 2);
      const low = inline.always(isClose(at, letters, letterBits));
      const high = inline.always(isClose(at + 16, letters, letterBits));
      close |= (<u64>i16x8.bitmask(i16x8.narrow_i32x4_s(low, high))) << i;
    }
    if (end - first < 64) close &= ((<u64>1) << (end - first)) - 1;
    for (; close; close &= close - 1) {
      const index = first + <i32>ctz(close);
      const signature = load<u32>(signatures + (index << 2));
      const there = inline.always(leastEdits(word, signature));
      const back = inline.always(leastEdits(signature, word));
      store<i32>(found + (count << 2), index);
      count += i32(there <= maxEdits) & i32(back <= maxEdits);
    }
  }
  return count;
}

/**
 * Whether a head can begin a word within `maxEdits` of another, by a bit-parallel automaton that allows transpositions.
 * In the state for some number of edits, bit `i` says that they suffice for the other word's first `i` letters.
 */
function mayBegin(head: u32, length: u32, places: usize, wordLength: u32, maxEdits: i32): bool {
  let none: u32 = 1,
    one: u32 = 3,
    two: u32 = 7;
  // The states that a transposition of the next letter with the last would reach.
  let swapOne: u32 = 0,
    swapTwo: u32 = 0;
  // By length, whether a word with this head is near enough. A loop that ignores the length is quicker.
  let reached: u64 = 0;
  for (let i: u32 = 0; i < HEAD_LETTERS; i++, head >>= HEAD_LETTER_BITS) {
    reached |= (<u64>((select(two, one, maxEdits > 1) >> wordLength) & 1)) << i;
    const matches = load<u32>(places + ((head & ((1 << HEAD_LETTER_BITS) - 1)) << 2));
    const nextNone = (none << 1) & matches;
    const nextOne = ((one << 1) & matches) | none | ((none | nextNone) << 1) | (swapOne & (matches << 1));
    two = ((two << 1) & matches) | one | ((one | nextOne) << 1) | (swapTwo & (matches << 1));
    swapOne = (none << 2) & matches;
    swapTwo = (one << 2) & matches;
    none = nextNone;
    one = nextOne;
  }
  const state = select(two, one, maxEdits > 1);
  reached |= (<u64>((state >> wordLength) & 1)) << HEAD_LETTERS;
  reached |= (0 - <u64>(state != 0)) << (HEAD_LETTERS + 1);
  return ((reached >> length) & 1) != 0;
}

export function keepSimilarHeads(
  signatures: usize,
  heads: usize,
  word: u32,
  places: usize,
  maxEdits: i32,
  found: usize,
  count: i32,
): i32 {
  let out = found;
  for (let at = found, end = found + (count << 2); at < end; at += 4) {
    const index = load<u32>(at);
    const length = load<u32>(signatures + (index << 2)) & LENGTH_MASK;
    store<u32>(out, index);
    out += (<usize>mayBegin(load<u32>(heads + (index << 2)), length, places, word & LENGTH_MASK, maxEdits)) << 2;
  }
  return (<i32>(out - found)) >> 2;
}
