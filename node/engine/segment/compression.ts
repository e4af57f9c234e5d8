import zstd from "@toondepauw/node-zstd";
import { KIB } from "../../base/units.js";
import { bytes, type Address } from "../../kernels/heap.js";
import { lexiconCompressor, lexiconDecompressor } from "./lexicon.js";

/** It may live in scratch memory, and each block that it returns is valid until the next. */
export type Compress = (text: Address, length: number) => Uint8Array;
/** It is called inside a `withScratch`. */
export type Decompress = (block: Address, length: number) => Buffer;

/** A dictionary in a segment, which is read only if it is needed. */
export interface StoredDictionary {
  /** A hash of its contents. */
  readonly id: string;
  readonly sizeBytes: number;
  read(): Buffer;
}

interface Method {
  /** A block ends with the first record that takes it past this. Fetching one document decompresses its whole block. */
  readonly blockBytes: number;
  compressor(dictionary: Buffer): Compress;
  decompressor(dictionary: StoredDictionary): Decompress;
}

/** Its dictionary is raw sample data, or empty. */
function zstdMethod(level: number, blockBytes: number): Method {
  return {
    blockBytes,
    compressor(dictionary) {
      const encoder = new zstd.Encoder(level, dictionary.length > 0 ? dictionary : undefined);
      return (text, length) => encoder.encodeSync(bytes.subarray(text, text + length));
    },
    decompressor(dictionary) {
      const decoder = new zstd.Decoder(dictionary.sizeBytes > 0 ? dictionary.read() : undefined);
      return (block, length) => decoder.decodeSync(bytes.subarray(block, block + length));
    },
  };
}

/** The names are part of the format. */
export const METHODS = {
  zstd: zstdMethod(1, 4 * KIB),
  "zstd-dense": zstdMethod(7, 64 * KIB),
  lexicon: {
    blockBytes: 1.5 * KIB,
    compressor: lexiconCompressor,
    decompressor: (dictionary) => lexiconDecompressor(dictionary.id, dictionary.sizeBytes, () => dictionary.read()),
  },
} satisfies Record<string, Method>;

/** How one segment's stored documents are compressed. */
export interface Compression {
  readonly method: keyof typeof METHODS;
  readonly dictionary: Buffer;
  /** The share of their size that documents kept when this was chosen by trial; absent if there was none. */
  readonly trialRatio?: number;
}
