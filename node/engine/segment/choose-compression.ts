import { KIB, MIB } from "../../base/units.js";
import { scratch, u8, withScratch, type Address } from "../../kernels/heap.js";
import { METHODS, type Compression } from "./compression.js";
import { trainLexicon } from "./lexicon-trainer.js";
import type { Codec } from "./segment-options.js";

/** The stored records that are about to be written. */
export interface Records {
  readonly count: number;
  readonly totalBytes: number;
  /** Valid until the next call. */
  record(doc: number): Uint8Array;
}

const CODECS = {
  // A lexicon is so much quicker to read that it may take a little more room.
  default: { zstd: "zstd", lexiconAllowance: 1.15 },
  best_compression: { zstd: "zstd-dense", lexiconAllowance: 1 },
} as const;

const DICTIONARY_BYTES = 32 * KIB;
// Every segment stores its dictionary, so a small one is better off without.
const LEAST_BYTES_FOR_DICTIONARY = 8 * DICTIONARY_BYTES;
const TRAINING_BYTES = 2 * MIB;
// Training takes about as long as indexing this much, so no stream of changing data can make it the main cost.
const LEAST_BYTES_FOR_RETRAINING = 8 * MIB;
const TOLERATED_DRIFT = 1.3;
const TRIAL_BYTES = 128 * KIB;
const LEAST_TRIAL_BLOCKS = 8;
// Steps of this share of the documents visit them all evenly, however few steps are taken.
const GOLDEN_RATIO = 0.618_033_988_749_895;

/**
 * zstd wins where neighbouring documents repeat each other, and a lexicon on most other data, so a trial decides.
 * `inherited` is kept while it does as well as it once did, because a merge can copy compressed blocks only between
 * segments that share a dictionary.
 */
export function chooseCompression(records: Records, codec: Codec, inherited: Compression | undefined): Compression {
  const { zstd: method, lexiconAllowance } = CODECS[codec];
  if (records.totalBytes < LEAST_BYTES_FOR_DICTIONARY) return { method, dictionary: Buffer.alloc(0) };
  return withScratch(() => {
    if (records.totalBytes < TRAINING_BYTES) return { method, dictionary: zstdDictionary(records) };
    const ratioOf = trial(records, METHODS[method].blockBytes);
    if (inherited?.trialRatio !== undefined) {
      if (records.totalBytes < LEAST_BYTES_FOR_RETRAINING) return inherited;
      if (ratioOf(inherited) <= TOLERATED_DRIFT * inherited.trialRatio) return inherited;
    }
    const training = sample(records, 0, TRAINING_BYTES, 4 * KIB);
    const candidates: Compression[] = [
      { method, dictionary: zstdDictionary(records) },
      { method: "lexicon", dictionary: trainLexicon(training, TRAINING_BYTES) },
    ];
    const [zstd, lexicon] = candidates.map((candidate) => ({ ...candidate, trialRatio: ratioOf(candidate) }));
    return lexicon.trialRatio <= lexiconAllowance * zstd.trialRatio ? lexicon : zstd;
  });
}

function zstdDictionary(records: Records): Buffer {
  const text = sample(records, 0, DICTIONARY_BYTES, KIB);
  // So that zstd never takes the sample for one of its own structured dictionaries.
  u8[text] = 0;
  return Buffer.from(u8.subarray(text, text + DICTIONARY_BYTES));
}

function trial(records: Records, blockBytes: number): (compression: Compression) => number {
  const size = Math.max(TRIAL_BYTES, LEAST_TRIAL_BLOCKS * blockBytes);
  const text = sample(records, 0.5, size, blockBytes);
  return ({ method, dictionary }) =>
    withScratch(() => {
      const compress = METHODS[method].compressor(dictionary);
      let compressedBytes = 0;
      for (let at = text; at < text + size; at += blockBytes) compressedBytes += compress(at, blockBytes).length;
      return compressedBytes / size;
    });
}

/** Stretches of consecutive records from all over, in scratch memory. Another `phase` gives other stretches. */
function sample(records: Records, phase: number, size: number, stretchBytes: number): Address {
  const text = scratch(size);
  for (let at = text, step = 0; at < text + size; step++) {
    let doc = Math.floor(((phase + step * GOLDEN_RATIO) % 1) * records.count);
    for (const end = at + stretchBytes; at < end; doc = (doc + 1) % records.count) {
      const part = records.record(doc).subarray(0, end - at);
      u8.set(part, at);
      at += part.length;
    }
  }
  return text;
}
