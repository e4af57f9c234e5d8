// Packs text that keeps to a small alphabet, such as numbers, hashes and ids. Each three symbols are one number in the
// alphabet's base, in the fewest bits that hold any such number. The alphabets and their order are part of the format.
import { BitReader, BitWriter } from "./bit-stream";
import { bitsFor } from "./packing";

export const DIGITS: u32 = 0;
const HEX: u32 = 1;
const UPPER_HEX: u32 = 2;
/** The last that saves over 40%. */
export const PUNCTUATED_HEX: u32 = 3;
export const NO_ALPHABET: u32 = 6;

const BASES = memory.data(8);
/** Per alphabet: 64 symbols by value, and 256 values by symbol. */
const SYMBOLS = memory.data(6 * 64);
const VALUES = memory.data(6 * 256);
/** Per byte: a bit for each alphabet that has it. */
const MEMBERSHIPS = memory.data(256);

function define(alphabet: u32, symbols: string): void {
  store<u8>(BASES + alphabet, symbols.length);
  for (let value = 0; value < symbols.length; value++) {
    const symbol = symbols.charCodeAt(value);
    store<u8>(SYMBOLS + (alphabet << 6) + value, symbol);
    store<u8>(VALUES + (alphabet << 8) + symbol, value);
    store<u8>(MEMBERSHIPS + symbol, (<u32>load<u8>(MEMBERSHIPS + symbol)) | (1 << alphabet));
  }
}

define(DIGITS, "0123456789");
define(HEX, "0123456789abcdef");
define(UPPER_HEX, "0123456789ABCDEF");
define(PUNCTUATED_HEX, "0123456789abcdef-.:_");
define(4, "0123456789abcdefghijklmnopqrstuvwxyz-._/");
define(5, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_");

/** The smallest alphabet up to `largest` that has all of the text, or `NO_ALPHABET`. */
export function alphabetOf(text: usize, length: u32, largest: u32): u32 {
  let possible: u32 = (2 << largest) - 1;
  for (const end = text + length; text < end && possible; text++) possible &= load<u8>(MEMBERSHIPS + load<u8>(text));
  return ctz(possible | (1 << NO_ALPHABET));
}

function writeHex(text: usize, length: u32): void {
  for (let done: u32 = 0; done < length; done += 8) {
    const symbols = bswap<u64>(load<u64>(text + done));
    let value = ((symbols & 0x0f0f0f0f0f0f0f0f) + ((symbols >> 6) & 0x0101010101010101) * 9) & 0x0f0f0f0f0f0f0f0f;
    value = (value | (value >> 4)) & 0x00ff00ff00ff00ff;
    value = (value | (value >> 8)) & 0x0000ffff0000ffff;
    const bits = min<u32>(length - done, 8) << 2;
    BitWriter.write((<u32>(value | (value >> 16))) >> (32 - bits), bits);
  }
}

function readHex(symbols: v128, out: usize, length: u32): void {
  for (let done: u32 = 0; done < length; done += 8) {
    const pairs = i32x4.splat(bswap<u32>(BitReader.peek(32)));
    BitReader.bit += min<u32>(length - done, 8) << 2;
    const low = v128.and(pairs, i8x16.splat(15));
    const values = i8x16.shuffle(i8x16.shr_u(pairs, 4), low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    v128.store64_lane(out + done, i8x16.swizzle(symbols, values), 0);
  }
}

export function writeText(alphabet: u32, text: usize, length: u32): void {
  if (alphabet == HEX || alphabet == UPPER_HEX) return writeHex(text, length);
  const base = <u32>load<u8>(BASES + alphabet);
  const values = VALUES + (alphabet << 8);
  for (const bits = bitsFor(base * base * base - 1); length >= 3; length -= 3, text += 3) {
    const high = <u32>load<u8>(values + load<u8>(text)) * base + load<u8>(values + load<u8>(text, 1));
    BitWriter.write(high * base + load<u8>(values + load<u8>(text, 2)), bits);
  }
  if (length == 0) return;
  const first = <u32>load<u8>(values + load<u8>(text));
  const both = first * base + load<u8>(values + load<u8>(text, 1));
  BitWriter.write(select(first, both, length == 1), bitsFor(select(base, base * base, length == 1) - 1));
}

/** It may write up to 7 bytes past the end. */
export function readText(alphabet: u32, out: usize, length: u32): void {
  const symbols = SYMBOLS + (alphabet << 6);
  if (alphabet == HEX || alphabet == UPPER_HEX) return readHex(v128.load(symbols), out, length);
  const base = <u32>load<u8>(BASES + alphabet);
  // Multiplying by this divides every number of three symbols exactly.
  const inverse = <u64>(u32.MAX_VALUE / base) + 1;
  for (let done: u32 = 0; done < length; done += 3) {
    const count = min<u32>(length - done, 3);
    const value = BitReader.read(bitsFor(base * select<u32>(base, 1, count > 1) * select<u32>(base, 1, count > 2) - 1));
    const upper = <u32>((value * inverse) >> 32);
    const high = <u32>((upper * inverse) >> 32);
    const middle = <u32>load<u8>(symbols + upper - high * base);
    const low = <u32>load<u8>(symbols + value - upper * base);
    store<u32>(out + done, ((<u32>load<u8>(symbols + high)) | (middle << 8) | (low << 16)) >> ((3 - count) << 3));
  }
}

/** Writes whole bytes, overwrites up to 15 more, and returns their end. Text of `NO_ALPHABET` is copied. */
export function packText(alphabet: u32, text: usize, length: u32, out: usize): usize {
  if (alphabet == NO_ALPHABET) {
    memory.copy(out, text, length);
    return out + length;
  }
  BitWriter.start(out);
  writeText(alphabet, text, length);
  return BitWriter.end();
}

/** Returns the end of the packed bytes. */
export function unpackText(alphabet: u32, packed: usize, length: u32, out: usize): usize {
  if (alphabet == NO_ALPHABET) {
    memory.copy(out, packed, length);
    return packed + length;
  }
  BitReader.start(packed);
  readText(alphabet, out, length);
  return BitReader.end();
}
