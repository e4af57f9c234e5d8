/**
 * A stub, version 1, lies in the place of a segment that is in a repository. Integers are little-endian.
 *
 *   file = pins description length:u32 crc32:u32 version:u32 "TRAR"
 *
 * The description is JSON of that length and checksum. The pins are ranges of the segment, one after another, which
 * its own checksums cover.
 */
import { crc32 } from "node:zlib";
import type { ReadableFile } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";

const MAGIC = "TRAR";
const FORMAT_VERSION = 1;
const TRAILER_BYTES = 16;

export interface ArchivedSegment {
  readonly indexUuid: string;
  readonly repository: string;
  readonly blob: string;
  readonly sizeBytes: number;
  /** CRC-32, one for each block. */
  readonly checksums: readonly number[];
}

/** A range that is kept on the node's disk for as long as the shard is. */
export interface Pin {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

interface Description extends ArchivedSegment {
  readonly pins: readonly (readonly [offset: number, length: number])[];
}

export type ReadArchived = (offset: number, target: Uint8Array) => void;

export function encodeStub(segment: ArchivedSegment, pins: readonly Pin[]): Buffer {
  const description: Description = { ...segment, pins: pins.map(({ offset, bytes }) => [offset, bytes.length]) };
  const json = Buffer.from(JSON.stringify(description));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(json.length, 0);
  trailer.writeUInt32LE(crc32(json), 4);
  trailer.writeUInt32LE(FORMAT_VERSION, 8);
  trailer.write(MAGIC, 12, "latin1");
  return Buffer.concat([...pins.map(({ bytes }) => bytes), json, trailer]);
}

function readDescription(file: ReadableFile, path: string): Description | undefined {
  const trailer = Buffer.alloc(TRAILER_BYTES);
  if (file.size >= TRAILER_BYTES) file.readAt(file.size - TRAILER_BYTES, trailer);
  if (trailer.toString("latin1", 12) !== MAGIC) return undefined;
  const version = trailer.readUInt32LE(8);
  if (version !== FORMAT_VERSION) throw corruption(path, `unknown stub format version ${version}`);
  const json = Buffer.alloc(Math.min(trailer.readUInt32LE(0), file.size - TRAILER_BYTES));
  file.readAt(file.size - TRAILER_BYTES - json.length, json);
  if (crc32(json) !== trailer.readUInt32LE(4)) throw corruption(path, "checksum mismatch in a stub");
  return JSON.parse(json.toString()) as Description;
}

/** The segment that a stub stands for, or the file itself if it is none. What is not pinned comes from `connect`. */
export function throughStub(
  file: ReadableFile,
  path: string,
  connect: (segment: ArchivedSegment) => ReadArchived,
): ReadableFile {
  const description = readDescription(file, path);
  if (!description) return file;
  const { pins, ...segment } = description;
  const readArchived = connect(segment);
  return {
    size: segment.sizeBytes,
    readAt(offset, target) {
      if (offset + target.length > segment.sizeBytes) throw corruption(path, "unexpected end of file");
      let position = 0;
      for (const [start, length] of pins) {
        const isPinned = offset >= start && offset + target.length <= start + length;
        if (isPinned) return file.readAt(position + offset - start, target);
        position += length;
      }
      readArchived(offset, target);
    },
    close: () => file.close(),
  };
}
