// A block of stored records under a lexicon. `engine/segment/lexicon.ts` describes the format.
import { NO_ALPHABET, alphabetOf, packText, unpackText } from "./alphabets";
import {
  Vector,
  bytesCopy,
  commonPrefix,
  readVarint,
  varintEnd,
  vectorAppend,
  vectorEndAt,
  vectorReserve,
  writeVarint,
} from "./bytes";
import { STEP_BYTES, decodeSource } from "./lexicon-decoder";
import { encodeSource } from "./lexicon-encoder";
import { Lexicon } from "./lexicon-table";
import { forgetFirstValues, writeTrailer } from "./shared-digits";

// What differs from the guess that the record before gives.
const ID: u32 = 1;
const ROUTING: u32 = 2;
const VERSION: u32 = 4;
const SEQ_NO: u32 = 8;
const TERM: u32 = 16;
/** The source is there as it is, in the place of its codes. */
const UNCODED: u32 = 32;

/** A routing as a record has it, for none. */
const NO_ROUTING = memory.data(16);
/** Room for a record's length and its id's. */
const PREFIX_BYTES: u32 = 16;
const NUMBERS_BYTES: u32 = 30;

/** The bytes of a routing, with its length. */
function routingBytes(routing: usize): u32 {
  const length = <u32>readVarint(routing);
  return <u32>(varintEnd - routing) + max<u32>(length, 1) - 1;
}

function writeId(at: usize, id: usize, length: u32, shared: u32): usize {
  const alphabet = alphabetOf(id + shared, length - shared, NO_ALPHABET);
  at = writeVarint(writeVarint(at, shared), ((length - shared) << 3) | alphabet);
  return packText(alphabet, id + shared, length - shared, at);
}

/** Appends the block to `out`. `codes` is working room. */
export function lexiconEncode(lexicon: Lexicon, records: usize, bytes: u32, codes: Vector, out: Vector): void {
  let lastId: usize = 0,
    lastIdLength: u32 = 0,
    lastRouting = NO_ROUTING;
  let lastVersion: u64 = 1,
    nextSeqNo: u64 = 0,
    lastTerm: u64 = 1;
  forgetFirstValues();
  for (const end = records + bytes; records < end;) {
    const length = <u32>readVarint(records);
    records = varintEnd + length;
    if (length == 0) {
      store<u8>(vectorAppend(out, 1), 0);
      continue;
    }
    const idLength = <u32>readVarint(varintEnd);
    const id = varintEnd;
    const routing = id + idLength;
    const routingLength = routingBytes(routing);
    const version = readVarint(routing + routingLength);
    const seqNo = readVarint(varintEnd);
    const term = readVarint(varintEnd);
    const source = varintEnd;
    const isCoded = encodeSource(lexicon, source, records, codes);
    const bodyBytes = isCoded ? codes.length : <u32>(records - source);

    const shared = commonPrefix(id, lastId, min(idLength, lastIdLength));
    const isLastByteNew = idLength == lastIdLength && shared + 1 == idLength;
    let changes = isLastByteNew && <u32>load<u8>(id + shared) == <u32>load<u8>(lastId + shared) + 1 ? 0 : ID;
    if (commonPrefix(routing, lastRouting, routingLength) < routingLength) changes |= ROUTING;
    if (version != lastVersion) changes |= VERSION;
    if (seqNo != nextSeqNo) changes |= SEQ_NO;
    if (term != lastTerm) changes |= TERM;
    if (!isCoded) changes |= UNCODED;

    let at = vectorReserve(out, 64 + idLength + routingLength + bodyBytes);
    at = writeVarint(at, ((<u64>bodyBytes) << 1) | (<u64>(changes != 0)));
    if (changes) store<u8>(at++, changes);
    if (changes & ID) at = writeId(at, id, idLength, shared);
    if (changes & ROUTING) at = packText(NO_ALPHABET, routing, routingLength, at);
    if (changes & VERSION) at = writeVarint(at, version);
    const jump = <i64>(seqNo - nextSeqNo);
    if (changes & SEQ_NO) at = writeVarint(at, (jump << 1) ^ (jump >> 63));
    if (changes & TERM) at = writeVarint(at, term);
    bytesCopy(at, isCoded ? codes.data : source, bodyBytes);
    vectorEndAt(out, at + bodyBytes);

    lastId = id;
    lastIdLength = idLength;
    lastRouting = routing;
    lastVersion = version;
    nextSeqNo = seqNo + 1;
    lastTerm = term;
  }
  writeTrailer(out);
}

function prependVarint(start: usize, value: u32): usize {
  start -= (38 - clz(value | 1)) / 7;
  writeVarint(start, value);
  return start;
}

/**
 * Decodes a block's `nth` record into `room`, and writes where it starts and ends as the two u32s at `extent`. Returns
 * false if the room is too small.
 */
export function lexiconDecode(
  decoder: usize,
  at: usize,
  bytes: u32,
  nth: u32,
  room: usize,
  roomBytes: u32,
  extent: usize,
): bool {
  const blockEnd = at + bytes;
  const id = room + PREFIX_BYTES;
  const limit = room + roomBytes - STEP_BYTES;
  let idLength: u32 = 0,
    routing = NO_ROUTING;
  let version: u64 = 1,
    nextSeqNo: u64 = 0,
    term: u64 = 1;
  let head: u64, changes: u32;
  for (; ; nth--, at += <usize>(head >> 1)) {
    head = readVarint(at);
    at = varintEnd;
    changes = head & 1 ? <u32>load<u8>(at++) : 0;
    if (changes & ID) {
      const shared = <u32>readVarint(at);
      const rest = <u32>readVarint(varintEnd);
      idLength = shared + (rest >> 3);
      if (id + idLength > limit) return false;
      at = unpackText(rest & 7, varintEnd, rest >> 3, id + shared);
    } else if (head) {
      store<u8>(id + idLength - 1, load<u8>(id + idLength - 1) + 1);
    }
    if (changes & ROUTING) {
      routing = at;
      at += routingBytes(routing);
    }
    if (changes & VERSION) {
      version = readVarint(at);
      at = varintEnd;
    }
    if (changes & SEQ_NO) {
      const jump = readVarint(at);
      nextSeqNo += (jump >> 1) ^ -(jump & 1);
      at = varintEnd;
    }
    if (changes & TERM) {
      term = readVarint(at);
      at = varintEnd;
    }
    nextSeqNo += <u64>(head != 0);
    if (nth == 0) break;
  }

  let start = id,
    end = id;
  if (head) {
    const routingLength = routingBytes(routing);
    if (id + idLength + routingLength + NUMBERS_BYTES > limit) return false;
    end = packText(NO_ALPHABET, routing, routingLength, id + idLength);
    end = writeVarint(writeVarint(writeVarint(end, version), nextSeqNo - 1), term);
    const bodyBytes = <u32>(head >> 1);
    if (changes & UNCODED) end = end + bodyBytes > limit ? 0 : packText(NO_ALPHABET, at, bodyBytes, end);
    else end = decodeSource(decoder, at, blockEnd, end, limit);
    if (!end) return false;
    start = prependVarint(id, idLength);
  }
  store<u32>(extent, prependVarint(start, <u32>(end - start)));
  store<u32>(extent, end, 4);
  return true;
}
