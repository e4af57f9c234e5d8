import { MIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, i32, scratch, u8, withScratch, zeroedScratch, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { IndexedField } from "../../mapping/parsed-document.js";
import { COLUMN_ENTRY_BYTES, ColumnWriter, entryDoc } from "./column-writer.js";
import type { ColumnContents, DictionaryContents, FieldContents } from "./contents.js";
import { DictionaryWriter } from "./dictionary-writer.js";
import type { MergeInput, MergePlan } from "./merge-plan.js";
import type { PagedWriter } from "./paged-writer.js";
import { OCCURRENCE_BYTES } from "./postings-writer.js";
import { SEQ_NO_FIELD } from "./segment.js";
import { TermUnion } from "./term-union.js";

const TERMS_PER_CHECKPOINT = 1024;

/** Nothing if no document that is kept has the field. */
export function mergeField(file: PagedWriter, plan: MergePlan, field: IndexedField): FieldContents | undefined {
  const { path, storage } = field;
  return withScratch(() => {
    // A keyword's column needs the new ordinals, while a text's postings need the new column of lengths.
    let dictionary: DictionaryContents | undefined;
    const ordinalMaps: Address[] = [];
    if (storage === "keyword") {
      ordinalMaps.push(...plan.inputs.map(({ segment }) => scratch(4 * (segment.storedTerms(path)?.termCount ?? 0))));
      dictionary = mergeTerms(file, plan, path, 0, ordinalMaps);
    }
    const norms = storage === "text" ? zeroedScratch(plan.docCount) : 0;
    const column = mergeColumn(file, plan, path, norms, ordinalMaps);
    if (storage === "text") dictionary = mergeTerms(file, plan, path, norms, []);
    return column.docCount > 0 ? { path, storage, column, dictionary } : undefined;
  });
}

/** Appends a field's values under their new document numbers, input by input, calling `afterWindow` as it goes. */
export function gatherEntries(
  plan: MergePlan,
  field: string,
  ordinalMaps: readonly Address[],
  entries: ByteVector,
  afterWindow?: () => void,
): void {
  plan.inputs.forEach(({ segment, docMap }, input) =>
    withScratch(() => {
      const cursor = segment.storedColumn(field)?.cursor();
      for (let window = 0; cursor && window < segment.windowCount; window++) {
        plan.checkpoint();
        cursor.load(window);
        const appendedAt = entries.length;
        cursor.appendEntries(entries, docMap, ordinalMaps[input] ?? 0);
        if (plan.seqNoShift && field === SEQ_NO_FIELD) {
          for (let entry = entries.data + appendedAt; entry < entries.end; entry += COLUMN_ENTRY_BYTES) {
            f64[(entry >> 3) + 1] += plan.seqNoShift;
          }
        }
        afterWindow?.();
      }
    }),
  );
}

/** Fills `norms` too, unless it is 0. */
function mergeColumn(
  file: PagedWriter,
  plan: MergePlan,
  field: string,
  norms: Address,
  ordinalMaps: readonly Address[],
): ColumnContents {
  const writer = new ColumnWriter(file, plan.docCount, false);
  const entries = ByteVector.scratch();
  const drain = (last: boolean): void => {
    for (let entry = entries.data, end = entries.end; norms && entry < end; entry += COLUMN_ENTRY_BYTES) {
      u8[norms + entryDoc(entry)] = f64[(entry >> 3) + 1];
    }
    writer.drain(entries, last);
  };
  gatherEntries(plan, field, ordinalMaps, entries, plan.interleaved ? undefined : () => drain(false));
  if (plan.interleaved) segmentKernels.sortEntries16(entries.data, entries.length / COLUMN_ENTRY_BYTES);
  drain(true);
  return writer.finish(plan.inputs.some(({ segment }) => segment.storedColumn(field)?.wide));
}

/** What the merge adds to the number of every document of an input, or -1 if it is not that simple. */
function shiftOf({ interleaved }: MergePlan, { segment: { docCount }, docMap }: MergeInput): number {
  const first = i32[docMap >> 2];
  return !interleaved && first >= 0 && i32[(docMap >> 2) + docCount - 1] === first + docCount - 1 ? first : -1;
}

/** Fills `ordinalMaps` too, if there are any: per input, the new ordinal of each term that is kept. */
function mergeTerms(
  file: PagedWriter,
  plan: MergePlan,
  field: string,
  norms: Address,
  ordinalMaps: readonly Address[],
): DictionaryContents | undefined {
  const writer = new DictionaryWriter(file, norms);
  const cursors = plan.inputs.map(({ segment }) => segment.storedTerms(field)?.cursor());
  const occurrences = ByteVector.scratch();
  const shifts = plan.inputs.map((input) => shiftOf(plan, input));
  const union = new TermUnion(cursors);
  for (let seen = 0; union.next(); seen++) {
    if (seen % TERMS_PER_CHECKPOINT === 0) plan.checkpoint();
    occurrences.length = 0;
    for (let i = 0; i < union.holderCount; i++) {
      const input = union.holders[i];
      const cursor = cursors[input]!;
      if (ordinalMaps.length > 0) i32[(ordinalMaps[input] >> 2) + cursor.ordinal] = writer.termCount;
      const postings = cursor.borrowPostings();
      for (let block = 0; block < postings.blockCount; block++) {
        postings.load(block);
        postings.appendOccurrences(occurrences, plan.inputs[input].docMap, shifts[input]);
        if (occurrences.length >= MIB && !plan.interleaved) writer.addSomeOccurrences(occurrences);
      }
    }
    if (plan.interleaved) segmentKernels.sortEntries8(occurrences.data, occurrences.length / OCCURRENCE_BYTES);
    const { termAddress, termLength } = cursors[union.holders[0]]!;
    writer.addTerm(termAddress, termLength, occurrences.data, occurrences.end);
  }
  return writer.finish();
}
