import { stringifyJson } from "../../base/json.js";
import { formatSortValues } from "../../search/execution/format-sort.js";
import { HitFetcher } from "../../search/fetch/hit-fetcher.js";
import { scoreJson } from "../../search/fetch/score-json.js";
import type { ShardHit } from "../../search/sort.js";
import type { ShardWork } from "./query-phase.js";
import type { FetchedHits } from "./search-actions.js";

/** Renders hits into one buffer of their own, ready to be transferred. Sources are copied in, never decoded. */
export function fetchPhase({ request, fetchContext }: ShardWork, hits: readonly ShardHit[]): FetchedHits {
  const ends = new Int32Array(hits.length);
  if (hits.length === 0) return { json: new Uint8Array(0), ends };
  const fetched = new HitFetcher(fetchContext, request.fetch, request).fetch(hits);
  const formatSort = request.sort.length > 0 ? formatSortValues(fetchContext, request.sort) : undefined;

  const heads: string[] = [];
  const tails: string[] = [];
  let length = 0;
  for (let i = 0; i < hits.length; i++) {
    const { identity, metadata, source, sections } = fetched[i];
    const sort = formatSort ? `,"sort":${stringifyJson(formatSort(hits[i].sortValues))}` : "";
    heads[i] = `,{${identity},"_score":${scoreJson(hits[i].score)}${metadata}${source ? ',"_source":' : ""}`;
    tails[i] = `${sections}${sort}}`;
    length += Buffer.byteLength(heads[i]) + (source?.length ?? 0) + Buffer.byteLength(tails[i]);
    ends[i] = length;
  }

  const json = Buffer.allocUnsafeSlow(length);
  for (let i = 0, at = 0; i < hits.length; at = ends[i++]) {
    const { source } = fetched[i];
    at += json.write(heads[i], at);
    if (source) json.set(source, at);
    json.write(tails[i], at + (source?.length ?? 0));
  }
  return { json, ends };
}
