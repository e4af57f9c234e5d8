import { parseJson } from "../base/json.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { ownSearch } from "../coordinator/search/own-search.js";
import { TIMESTAMP_FIELD } from "../mapping/stream-timestamp.js";

const BODY = { size: 0, track_total_hits: false, aggs: { latest: { max: { field: TIMESTAMP_FIELD } } } };

/** Of a data stream's open indices, in milliseconds; 0 if they are empty. */
export async function latestTimestamp(node: NodeServices, stream: string): Promise<number> {
  const { summary } = await ownSearch(node, stream, BODY, { ignoreUnavailable: true });
  const { latest } = parseJson(summary.aggregations ?? "{}") as { latest?: { value: number | null } };
  return Math.floor(latest?.value ?? 0);
}
