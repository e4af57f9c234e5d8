/** Turns the records of another cluster's log into records of this one. Their bounds, numbers and versions stay. */
import { corruption } from "../../base/errors.js";
import { parseJson, stringifyJson } from "../../base/json.js";
import { ByteReader, ByteWriter } from "../../engine/byte-cursor.js";
import type { IndexSchema } from "../../engine/compiled-index.js";
import {
  COUNT_OFFSET,
  FIRST_SEQ_NO_OFFSET,
  RECORD_HEADER_BYTES,
  RecordKind,
  seal,
  splitRecords,
  TERM_OFFSET,
} from "../../engine/translog/translog-format.js";

const SOURCE = "the leader's records";
/**
 * A batch is indexed with the mapping that the leader indexed it with, whose versions must not pass for the follower's.
 * This leaves their low 32 bits, which each batch repeats, as they are.
 */
const FOREIGN_VERSIONS = -(2 ** 32);

export interface Adopted {
  readonly records: Uint8Array;
  /** The checksum that the leader gave the last schema. */
  readonly schema: number;
}

function adoptSchema(record: Buffer): Buffer {
  const schema = parseJson(new ByteReader(record.subarray(RECORD_HEADER_BYTES + 1)).bytes()) as unknown as IndexSchema;
  const mappingVersion = schema.mappingVersion + FOREIGN_VERSIONS;
  const writer = new ByteWriter(record.length);
  writer.length = RECORD_HEADER_BYTES;
  writer.u8(RecordKind.SCHEMA);
  writer.text(stringifyJson({ ...schema, mappingVersion }));
  const adopted = writer.written();
  adopted.writeUInt32LE(adopted.length - RECORD_HEADER_BYTES, 4);
  return seal(adopted);
}

/** Throws, with nothing applied, unless they are intact and start at `seqNo`. `schema` is -1 if none has come before. */
export function adoptRecords(bytes: Uint8Array, seqNo: number, primaryTerm: number, schema: number): Adopted {
  const adopted: Buffer[] = [];
  let length = 0;
  for (const record of splitRecords(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), SOURCE)) {
    length += record.length;
    if (record[RECORD_HEADER_BYTES] === RecordKind.SCHEMA) {
      if (record.readUInt32LE() !== schema) adopted.push(adoptSchema(record));
      schema = record.readUInt32LE();
      continue;
    }
    const firstSeqNo = record.readDoubleLE(FIRST_SEQ_NO_OFFSET);
    if (firstSeqNo !== seqNo) throw corruption(SOURCE, `operation ${firstSeqNo} in place of ${seqNo}`);
    if (schema < 0) throw corruption(SOURCE, "a batch without its mapping");
    seqNo += record.readUInt32LE(COUNT_OFFSET);
    record.writeDoubleLE(primaryTerm, TERM_OFFSET);
    adopted.push(seal(record));
  }
  if (length !== bytes.length) throw corruption(SOURCE, "a record that is cut off");
  return { records: Buffer.concat(adopted), schema };
}
