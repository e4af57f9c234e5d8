import { KIB, MIB } from "../../base/units.js";
import { scratch, u8, withScratch } from "../../kernels/heap.js";
import type { Stretch } from "./compression-method.js";
import { METHODS, type Compression } from "./compression.js";
import { trainLexicon } from "./lexicon.js";
import type { Codec } from "./segment-options.js";
import { RecordCursor, writeRecord } from "./stored-record.js";

/** The stored records that are about to be written. */
export interface Records {
  readonly count: number;
  readonly totalBytes: number;
  /** Valid until the next call. */
  record(doc: number): Uint8Array;
}

const CODECS = {
  // A lexicon is so much quicker to read that it may take a little more room.
  default: { zstd: "zstd", lexicon: "lexicon", lexiconAllowance: 1.15, trainingBytes: 3 * MIB },
  best_compression: { zstd: "zstd-dense", lexicon: "lexicon-dense", lexiconAllowance: 1, trainingBytes: 6 * MIB },
} as const;

const DICTIONARY_BYTES = 32 * KIB;
// Every segment stores its dictionary, so a small one is better off without.
const LEAST_BYTES_PER_DICTIONARY_BYTE = 8;
const LEAST_BYTES_FOR_TRAINING = 2 * MIB;
// Indexing this much takes far longer than training, so no stream of changing data can make that the main cost.
export const LEAST_BYTES_FOR_RETRAINING = 8 * MIB;
const TOLERATED_DRIFT = 1.3;
const TRIAL_BYTES = 128 * KIB;

/** The documents are cut into this many parts. The end of each is kept for trials, and the rest for dictionaries. */
const PARTS = 4;
const TRAINING_SHARE = [0, 0.875] as const;
const TRIAL_SHARE = [0.875, 1] as const;

/**
 * zstd wins where neighbouring documents repeat each other, and a lexicon on most other data, so a trial decides.
 * `inherited` is kept while it does as well as it once did, because a merge can copy compressed blocks only between
 * segments that share a dictionary.
 */
export function chooseCompression(records: Records, codec: Codec, inherited: Compression | undefined): Compression {
  const { zstd: method, lexicon: lexiconMethod, lexiconAllowance, trainingBytes } = CODECS[codec];
  const isWorth = (dictionaryBytes: number): boolean =>
    records.totalBytes >= LEAST_BYTES_PER_DICTIONARY_BYTE * dictionaryBytes;
  const isProvisional = records.totalBytes < LEAST_BYTES_FOR_RETRAINING;
  if (inherited?.trial && isProvisional && isWorth(inherited.dictionary.length)) return inherited;
  if (!isWorth(DICTIONARY_BYTES)) return { method, dictionary: Buffer.alloc(0) };
  return withScratch(() => {
    if (records.totalBytes < LEAST_BYTES_FOR_TRAINING) return { method, dictionary: zstdDictionary(records) };
    if (inherited?.trial && isProvisional) return inherited;
    if (inherited?.trial?.isProvisional === false) {
      if (ratioOf(records, inherited) <= TOLERATED_DRIFT * inherited.trial.ratio) return inherited;
    }
    const candidates: Compression[] = [
      { method, dictionary: zstdDictionary(records) },
      {
        method: lexiconMethod,
        dictionary: trainLexicon(sample(records, TRAINING_SHARE, trainingBytes, METHODS[lexiconMethod].blockBytes)),
      },
    ];
    const [zstd, lexicon] = candidates.map((each) => ({
      ...each,
      trial: { ratio: ratioOf(records, each), isProvisional },
    }));
    return lexicon.trial.ratio <= lexiconAllowance * zstd.trial.ratio ? lexicon : zstd;
  });
}

function zstdDictionary(records: Records): Buffer {
  const stretches = sample(records, TRAINING_SHARE, DICTIONARY_BYTES, KIB);
  // The 0 is so that zstd never takes the sample for one of its own structured dictionaries.
  return Buffer.concat([
    Buffer.of(0),
    ...stretches.map(({ records, length }) => u8.subarray(records, records + length)),
  ]);
}

function ratioOf(records: Records, { method, dictionary }: Compression): number {
  return withScratch(() => {
    const { blockBytes } = METHODS[method];
    const compress = METHODS[method].compressor(dictionary);
    let [before, after] = [0, 0];
    for (const stretch of sample(records, TRIAL_SHARE, TRIAL_BYTES, blockBytes)) {
      before += stretch.length;
      after += compress(stretch.records, stretch.length).length;
    }
    return after / before;
  });
}

/** Evenly spread stretches of consecutive records, in scratch memory. No record is in two of them. */
function sample(
  records: Records,
  [from, to]: readonly [number, number],
  size: number,
  stretchBytes: number,
): Stretch[] {
  const perPart = Math.ceil(size / stretchBytes / PARTS);
  const docAt = (part: number, step: number): number =>
    Math.floor(((part + from + ((to - from) * step) / perPart) / PARTS) * records.count);
  const stretches = [];
  for (let part = 0; part < PARTS; part++) {
    for (let step = 0; step < perPart; step++) {
      const start = scratch(stretchBytes + (stretchBytes >> 2));
      const stretch = { records: start, length: 0 };
      for (let doc = docAt(part, step), end = docAt(part, step + 1); doc < end; doc++) {
        if (!append(stretch, records.record(doc), stretchBytes)) break;
      }
      if (stretch.length > 0) stretches.push(stretch);
    }
  }
  return stretches;
}

/** Whether the stretch has room for more. A record that would take it a quarter past its size is cut short. */
function append(stretch: { records: number; length: number }, record: Uint8Array, size: number): boolean {
  const at = stretch.records + stretch.length;
  if (stretch.length + record.length <= size + (size >> 2)) {
    u8.set(record, at);
    return (stretch.length += record.length) < size;
  }
  const document = new RecordCursor(Buffer.from(record.buffer, record.byteOffset, record.length)).read();
  const source = document.source.subarray(0, size - stretch.length);
  writeRecord({ ...document, id: "", routing: undefined, source }, (length) => ((stretch.length += length), at));
  return false;
}
