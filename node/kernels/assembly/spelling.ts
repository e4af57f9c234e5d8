// A word's signature is a u32: its length in the low 6 bits, and above them one bit for each class of letters in it.

const LENGTH_BITS: u32 = 6;
const LENGTH_MASK: u32 = (1 << LENGTH_BITS) - 1;

function withoutLowestBit(bits: v128): v128 {
  return v128.and(bits, i32x4.sub(bits, i32x4.splat(1)));
}

// Each letter that a word lacks costs a deletion or a substitution, and growing costs insertions on top of those.
function leastEdits(from: u32, to: u32): i32 {
  const growth = <i32>(to & LENGTH_MASK) - <i32>(from & LENGTH_MASK);
  return <i32>popcnt((from & ~to) >> LENGTH_BITS) + max(growth, 0);
}

export function similarSignatures(signatures: usize, from: i32, end: i32, word: u32, maxEdits: i32, found: usize): i32 {
  const letters = i32x4.splat(word & ~LENGTH_MASK);
  const letterBits = i32x4.splat(~LENGTH_MASK);
  const length = i32x4.splat(word & LENGTH_MASK);
  const edits = i32x4.splat(maxEdits);
  let count = 0;
  for (let i = from; i < end; i += 4) {
    const whole = v128.load(signatures + ((<usize>i) << 2));
    const four = v128.and(whole, letterBits);
    const isFar = i32x4.gt_s(i32x4.abs(i32x4.sub(v128.andnot(whole, letterBits), length)), edits);
    const missing = withoutLowestBit(withoutLowestBit(v128.andnot(letters, four)));
    const extra = withoutLowestBit(withoutLowestBit(v128.andnot(four, letters)));
    for (
      let near = i32x4.bitmask(i32x4.eq(v128.or(v128.or(missing, extra), isFar), i32x4.splat(0)));
      near != 0;
      near &= near - 1
    ) {
      const ordinal = i + ctz(near);
      const signature = load<u32>(signatures + ((<usize>ordinal) << 2));
      if (ordinal < end && max(leastEdits(word, signature), leastEdits(signature, word)) <= maxEdits) {
        store<i32>(found + ((<usize>count) << 2), ordinal);
        count++;
      }
    }
  }
  return count;
}
