import zstd from "@toondepauw/node-zstd";
import { KIB } from "../../base/units.js";
import { bytes, withScratch } from "../../kernels/heap.js";
import type { Method, ReadRecord, StoredDictionary } from "./compression-method.js";
import { lexiconCompressor, lexiconReader } from "./lexicon.js";
import { RecordCursor } from "./stored-record.js";

/** Its dictionary is raw sample data, or empty. Fetching one document decompresses its whole block. */
function zstdMethod(level: number, blockBytes: number): Method {
  // An encoder holds megabytes that the collector does not see, and one dictionary serves many runs and segments.
  let last: { readonly dictionary: Buffer; readonly encoder: zstd.Encoder } | undefined;
  return {
    blockBytes,
    blockDocs: Infinity,
    compressor(dictionary) {
      if (!last?.dictionary.equals(dictionary)) {
        last = { dictionary, encoder: new zstd.Encoder(level, dictionary.length > 0 ? dictionary : undefined) };
      }
      const { encoder } = last;
      return (records, length) => encoder.encodeSync(bytes.subarray(records, records + length));
    },
    reader: zstdReader,
  };
}

/** It keeps the block that was read last, so that neighbours cost one decompression. */
function zstdReader(dictionary: StoredDictionary): ReadRecord {
  const decoder = new zstd.Decoder(dictionary.sizeBytes > 0 ? dictionary.read(dictionary.sizeBytes) : undefined);
  let cursor = new RecordCursor(Buffer.alloc(0));
  let [offset, next] = [-1, 0];
  return (block, nth) => {
    if (block.offset !== offset) {
      cursor = withScratch(() => {
        const start = block.read();
        return new RecordCursor(decoder.decodeSync(bytes.subarray(start, start + block.length)));
      });
      [offset, next] = [block.offset, 0];
    }
    if (nth < next) cursor.at = next = 0;
    let start = 0;
    for (; next <= nth; next++) {
      start = cursor.at;
      cursor.skip();
    }
    return cursor.records.subarray(start, cursor.at);
  };
}

/** Fetching one document reads its block, and steps over those before it. */
function lexiconMethod(blockBytes: number, blockDocs: number): Method {
  return { blockBytes, blockDocs, compressor: lexiconCompressor, reader: lexiconReader };
}

/** The names are part of the format. */
export const METHODS = {
  zstd: zstdMethod(1, 4 * KIB),
  "zstd-dense": zstdMethod(7, 64 * KIB),
  lexicon: lexiconMethod(16 * KIB, 128),
  "lexicon-dense": lexiconMethod(48 * KIB, 512),
} satisfies Record<string, Method>;

/** How one segment's stored documents are compressed. */
export interface Compression {
  readonly method: keyof typeof METHODS;
  readonly dictionary: Buffer;
  /** Absent if it was not chosen by trial. */
  readonly trial?: Trial;
}

export interface Trial {
  /** The share of their size that documents kept. */
  readonly ratio: number;
  /** Whether there were too few of them for a full sample. */
  readonly isProvisional: boolean;
}
