/**
 * Compression by a lexicon: what is common in each field of a shard's documents, with a Huffman code for each field.
 * A source is coded on its own, so fetching one decodes no other.
 *
 * A source is cut into values and the glue between them, such as `","level":"`. Each glue names the context, usually a
 * field's, in which the next value is coded. A context's entries are whole values, shapes (values without their
 * digits), pieces (words and phrases), and ways to spell a word that it lacks. `assembly/lexicon-format.ts` lists them.
 *
 *   dictionary = lexiconLength:u32 entryCount:u32 zstd(lexicon)
 *   lexicon    = glueCount:u32 contextCount:u32 entryCount:u32 letterCodeBits:u8×32×256 glue* context*
 *   glue       = context:u8 length:u8 text
 *   context    = entryCount:u32 codeBits:u8* (length:u8 kind:u3 glue:u13 text)*
 *
 *   block      = (codesLength×2+hasChanges:varint changes? codes)* trailer       just a 0 for a nested document
 *   trailer    = (context:u8 digitCount:u8 digits)* length:u8       see `assembly/shared-digits.ts`
 *   changes    = which:u8 id? routing? version:varint? seqNoJump:zigzag? primaryTerm:varint?
 *   id         = shared:varint restLength×8+alphabet:varint rest
 *
 * Without changes, a record has the routing, version and term of the one before it, the next sequence number, and
 * an id whose last byte is one greater. `which` can also say that a source stands uncoded, because its codes were longer.
 */
import zstd from "@toondepauw/node-zstd";
import { KIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { scratch, u32, u8, withScratch, type Address } from "../../kernels/heap.js";
import { lexiconKernels } from "../../kernels/lexicon.js";
import type { Compress, ReadRecord, Stretch, StoredDictionary } from "./compression-method.js";
import { derived } from "./derived-cache.js";

const HEADER_BYTES = 8;
const LEAST_ROOM_BYTES = 16 * KIB;

/** A dictionary for records like the sample's. */
export function trainLexicon(sample: readonly Stretch[]): Buffer {
  return withScratch(() => {
    const encoder = scratch(lexiconKernels.lexiconEncoderBytes());
    const encode = encodeWith(encoder);
    lexiconKernels.lexiconStartLearning(encoder, scratch(lexiconKernels.lexiconTrainingBytes()));
    for (const { records, length } of sample) encode(records, length);
    lexiconKernels.lexiconStartCounting(encoder);
    for (const { records, length } of sample) encode(records, length);
    const lexicon = ByteVector.scratch();
    lexiconKernels.lexiconWrite(encoder, lexicon.handle);
    const header = Uint32Array.of(lexicon.length, u32[(lexicon.data >> 2) + 2]);
    return Buffer.concat([Buffer.from(header.buffer), new zstd.Encoder(3).encodeSync(Buffer.from(lexicon.view()))]);
  });
}

/** Into scratch memory. */
function unpack(dictionary: Buffer): Address {
  const lexicon = scratch(dictionary.readUInt32LE(0));
  u8.set(new zstd.Decoder().decodeSync(dictionary.subarray(HEADER_BYTES)), lexicon);
  return lexicon;
}

function encodeWith(encoder: Address): Compress {
  const [codes, block] = [ByteVector.scratch(), ByteVector.scratch()];
  return (records, length) => {
    block.length = 0;
    lexiconKernels.lexiconEncode(encoder, records, length, codes.handle, block.handle);
    return block.view();
  };
}

export function lexiconCompressor(dictionary: Buffer): Compress {
  const encoder = scratch(lexiconKernels.lexiconEncoderBytes());
  lexiconKernels.lexiconLoadEncoder(encoder, unpack(dictionary));
  return encodeWith(encoder);
}

/** Segments that share a dictionary also share its decoder. */
export function lexiconReader(dictionary: StoredDictionary): ReadRecord {
  const key = `lexicon ${dictionary.id}`;
  const header = dictionary.read(HEADER_BYTES);
  const sizeBytes = lexiconKernels.lexiconDecoderBytes(header.readUInt32LE(0), header.readUInt32LE(4));
  const fill = (decoder: Address): void =>
    lexiconKernels.lexiconLoadDecoder(decoder, unpack(dictionary.read(dictionary.sizeBytes)));
  return (block, nth) =>
    withScratch(() => {
      const decoder = derived(key, sizeBytes, fill);
      const codes = block.read();
      for (let roomBytes = LEAST_ROOM_BYTES + 4 * block.length; ; roomBytes *= 2) {
        const record = withScratch(() => decode(decoder, codes, block.length, nth, roomBytes));
        if (record) return record;
      }
    });
}

function decode(decoder: Address, block: Address, length: number, nth: number, roomBytes: number): Buffer | undefined {
  const extent = scratch(8);
  if (!lexiconKernels.lexiconDecode(decoder, block, length, nth, scratch(roomBytes), roomBytes, extent))
    return undefined;
  const text = u8.subarray(u32[extent >> 2], u32[(extent >> 2) + 1]);
  const record = Buffer.allocUnsafe(text.length);
  record.set(text);
  return record;
}
