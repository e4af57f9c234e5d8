/**
 * Compression by a lexicon: a list of the byte strings that are common in a shard's documents, each with a Huffman code.
 * It has no state from block to block and no tables inside one, so a block of two or three documents compresses as well as
 * a long one, and is read several times faster than the smallest block that is any use to zstd.
 *
 *   lexicon = entryCount:u16×16 entryLength:u8* entryText*      the counts are by code length, from 1 to 16 bits
 *   block   = textLength:varint code*                           most significant bit first
 *
 * Entries are in the order of their codes, which are canonical. Every single byte is an entry.
 */
import { ByteVector } from "../../kernels/byte-vector.js";
import { i32, scratch, u16, u32, u8, type Address } from "../../kernels/heap.js";
import { lexiconKernels } from "../../kernels/lexicon.js";
import { derived } from "./derived-cache.js";

export const MAX_CODE_BITS = 16;

const HEADER_BYTES = 2 * MAX_CODE_BITS;
// The layout of a decoder, as `assembly/lexicon.ts` has it.
const [LIMITS, BIASES, EXTENTS] = [0, 32, 96];
const DECODER_OVERRUN_BYTES = 32;

export interface LexiconEntry {
  readonly text: Uint8Array;
  readonly codeBits: number;
}

export function serializeLexicon(entries: readonly LexiconEntry[]): Buffer {
  const ordered = entries.toSorted((a, b) => a.codeBits - b.codeBits);
  const counts = new Uint16Array(MAX_CODE_BITS);
  for (const { codeBits } of ordered) counts[codeBits - 1]++;
  const lengths = Uint8Array.from(ordered, ({ text }) => text.length);
  return Buffer.concat([new Uint8Array(counts.buffer), lengths, ...ordered.map(({ text }) => text)]);
}

function countsOf(lexicon: Buffer): number[] {
  return Array.from({ length: MAX_CODE_BITS }, (_, i) => lexicon.readUInt16LE(2 * i));
}

/** It lives in scratch memory, and each block that it returns is valid until the next. */
export function lexiconCompressor(lexicon: Buffer): (text: Address, length: number) => Uint8Array {
  const encoder = scratch(lexiconKernels.lexiconEncoderBytes());
  lexiconKernels.lexiconClear(encoder);
  const counts = countsOf(lexicon);
  let lengths = scratch(lexicon.length) + HEADER_BYTES;
  u8.set(lexicon, lengths - HEADER_BYTES);
  let text = lengths + counts.reduce((a, b) => a + b);
  for (let codeBits = 1, code = 0; codeBits <= MAX_CODE_BITS; codeBits++, code *= 2) {
    for (let left = counts[codeBits - 1]; left > 0; left--, text += u8[lengths++]) {
      lexiconKernels.lexiconAdd(encoder, text, u8[lengths], code++, codeBits);
    }
  }
  const block = ByteVector.scratch();
  return (input, length) => {
    block.length = 0;
    const start = block.append(2 * length + 16);
    return u8.subarray(start, lexiconKernels.lexiconEncode(encoder, input, length, start));
  };
}

/** `id` names the lexicon's contents, so that segments which share one also share its decoder. */
export function lexiconDecompressor(id: string, sizeBytes: number, read: () => Buffer): (block: Address) => Buffer {
  const key = `lexicon ${id}`;
  const fill = (decoder: Address): void => fillDecoder(decoder, read());
  return (block) => {
    // An entry takes at least 2 bytes of the lexicon, and 3 more in the decoder.
    const decoder = derived(key, EXTENTS + 3 * sizeBytes, fill);
    const length = lexiconKernels.lexiconDecodedBytes(block);
    const out = scratch(length + DECODER_OVERRUN_BYTES);
    lexiconKernels.lexiconDecode(decoder, block, out);
    const text = Buffer.allocUnsafe(length);
    text.set(u8.subarray(out, out + length));
    return text;
  };
}

function fillDecoder(decoder: Address, lexicon: Buffer): void {
  let entries = 0;
  let code = 0;
  countsOf(lexicon).forEach((count, i) => {
    i32[((decoder + BIASES) >> 2) + i] = entries - code;
    entries += count;
    u16[((decoder + LIMITS) >> 1) + i] = i === MAX_CODE_BITS - 1 ? 0xffff : (code + count) << (MAX_CODE_BITS - 2 - i);
    code = 2 * (code + count);
  });
  let offset = EXTENTS + 4 * entries;
  u8.set(lexicon.subarray(HEADER_BYTES + entries), decoder + offset);
  for (let entry = 0; entry < entries; offset += lexicon[HEADER_BYTES + entry++]) {
    u32[((decoder + EXTENTS) >> 2) + entry] = (offset << 6) | lexicon[HEADER_BYTES + entry];
  }
}
