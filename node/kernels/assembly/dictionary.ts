// Encodes and scans blocks of terms. `engine/segment/dictionary-writer.ts` describes the format.
import { NO_ALPHABET, PUNCTUATED_HEX, alphabetOf, packText, unpackText } from "./alphabets";
import {
  Vector,
  bytesCopy,
  commonPrefix,
  readVarint,
  varintEnd,
  vectorEndAt,
  vectorReserve,
  writeVarint,
} from "./bytes";

// In the place of a suffix's length.
const PACKED_AS_BEFORE: u32 = 13;
const PACKED: u32 = 14;
const LONG: u32 = 15;
const LEAST_PACKED_BYTES: u32 = 8;

/** Of the last packed term in the block that is being written: its length × 4 + its alphabet. */
let lastPacking: u32 = 0;

/** Appends the start of a block: where the postings of its first term are. */
export function dictionaryStartBlock(out: Vector, postingsOffset: f64): void {
  lastPacking = 0;
  vectorEndAt(out, writeVarint(vectorReserve(out, 10), <u64>postingsOffset));
}

/** Returns how many bytes `term` shares with `previous`, and makes `previous` a copy of it. */
export function dictionaryAdvance(previous: usize, previousLength: u32, term: usize, length: u32): u32 {
  const shared = commonPrefix(previous, term, min(previousLength, length));
  bytesCopy(previous + shared, term + shared, length - shared);
  return shared;
}

/** `extraFrequency` is -1 for a keyword. `location` is the postings' length, or a keyword's only document. */
export function dictionaryAppend(
  out: Vector,
  term: usize,
  length: u32,
  shared: u32,
  docFrequency: u32,
  extraFrequency: f64,
  location: u32,
): void {
  const suffix = length - shared;
  const alphabet = suffix < LEAST_PACKED_BYTES ? NO_ALPHABET : alphabetOf(term + shared, suffix, PUNCTUATED_HEX);
  let at = vectorReserve(out, suffix + 32);
  const packing = (length << 2) | alphabet;
  let form = suffix < PACKED_AS_BEFORE ? suffix : LONG;
  if (alphabet != NO_ALPHABET) form = packing == lastPacking ? PACKED_AS_BEFORE : PACKED;
  store<u8>(at++, (min<u32>(shared, 15) << 4) | form);
  if (shared >= 15) at = writeVarint(at, shared - 15);
  if (alphabet != NO_ALPHABET) {
    if (form == PACKED) at = writeVarint(at, (lastPacking = packing));
    at = packText(alphabet, term + shared, suffix, at);
  } else {
    if (form == LONG) at = writeVarint(at, suffix - PACKED_AS_BEFORE);
    bytesCopy(at, term + shared, suffix);
    at += suffix;
  }
  const flagged = extraFrequency < 0 ? <u64>location : ((<u64>location) << 1) | (<u64>(extraFrequency > 0));
  at = writeVarint(at, (flagged << 1) | (<u64>(docFrequency > 1)));
  if (docFrequency > 1) at = writeVarint(at, docFrequency);
  if (extraFrequency > 0) at = writeVarint(at, <u64>extraFrequency);
  vectorEndAt(out, at);
}

/** Where a scan of one block stands. Mirrored by `DictionaryCursor`. */
@unmanaged
class Scan {
  totalFrequency: f64;
  postingsOffset: f64;
  nextPostings: f64;
  postingsBytes: u32;
  docFrequency: u32;
  termLength: u32;
  term: usize;
  isText: u32;
  at: usize;
  packing: u32;
}

export function dictionaryOpenBlock(scan: Scan, block: usize): void {
  scan.nextPostings = <f64>(<i64>readVarint(block));
  scan.at = varintEnd;
}

/** Returns how many bytes the term has from the one before. */
function step(scan: Scan): u32 {
  let at = scan.at;
  const lengths = <u32>load<u8>(at++);
  let shared = lengths >> 4;
  let suffix = lengths & 15;
  if (shared == 15) {
    shared += <u32>readVarint(at);
    at = varintEnd;
  }
  if (suffix == PACKED || suffix == PACKED_AS_BEFORE) {
    if (suffix == PACKED) {
      scan.packing = <u32>readVarint(at);
      at = varintEnd;
    }
    suffix = (scan.packing >> 2) - shared;
    at = unpackText(scan.packing & 3, at, suffix, scan.term + shared);
  } else {
    if (suffix == LONG) {
      suffix = PACKED_AS_BEFORE + <u32>readVarint(at);
      at = varintEnd;
    }
    bytesCopy(scan.term + shared, at, suffix);
    at += suffix;
  }
  scan.termLength = shared + suffix;
  const location = readVarint(at);
  const docFrequency = location & 1 ? <u32>readVarint(varintEnd) : 1;
  scan.docFrequency = docFrequency;
  scan.totalFrequency = <f64>(<i64>docFrequency + (scan.isText && location & 2 ? <i64>readVarint(varintEnd) : 0));
  scan.at = varintEnd;
  const inline = docFrequency == 1 && !scan.isText;
  const bytes = inline ? 0 : <u32>(location >> (1 + scan.isText));
  scan.postingsBytes = bytes;
  scan.postingsOffset = inline ? <f64>(<i64>(location >> 1)) : scan.nextPostings;
  scan.nextPostings += <f64>bytes;
  return shared;
}

export function dictionaryStep(scan: Scan, terms: u32): void {
  for (; terms; terms--) step(scan);
}

/** Steps to the first of the next `left` terms that is not less than `target`. Returns the steps, or `left + 1`. */
export function dictionaryScanTo(scan: Scan, left: u32, target: usize, length: u32): u32 {
  let steps: u32 = 1;
  for (let matched = u32.MAX_VALUE; steps <= left; steps++) {
    // A term that keeps the byte at which the last one fell short falls short too.
    if (step(scan) > matched) continue;
    matched = commonPrefix(scan.term, target, min(scan.termLength, length));
    if (matched == length) break;
    if (matched < scan.termLength && load<u8>(scan.term + matched) > load<u8>(target + matched)) break;
  }
  return steps;
}
