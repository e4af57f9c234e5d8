import { scoreJson } from "../../search/fetch/score-json.js";
import type { SearchSummary } from "../../shards/search/search-actions.js";

/** `before`, and then the member `hits` up to the end of its last hit. */
export function hitsPieces(
  before: string,
  summary: SearchSummary,
  hits: readonly Uint8Array[],
  totalAsInteger: boolean,
): Uint8Array[] {
  const head = `"hits":{${totalMember(summary, totalAsInteger)}"max_score":${scoreJson(summary.maxScore)},"hits":[`;
  const pieces: Uint8Array[] = [Buffer.from(before + head)];
  hits.forEach((piece, i) => pieces.push(i === 0 ? piece.subarray(1) : piece));
  return pieces;
}

function totalMember({ total, totalIsLowerBound }: SearchSummary, asInteger: boolean): string {
  if (asInteger) return `"total":${total ?? -1},`;
  return total === undefined ? "" : `"total":{"value":${total},"relation":"${totalIsLowerBound ? "gte" : "eq"}"},`;
}
