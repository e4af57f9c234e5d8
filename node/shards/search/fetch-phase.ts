import { stringifyJson } from "../../base/json.js";
import { formatSortValues } from "../../search/execution/format-sort.js";
import { HitFetcher, innerHitsJson, type FetchedHit } from "../../search/fetch/hit-fetcher.js";
import { scoreJson } from "../../search/fetch/score-json.js";
import { FetchProfile } from "../../search/profile/fetch-profile.js";
import { currentBudget } from "../../search/query-budget.js";
import type { ShardHit } from "../../search/sort.js";
import { explainDocument } from "./explain-document.js";
import type { ShardWork } from "./query-phase.js";
import type { FetchedHits } from "./search-actions.js";

/** On disk, with its share of the index. */
const SMALL_DOCUMENT_BYTES = 2048;

/** Whether to fetch hits before it is known which of them win. A few plain ones cost less than another round trip. */
export function isCheapToFetch({ request, task, fetchContext }: ShardWork, hits: readonly ShardHit[]): boolean {
  if (hits.length > (task.fetchesUpTo ?? -1) || request.collapse || request.profile) return false;
  if (hits.length === 0) return true;
  const { highlight, scriptFields, fields, docValueFields, explain } = request.fetch;
  const extras =
    highlight.length + scriptFields.length + fields.length + docValueFields.length + request.innerHits.length;
  if (request.from > 0 || explain || extras > 0) return false;
  const { segments } = fetchContext.reader;
  return hits.every(({ segment: place }) => {
    const { sizeBytes, rootCount } = segments[place].segment;
    return sizeBytes <= SMALL_DOCUMENT_BYTES * rootCount;
  });
}

/** Renders hits into one buffer of their own, ready to be transferred. Sources are copied in, never decoded. */
export function fetchPhase(work: ShardWork, hits: readonly ShardHit[]): FetchedHits {
  const { request, fetchContext, task } = work;
  if (hits.length === 0) return { json: new Uint8Array(0), ends: new Int32Array(0) };
  if (task.search.source.explainedId !== undefined) {
    const explained = explainDocument(work, hits[0]);
    return interleave([explained.before, explained.after], [explained]);
  }
  const profile = request.profile ? new FetchProfile() : undefined;
  const { boost } = task.search;
  const fetched = new HitFetcher(
    fetchContext,
    request.fetch,
    boost === undefined ? request : { ...request, boost },
    profile,
  ).fetch(hits);
  const { indexName, shard } = fetchContext.reader;
  const place = request.fetch.explain
    ? `"_shard":${JSON.stringify(`[${indexName}][${shard}]`)},"_node":"${task.nodeId}",`
    : "";
  // The coordinator adds the inner hits of a group to the end of its first hit.
  const expands = Boolean(request.collapse?.innerHits.length);
  const formatSort = request.sort.length > 0 ? formatSortValues(fetchContext, request.sort) : undefined;

  const texts: string[] = [];
  for (let i = 0; i < hits.length; i++) {
    const { identity, metadata, source, sections } = fetched[i];
    const sort = formatSort ? `,"sort":${stringifyJson(formatSort(hits[i].sortValues))}` : "";
    texts.push(`,{${place}${identity},"_score":${scoreJson(hits[i].score)}${metadata}${source ? ',"_source":' : ""}`);
    texts.push(`${sections}${sort}${expands ? `,"inner_hits":{${fetched[i].innerHits}}` : innerHitsJson(fetched[i])}}`);
  }
  const rendered = interleave(texts, fetched);
  return profile ? { ...rendered, profile: `,"fetch":${stringifyJson(profile.report())}` } : rendered;
}

/**
 * Puts each hit's source between its two texts. Encoding a string costs a native call, so all the text is encoded at
 * once, at the end of the buffer, and then moved forward piece by piece.
 */
function interleave(texts: readonly string[], hits: readonly Pick<FetchedHit, "source">[]): FetchedHits {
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
