import zstd from "@toondepauw/node-zstd";
import { KIB } from "../../base/units.js";
import type { Codec } from "./segment-options.js";

interface CodecSettings {
  readonly level: number;
  /** Fetching one document decompresses a whole block, so the default keeps them small. */
  readonly blockBytes: number;
}

export const CODECS: Record<Codec, CodecSettings> = {
  default: { level: 1, blockBytes: 4 * KIB },
  best_compression: { level: 5, blockBytes: 64 * KIB },
};

export type Transform = (input: Buffer) => Buffer;

/** `dictionary` is raw sample data, or empty. */
export function compressor(codec: Codec, dictionary: Buffer): Transform {
  const encoder = new zstd.Encoder(CODECS[codec].level, dictionary.length > 0 ? dictionary : undefined);
  return (input) => encoder.encodeSync(input);
}

export function decompressor(dictionary: Buffer): Transform {
  const decoder = new zstd.Decoder(dictionary.length > 0 ? dictionary : undefined);
  return (input) => decoder.decodeSync(input);
}
