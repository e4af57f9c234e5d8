/** Indexes a runtime field of one segment into a small segment in memory, with the same document numbers. */
import type { Disk } from "../../base/disk.js";
import { stringifyJson, type Json } from "../../base/json.js";
import { readableBytes } from "../../base/readable-bytes.js";
import { hasBit } from "../../engine/deletes.js";
import { SegmentBuffer } from "../../engine/segment/segment-buffer.js";
import { openSegment } from "../../engine/segment/segment-reader.js";
import type { Segment } from "../../engine/segment/segment.js";
import { withScratch } from "../../kernels/heap.js";
import { ParsedDocument } from "../../mapping/parsed-document.js";
import { currentBudget } from "../query-budget.js";
import type { ShardReader } from "../shard-reader.js";
import { isScriptFailure, RuntimeField } from "./runtime-field.js";
import { ScriptDocument } from "./script-document.js";

export interface ComputedFile {
  readonly bytes: Uint8Array;
  /** The deleted documents on which the script failed. An older snapshot may still have them. */
  readonly failed: readonly number[];
}

const BUFFERED_PER_DOC = 64;
const BUFFERED_PER_BYTE = 4;

export function documentAt(reader: ShardReader, segment: number, doc: number): ScriptDocument {
  const document = new ScriptDocument(reader);
  document.moveTo(segment, doc);
  return document;
}

export function computeField(reader: ShardReader, index: number, field: RuntimeField): ComputedFile {
  const { segment, deleted } = reader.segments[index];
  const [budget, buffer, parsed] = [currentBudget(), new SegmentBuffer(), new ParsedDocument()];
  const roots = segment.roots();
  const failed: number[] = [];
  const valuesOf = (document: ScriptDocument, doc: number): Json[] => {
    try {
      document.moveTo(index, doc);
      return roots && !hasBit(roots, doc) ? [] : field.values(document);
    } catch (error) {
      if (!isScriptFailure(error) || !hasBit(deleted, doc)) throw error;
      failed.push(doc);
      return [];
    }
  };
  const stored = { id: "-", routing: undefined, version: 1, seqNo: 0, primaryTerm: 1 };
  let heldBytes = 0;
  try {
    withScratch(() => {
      const document = new ScriptDocument(reader);
      for (let doc = 0; doc < segment.docCount; doc++) {
        const source = Buffer.from(stringifyJson({ [field.name]: valuesOf(document, doc) }));
        budget.expect((heldBytes += BUFFERED_PER_DOC + BUFFERED_PER_BYTE * (source.length - field.name.length)));
        field.storage.parseDocument({ ...stored, source }, parsed);
        buffer.add(parsed, { ...stored, source, id: String(doc), seqNo: doc });
        parsed.finish();
      }
    });
    const bytes = writeBytes(buffer);
    budget.hold(bytes.length);
    return { bytes, failed };
  } finally {
    parsed.finish();
    buffer.release();
  }
}

function writeBytes(buffer: SegmentBuffer): Uint8Array {
  const pieces: [offset: number, bytes: Uint8Array][] = [];
  const nothing = (): void => undefined;
  const create: Disk["create"] = () => ({
    writeAt: (offset, bytes) => void pieces.push([offset, new Uint8Array(bytes)]),
    sync: nothing,
    syncInBackground: () => Promise.resolve(),
    close: nothing,
  });
  buffer.write({ create }, "runtime", { codec: "default", sort: [] });
  const file = new Uint8Array(pieces.reduce((end, [offset, { length }]) => Math.max(end, offset + length), 0));
  for (const [offset, bytes] of pieces) file.set(bytes, offset);
  return file;
}

export function openComputed({ bytes }: ComputedFile, path: string): Segment {
  return openSegment({ open: () => readableBytes(path, bytes) }, path);
}
