import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** The exports of `assembly/segment.ts`, where each is described. */
interface SegmentKernels {
  bytesCompare(a: Address, aLength: number, b: Address, bLength: number): number;
  bytesCopy(to: Address, from: Address, length: number): void;
  vectorAppend(vector: Address, bytes: number): Address;
  sortEntries8(entries: Address, count: number): void;
  sortEntries16(entries: Address, count: number): void;

  inverterSeed(seed: number): void;
  inverterAddKeyword(inverter: Address, doc: number, text: Address, length: number): void;
  inverterAddText(inverter: Address, lengths: Address, doc: number, text: Address, length: number, gap: number): void;
  inverterAddToken(inverter: Address, lengths: Address, doc: number, text: Address, length: number, at: number): void;
  inverterEndValue(inverter: Address, lengths: Address, doc: number, positions: number): void;
  inverterTermCount(inverter: Address): number;
  inverterSortTerms(inverter: Address, sorted: Address): void;
  inverterFetchTerms(sorted: Address, end: Address): void;
  inverterInvert(inverter: Address, isText: boolean, sorted: Address, docMap: Address, occurrences: Address): void;
  inverterOrdinals(inverter: Address, entries: Address): void;

  plainAddKey(keys: Address, key: Address, parent: Address, name: Address, length: number): number;
  plainScan(keys: Address, source: Address, length: number, room: Address, roomBytes: number): number;
  plainNextUnknown(): Address;
  plainIndex(entry: Address, doc: number): Address;

  postingsEncode(encoder: Address, occurrences: Address, end: Address, last: boolean): Address;
  postingsFinish(encoder: Address): void;
  postingsDecode(block: Address, count: number, isText: number, base: number, docs: Address, out: Address): number;
  postingsTerminate(docs: Address, count: number): void;
  postingsSetBits(docs: Address, count: number, bitset: Address): void;
  postingsRemap(
    out: Address,
    docs: Address,
    frequencies: Address,
    count: number,
    positions: Address,
    bits: number,
    docMap: Address,
    shift: number,
  ): void;

  dictionaryStartBlock(out: Address, postingsOffset: number): void;
  dictionaryAdvance(previous: Address, previousLength: number, term: Address, length: number): number;
  dictionaryAppend(
    out: Address,
    term: Address,
    length: number,
    shared: number,
    docFrequency: number,
    extraFrequency: number,
    location: number,
  ): void;
  dictionaryOpenBlock(scan: Address, block: Address): void;
  dictionaryStep(scan: Address, terms: number): void;
  dictionaryScanTo(scan: Address, left: number, target: Address, length: number): number;

  unionPush(heap: Address, size: number, term: Address, length: number, cursor: number): void;
  unionPop(heap: Address, size: number, holders: Address): number;

  columnAppend(entries: Address, doc: number, value: number, residual: number): void;
  columnEncode(entries: Address, end: Address, docs: number, distinct: boolean, out: Address, summary: Address): void;
  columnRenumber(entries: Address, end: Address, docMap: Address): void;
  columnRemap(
    entries: Address,
    docs: number,
    starts: Address,
    values: Address,
    residuals: Address,
    docMap: Address,
    ordinalMap: Address,
  ): void;
  columnDecodeStarts(block: Address, docs: number, out: Address): void;
  columnDecodeOrdinals(block: Address, docs: number, count: number, out: Address): void;
  columnDecodeDoubles(block: Address, docs: number, count: number, out: Address): void;
  columnPick(block: Address, docs: number, indexes: Address, count: number, asDoubles: boolean, out: Address): number;
  columnResiduals(block: Address, docs: number, count: number): Address;
  columnMatchValues(block: Address, docs: number, count: number, min: number, max: number, out: Address): void;
  columnFoldMatches(starts: Address, valueBits: Address, out: Address): void;
  columnToBytes(ordinals: Address, starts: Address, docs: number, out: Address): void;
}

export const segmentKernels = kernelExports as SegmentKernels;

// It changes only where terms fall in a hash table, never what is written.
segmentKernels.inverterSeed(Math.random());
