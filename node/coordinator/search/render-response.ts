import { stringifyJson } from "../../base/json.js";
import { scoreJson } from "../../search/fetch/score-json.js";
import type { SearchSummary } from "../../shards/search/search-actions.js";
import type { SearchOutcome } from "./search-phases.js";
import { shardsSection } from "./shard-failures.js";

const AGGREGATIONS_KEY = Buffer.from(']},"aggregations":');
const END_OF_HITS = Buffer.from("]}");
const END_OF_RESPONSE = Buffer.from("}");

/**
 * A search's response as pieces to join, without its closing brace, so that `_msearch` can add a status. The hits and
 * aggregations were rendered by the workers and are not read here.
 */
export function responsePieces(outcome: SearchOutcome, totalAsInteger: boolean): Uint8Array[] {
  const { summary, hits, scrollId, pointInTimeId, reducePhases } = outcome;
  let head = "{";
  if (scrollId !== undefined) head += `"_scroll_id":"${scrollId}",`;
  if (pointInTimeId !== undefined) head += `"pit_id":${JSON.stringify(pointInTimeId)},`;
  head += `"took":${outcome.tookMillis},"timed_out":${summary.timedOut},`;
  if (summary.terminatedEarly !== undefined) head += `"terminated_early":${summary.terminatedEarly},`;
  if (reducePhases > 1) head += `"num_reduce_phases":${reducePhases},`;
  head += `"_shards":${stringifyJson(shardsSection(outcome.shardCount, outcome.failures, outcome.skipped))},`;
  head += `"hits":{${totalMember(summary, totalAsInteger)}"max_score":${scoreJson(summary.maxScore)},"hits":[`;

  const pieces: Uint8Array[] = [Buffer.from(head)];
  hits.forEach((piece, i) => pieces.push(i === 0 ? piece.subarray(1) : piece));
  if (summary.aggregations) pieces.push(AGGREGATIONS_KEY, summary.aggregations);
  else pieces.push(END_OF_HITS);
  return pieces;
}

export function renderResponse(outcome: SearchOutcome, totalAsInteger: boolean): Uint8Array[] {
  const pieces = responsePieces(outcome, totalAsInteger);
  pieces.push(END_OF_RESPONSE);
  return pieces;
}

function totalMember({ total, totalIsLowerBound }: SearchSummary, asInteger: boolean): string {
  if (asInteger) return `"total":${total ?? -1},`;
  return total === undefined ? "" : `"total":{"value":${total},"relation":"${totalIsLowerBound ? "gte" : "eq"}"},`;
}
