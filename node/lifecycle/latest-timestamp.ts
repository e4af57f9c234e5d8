import { parseJson, stringifyJson } from "../base/json.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { search } from "../coordinator/search/search.js";
import { TIMESTAMP_FIELD } from "../mapping/stream-timestamp.js";

const BODY = stringifyJson({ size: 0, track_total_hits: false, aggs: { latest: { max: { field: TIMESTAMP_FIELD } } } });

/** Of a data stream's open indices, in milliseconds; 0 if they are empty. */
export async function latestTimestamp(node: NodeServices, stream: string): Promise<number> {
  const expand = { open: true, closed: false, hidden: false };
  const { summary } = await search(node, {
    indices: [stream],
    indicesOptions: {
      ignoreUnavailable: true,
      allowNoIndices: true,
      expand,
      forbidClosed: true,
      now: node.clock.now(),
    },
    routing: undefined,
    preference: undefined,
    source: { api: "search", body: BODY, overrides: undefined },
  });
  const { latest } = parseJson(summary.aggregations ?? "{}") as { latest?: { value: number | null } };
  return Math.floor(latest?.value ?? 0);
}
