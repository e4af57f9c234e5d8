import { i32, scratch, withScratch, type Address } from "../../kernels/heap.js";
import { chooseCompression, type Records } from "./choose-compression.js";
import { METHODS } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { MergeInput, MergePlan } from "./merge-plan.js";
import type { PagedWriter } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";
import { withSeqNoShifted } from "./stored-record.js";
import { StoredWriter } from "./stored-writer.js";

const DOCS_PER_CHECKPOINT = 1024;

/** A dictionary holds bytes of the documents that it was sampled from; `renew` makes those of deleted ones go. */
export function mergeStored(file: PagedWriter, plan: MergePlan, codec: Codec, renew: boolean): StoredContents {
  const records = new MergedRecords(plan);
  const largest = plan.inputs.reduce((a, b) => (b.segment.sizeBytes > a.segment.sizeBytes ? b : a)).segment;
  const compression = chooseCompression(records, codec, renew ? undefined : largest.stored.compressionFor(codec));
  const writer = new StoredWriter(file, codec, compression);
  if (plan.interleaved || plan.seqNoShift) {
    for (let doc = 0; doc < plan.docCount; doc++) {
      if (doc % DOCS_PER_CHECKPOINT === 0) plan.checkpoint();
      const record = records.record(doc);
      writer.add(plan.seqNoShift ? withSeqNoShifted(record, plan.seqNoShift) : record);
    }
  } else {
    for (const input of plan.inputs) {
      const { method, dictionaryId } = input.segment.stored.contents;
      appendInput(writer, plan, input, method === compression.method && dictionaryId === writer.dictionaryId);
    }
  }
  return writer.finish();
}

function appendInput(
  writer: StoredWriter,
  plan: MergePlan,
  { segment, docMap }: MergeInput,
  compatible: boolean,
): void {
  const { stored } = segment;
  for (let first = 0, end; first < segment.docCount; first = end) {
    plan.checkpoint();
    end = stored.seekBlock(first);
    const docs = end - first;
    // The last block is short. Copying it would leave a segment made of many small ones with as many short blocks.
    if (compatible && end < segment.docCount && keepsAll(docMap, first, end)) {
      withScratch(() => writer.addCompressed(stored, docs));
    } else {
      for (let doc = first; doc < end; doc++) if (i32[(docMap >> 2) + doc] >= 0) writer.add(stored.record(doc));
    }
  }
}

function keepsAll(docMap: Address, first: number, end: number): boolean {
  const firstKept = i32[(docMap >> 2) + first];
  return firstKept >= 0 && i32[(docMap >> 2) + end - 1] - firstKept === end - 1 - first;
}

/** The records of the merged segment, by their new numbers. */
class MergedRecords implements Records {
  readonly count: number;
  /** Roughly: every block but an input's last is full. */
  readonly totalBytes: number;
  /** Per document: its input and its number there. */
  readonly #origins: Address;

  constructor(private readonly plan: MergePlan) {
    this.count = plan.docCount;
    this.totalBytes = 0;
    this.#origins = scratch(8 * plan.docCount);
    for (const [input, { segment, docMap }] of plan.inputs.entries()) {
      this.totalBytes += (segment.stored.contents.blockCount - 1) * METHODS[segment.stored.contents.method].blockBytes;
      for (let doc = 0; doc < segment.docCount; doc++) {
        const merged = i32[(docMap >> 2) + doc];
        if (merged < 0) continue;
        i32[(this.#origins >> 2) + 2 * merged] = input;
        i32[(this.#origins >> 2) + 2 * merged + 1] = doc;
      }
    }
  }

  record(doc: number): Uint8Array {
    const origin = (this.#origins >> 2) + 2 * doc;
    return this.plan.inputs[i32[origin]].segment.stored.record(i32[origin + 1]);
  }
}
