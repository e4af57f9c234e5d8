import { stringifyJson } from "../../base/json.js";
import { formatSortValues } from "../../search/execution/format-sort.js";
import { HitFetcher, type FetchedHit } from "../../search/fetch/hit-fetcher.js";
import { scoreJson } from "../../search/fetch/score-json.js";
import { currentBudget } from "../../search/query-budget.js";
import type { ShardHit } from "../../search/sort.js";
import type { ShardWork } from "./query-phase.js";
import type { FetchedHits } from "./search-actions.js";

/** Renders hits into one buffer of their own, ready to be transferred. Sources are copied in, never decoded. */
export function fetchPhase({ request, fetchContext }: ShardWork, hits: readonly ShardHit[]): FetchedHits {
  if (hits.length === 0) return { json: new Uint8Array(0), ends: new Int32Array(0) };
  const fetched = new HitFetcher(fetchContext, request.fetch, request).fetch(hits);
  const formatSort = request.sort.length > 0 ? formatSortValues(fetchContext, request.sort) : undefined;

  const texts: string[] = [];
  for (let i = 0; i < hits.length; i++) {
    const { identity, metadata, source, sections } = fetched[i];
    const sort = formatSort ? `,"sort":${stringifyJson(formatSort(hits[i].sortValues))}` : "";
    texts.push(`,{${identity},"_score":${scoreJson(hits[i].score)}${metadata}${source ? ',"_source":' : ""}`);
    texts.push(`${sections}${sort}}`);
  }
  return interleave(texts, fetched);
}

/**
 * Puts each hit's source between its two texts. Encoding a string costs a native call, so all the text is encoded at
 * once, at the end of the buffer, and then moved forward piece by piece.
 */
function interleave(texts: readonly string[], hits: readonly FetchedHit[]): FetchedHits {
  const text = texts.join("");
  const textBytes = Buffer.byteLength(text);
  const sizes = texts.map(textBytes === text.length ? (each) => each.length : (each) => Buffer.byteLength(each));
  let unmoved = hits.reduce((sum, { source }) => sum + (source?.length ?? 0), 0);
  currentBudget().build(unmoved + 2 * textBytes);
  const json = Buffer.allocUnsafeSlow(unmoved + textBytes);
  json.write(text, unmoved);

  const ends = new Int32Array(hits.length);
  let at = 0;
  let tail = 0;
  for (let i = 0; i < hits.length; i++) {
    const { source } = hits[i];
    const between = tail + sizes[2 * i];
    json.copyWithin(at, unmoved, (unmoved += between));
    at += between;
    if (source) {
      json.set(source, at);
      at += source.length;
    }
    tail = sizes[2 * i + 1];
    ends[i] = at + tail;
  }
  return { json, ends };
}
