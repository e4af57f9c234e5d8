import { KIB } from "../../base/units.js";
import { CODECS, compressor } from "./compression.js";
import type { Codec } from "./segment-options.js";

export const NO_DICTIONARY = Buffer.alloc(0);

const DICTIONARY_BYTES = 32 * KIB;
const LONGEST_SAMPLE_BYTES = 2 * KIB;
// Every segment stores its dictionary, so a small one is better off without.
const LEAST_RECORD_BYTES = 8 * DICTIONARY_BYTES;
const TRIAL_BLOCKS = 8;
const RENEWAL_GAIN = 0.85;
// Steps of this share of the documents visit them all evenly, however few steps are taken.
const GOLDEN_RATIO = 0.618_033_988_749_895;

/** The stored records that are about to be written. */
export interface Records {
  readonly count: number;
  readonly totalBytes: number;
  /** Valid until the next call. */
  record(doc: number): Uint8Array;
}

/**
 * A dictionary for these records: `inherited` unless a fresh sample of them does clearly better, because a merge can
 * copy compressed blocks only between segments that share one.
 */
export function chooseDictionary(records: Records, codec: Codec, inherited: Buffer): Buffer {
  if (records.totalBytes < LEAST_RECORD_BYTES) return NO_DICTIONARY;
  const fresh = sample(records);
  if (inherited.length === 0) return fresh;
  const blocks = Array.from({ length: TRIAL_BLOCKS }, (_, i) => trialBlock(records, (i + 0.5) / TRIAL_BLOCKS));
  const compressedBytes = (dictionary: Buffer): number => {
    const compress = compressor(codec, dictionary);
    return blocks.reduce((sum, block) => sum + compress(block).length, 0);
  };
  return compressedBytes(fresh) < RENEWAL_GAIN * compressedBytes(inherited) ? fresh : inherited;
}

function sample(records: Records): Buffer {
  const dictionary = Buffer.alloc(DICTIONARY_BYTES);
  // The first byte stays 0, so that zstd never takes the sample for one of its own structured dictionaries.
  let length = 1;
  for (let step = 1; step <= records.count && length < DICTIONARY_BYTES; step++) {
    const record = records.record(Math.floor(((step * GOLDEN_RATIO) % 1) * records.count));
    const part = record.subarray(0, Math.min(LONGEST_SAMPLE_BYTES, DICTIONARY_BYTES - length));
    dictionary.set(part, length);
    length += part.length;
  }
  return dictionary.subarray(0, length);
}

function trialBlock(records: Records, share: number): Buffer {
  const block = Buffer.alloc(CODECS.default.blockBytes);
  for (let doc = Math.floor(share * records.count), length = 0; doc < records.count && length < block.length; doc++) {
    const part = records.record(doc).subarray(0, block.length - length);
    block.set(part, length);
    length += part.length;
  }
  return block;
}
