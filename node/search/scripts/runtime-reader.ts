/**
 * A shard with runtime fields. When a search first wants such a field's column or terms in a segment, the field is
 * computed for all its documents and indexed into a small segment in memory, with the same document numbers. Queries,
 * sorts and aggregations then read it like any other field.
 */
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Disk } from "../../base/disk.js";
import { stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { hasBit } from "../../engine/deletes.js";
import type { LiveSegment } from "../../engine/live-segment.js";
import { SegmentBuffer } from "../../engine/segment/segment-buffer.js";
import { openSegment } from "../../engine/segment/segment-reader.js";
import type { Segment } from "../../engine/segment/segment.js";
import { currentScope, withScratch } from "../../kernels/heap.js";
import { mergeRuntimeFields } from "../../mapping/definition/runtime-fields.js";
import { ParsedDocument } from "../../mapping/parsed-document.js";
import { currentBudget } from "../query-budget.js";
import type { ShardReader } from "../shard-reader.js";
import { isScriptFailure, RuntimeField } from "./runtime-field.js";
import { ScriptDocument } from "./script-document.js";

interface ComputedFile {
  readonly bytes: Uint8Array;
  /** The deleted documents on which the script failed. An older snapshot may still have them. */
  readonly failed: readonly number[];
}

/** A segment's computed fields. They are dropped together, since tables derived from them are keyed by `number`. */
interface Computed {
  readonly number: number;
  readonly files: Map<string, ComputedFile>;
}

const BUFFERED_PER_DOC = 64;
const BUFFERED_PER_BYTE = 4;
const cache = new LRUCache<string, Computed>({
  max: 4096,
  maxSize: 16 * MIB,
  sizeCalculation: ({ files }) =>
    [...files.values()].reduce((sum, file) => sum + file.bytes.length + 8 * file.failed.length, 1),
});
let nextNumber = 0;

/** The reader itself if there are no runtime fields. Otherwise it lasts until the current `withScratch` returns. */
export function withRuntimeFields(base: ShardReader, requested: JsonObject | undefined): ShardReader {
  const definitions = requested ? mergeRuntimeFields(base.mapping.runtime, requested) : base.mapping.runtime;
  if (!definitions) return base;
  const scope = currentScope();
  const fields = new Map<string, RuntimeField>();
  const fieldOf = (name: string): RuntimeField | undefined => {
    if (!Object.hasOwn(definitions, name)) return undefined;
    if (!fields.has(name)) fields.set(name, new RuntimeField(name, definitions[name]));
    return fields.get(name);
  };
  const names = [...new Set([...base.mapping.fieldNames(), ...Object.keys(definitions)])];
  // A script may see whether a field is mapped, and mappings only grow.
  const version = `${names.length} ${createHash("sha256").update(stringifyJson(definitions)).digest("hex")}`;

  const extend = (live: LiveSegment, index: number): LiveSegment => {
    const { segment } = live;
    const key = `${segment.path} ${version}`;
    const computed = cache.get(key) ?? { number: nextNumber++, files: new Map<string, ComputedFile>() };
    cache.set(key, computed);
    const opened = new Map<string, Segment>();
    const holderOf = (name: string): Segment => {
      const field = fieldOf(name);
      if (!field || opened.has(name)) return opened.get(name) ?? segment;
      let file = computed.files.get(name);
      if (!file) {
        computed.files.set(name, (file = computeField(reader, index, field)));
        // A new object, so that the cache weighs it again.
        cache.set(key, { ...computed });
      }
      const failed = file.failed.find((doc) => !hasBit(live.deleted, doc));
      if (failed !== undefined) withScratch(() => field.values(documentAt(reader, index, failed)));
      const holder = openBytes(file.bytes, `${segment.path} runtime ${nextNumber++}`);
      scope.defer(() => holder.close());
      opened.set(name, holder);
      return holder;
    };
    const { sizeBytes, docCount, rootCount, windowCount } = segment;
    const extended: Segment = {
      ...{ path: `${segment.path} with ${computed.number}`, sizeBytes, docCount, rootCount, windowCount },
      terms: (name) => holderOf(name).terms(name),
      column: (name) => holderOf(name).column(name),
      norms: (name) => segment.norms(name),
      document: (doc) => segment.document(doc),
      findId: (id) => segment.findId(id),
      roots: () => segment.roots(),
      firstNested: (root) => segment.firstNested(root),
      close: () => segment.close(),
    };
    return { ...live, segment: extended };
  };

  const reader: ShardReader = {
    ...base,
    mapping: {
      ...base.mapping,
      field: (name) => fieldOf(name)?.type ?? base.mapping.field(name),
      fieldNames: () => names,
    },
    segments: base.segments.map(extend),
  };
  return reader;
}

function documentAt(reader: ShardReader, segment: number, doc: number): ScriptDocument {
  const document = new ScriptDocument(reader);
  document.moveTo(segment, doc);
  return document;
}

function computeField(reader: ShardReader, index: number, field: RuntimeField): ComputedFile {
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

function openBytes(bytes: Uint8Array, path: string): Segment {
  const readAt = (offset: number, target: Uint8Array): void =>
    target.set(bytes.subarray(offset, offset + target.length));
  return openSegment({ open: () => ({ size: bytes.length, readAt, close: () => undefined }) }, path);
}
