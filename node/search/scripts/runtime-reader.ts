/**
 * A shard with runtime fields. When a search first wants such a field's column or terms in a segment, the field is
 * computed for all its documents and indexed in memory. Queries, sorts and aggregations then read it like any other.
 */
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { stringifyKeepingReals, type JsonObject } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { hasBit } from "../../engine/deletes.js";
import type { LiveSegment } from "../../engine/live-segment.js";
import type { Segment } from "../../engine/segment/segment.js";
import { currentScope, withScratch } from "../../kernels/heap.js";
import { mergeRuntimeFields } from "../../mapping/definition/runtime-fields.js";
import { isRepeatable } from "../../script/script.js";
import type { ShardReader } from "../shard-reader.js";
import { RuntimeField } from "./runtime-field.js";
import { computeField, documentAt, openComputed, type ComputedFile } from "./runtime-index.js";

/** A segment's computed fields. They are dropped together, since tables derived from them are keyed by `number`. */
interface Computed {
  readonly number: number;
  readonly files: Map<string, ComputedFile>;
}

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
  const version = `${names.length} ${createHash("sha256").update(stringifyKeepingReals(definitions)).digest("hex")}`;
  // One field may read another, so one that changes by itself keeps all of them out of the cache.
  const isKept = Object.values(definitions).every(({ script }) => !script || isRepeatable(script.source as string));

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
        if (isKept) cache.set(key, { ...computed });
        else cache.delete(key);
      }
      const failed = file.failed.find((doc) => !hasBit(live.deleted, doc));
      if (failed !== undefined) withScratch(() => field.values(documentAt(reader, index, failed)));
      const holder = openComputed(file, `${segment.path} runtime ${nextNumber++}`);
      scope.defer(() => holder.close());
      opened.set(name, holder);
      return holder;
    };
    return { ...live, segment: overlaid(segment, `${segment.path} with ${computed.number}`, holderOf) };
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

/** `holderOf` gives the segment that has a field's terms and column. */
function overlaid(segment: Segment, path: string, holderOf: (field: string) => Segment): Segment {
  const { sizeBytes, docCount, rootCount, windowCount } = segment;
  return {
    ...{ path, sizeBytes, docCount, rootCount, windowCount },
    terms: (name) => holderOf(name).terms(name),
    column: (name) => holderOf(name).column(name),
    norms: (name) => segment.norms(name),
    document: (doc) => segment.document(doc),
    findId: (id) => segment.findId(id),
    roots: () => segment.roots(),
    firstNested: (root) => segment.firstNested(root),
    close: () => segment.close(),
  };
}
