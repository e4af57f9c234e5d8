import { stringifyJson } from "../../base/json.js";
import { hitsPieces } from "./render-hits.js";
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

  const pieces = hitsPieces(head, summary, hits, totalAsInteger);
  if (summary.aggregations) pieces.push(AGGREGATIONS_KEY, summary.aggregations);
  else pieces.push(END_OF_HITS);
  if (summary.suggest) pieces.push(Buffer.from(`,"suggest":${summary.suggest}`));
  if (summary.profiles) {
    pieces.push(Buffer.from(`,"profile":{"shards":[${summary.profiles.map(([, json]) => `${json}}`).join(",")}]}`));
  }
  return pieces;
}

export function renderResponse(outcome: SearchOutcome, totalAsInteger: boolean): Uint8Array[] {
  const pieces = responsePieces(outcome, totalAsInteger);
  pieces.push(END_OF_RESPONSE);
  return pieces;
}
