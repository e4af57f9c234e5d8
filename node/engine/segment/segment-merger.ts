import type { Disk } from "../../base/disk.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { i32, scratch, withScratch } from "../../kernels/heap.js";
import { gatherEntries, mergeField } from "./field-merger.js";
import { writeIds } from "./id-index.js";
import { sortedDocMap } from "./index-sort.js";
import type { MergeInput, MergePlan } from "./merge-plan.js";
import { ordinalMap } from "./ordinal-map.js";
import { PagedWriter } from "./paged-writer.js";
import type { SegmentOptions, SortField, WrittenSegment } from "./segment-options.js";
import { readerOf } from "./segment-reader.js";
import { SEQ_NO_FIELD, type Segment } from "./segment.js";
import { mergeStored } from "./stored-merger.js";

export interface MergeSource {
  readonly segment: Segment;
  readonly deleted?: Uint8Array;
}

export interface MergeOptions extends SegmentOptions {
  /** Samples a new compression dictionary, so that no bytes of deleted documents are left in the old one. */
  readonly renewDictionary?: boolean;
  /** Is added to every sequence number, for documents that move to another shard. */
  readonly seqNoShift?: number;
  /** Called often. It may throw, to abort the merge. */
  readonly checkpoint?: () => void;
}

export interface MergedSegment extends WrittenSegment {
  /** Per source: each document's new number, or -1 if it was dropped. */
  readonly docMaps: Int32Array[];
}

/** Writes the live documents of `sources`, of which there is at least one, as one segment. */
export function mergeSegments(
  disk: Disk,
  path: string,
  sources: readonly MergeSource[],
  options: MergeOptions,
): MergedSegment {
  return withScratch(() => {
    const order = sorted(concatenated(sources, options.checkpoint ?? (() => {})), options.sort);
    const plan = { ...order, seqNoShift: options.seqNoShift };
    const file = new PagedWriter(disk, path);
    const inputFields = new Map(plan.inputs.flatMap(({ segment }) => [...segment.fields]));
    const fields = [...inputFields.values()].flatMap((field) => mergeField(file, plan, field) ?? []);
    const stored = withScratch(() => mergeStored(file, plan, options.codec, options.renewDictionary ?? false));
    const ids = ByteVector.scratch();
    for (const { segment, docMap } of plan.inputs) segment.ids.appendTo(ids, docMap);

    const { docCount } = plan;
    const rootCount = fields.find((field) => field.path === SEQ_NO_FIELD)!.column.docCount;
    const sizeBytes = file.finish({ docCount, rootCount, fields, stored, ids: writeIds(file, ids, docCount) });
    return { docCount, rootCount, sizeBytes, docMaps: plan.inputs.map((input) => docMapOf(input).slice()) };
  });
}

function docMapOf({ segment, docMap }: MergeInput): Int32Array {
  return i32.subarray(docMap >> 2, (docMap >> 2) + segment.docCount);
}

function concatenated(sources: readonly MergeSource[], checkpoint: () => void): MergePlan {
  let docCount = 0;
  const inputs = sources.map(({ segment, deleted }) => {
    const docMap = scratch(4 * segment.docCount);
    for (let doc = 0; doc < segment.docCount; doc++) {
      i32[(docMap >> 2) + doc] = deleted && deleted[doc >> 3] & (1 << (doc & 7)) ? -1 : docCount++;
    }
    return { segment: readerOf(segment), docMap };
  });
  return { inputs, docCount, interleaved: false, checkpoint };
}

/** Rewrites the plan's document maps in the order of `sort`. */
function sorted(plan: MergePlan, sort: readonly SortField[]): MergePlan {
  if (sort.length === 0) return plan;
  const segments = plan.inputs.map(({ segment }) => segment);
  const order = sortedDocMap(plan.docCount, sort, (field, entries) => {
    gatherEntries(plan, field, ordinalMap(segments, field).toGlobal, entries);
  });
  let interleaved = false;
  for (const docMap of plan.inputs.map(docMapOf)) {
    for (let doc = 0; doc < docMap.length; doc++) {
      if (docMap[doc] < 0) continue;
      const moved = i32[(order >> 2) + docMap[doc]];
      interleaved ||= moved !== docMap[doc];
      docMap[doc] = moved;
    }
  }
  return { ...plan, interleaved };
}
