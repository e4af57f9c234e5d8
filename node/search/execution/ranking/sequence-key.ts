import { SEQ_NO_FIELD } from "../../../engine/segment/segment.js";
import type { ShardReader } from "../../shard-reader.js";
import { ColumnValues } from "./column-values.js";
import { docKey, type RankKey } from "./rank-key.js";

/**
 * `_doc` in an index without a sort of its own. A document's number depends on what merges have removed, so it differs
 * between copies. Its `_seq_no` does not, and has the same order: documents are ranked by number and shown by that.
 */
export function sequenceKey(reader: ShardReader, descending: boolean): RankKey {
  const byNumber = docKey(reader, descending);
  const sign = descending ? -1 : 1;
  return {
    ...byNumber,
    forSegment(index) {
      const { segment } = reader.segments[index];
      const numbers = byNumber.forSegment(index);
      const firstRank = Number(numbers.rank(0, 0));
      const seqNos = new ColumnValues(segment.column(SEQ_NO_FIELD)!);
      return {
        ...numbers,
        toValue: (rank) => seqNos.extreme(Math.abs(Number(rank) - firstRank), false)!,
        toRank: (seqNo) => firstRank + sign * placeOf(seqNos, segment.docCount, Number(seqNo)),
      };
    },
  };
}

/** The root with this sequence number, or half a document before where it would be. */
function placeOf(seqNos: ColumnValues, docCount: number, seqNo: number): number {
  if (seqNo < seqNos.column.min) return -0.5;
  if (seqNo > seqNos.column.max) return docCount - 0.5;
  let low = 0;
  for (let high = docCount - 1; low < high;) {
    const middle = (low + high) >> 1;
    let root = middle;
    while (seqNos.extreme(root, false) === undefined) root++;
    const found = seqNos.extreme(root, false)!;
    if (found === seqNo) return root;
    if (found < seqNo) low = root + 1;
    else high = middle;
  }
  return seqNos.extreme(low, false) === seqNo ? low : low - 0.5;
}
