import { stringifyJson } from "../../base/json.js";
import { explainPlan } from "../../search/explain/explain-plan.js";
import { HitFetcher } from "../../search/fetch/hit-fetcher.js";
import type { ShardHit } from "../../search/sort.js";
import { planWithin, type ShardWork } from "./query-phase.js";

/** The response of `_explain`, as the texts before and after the source, if that was asked for. */
export function explainDocument(
  { request, fetchContext: context }: ShardWork,
  hit: ShardHit,
): { before: string; source: Uint8Array | undefined; after: string } {
  const verdict = stringifyJson({ ...explainPlan(context, planWithin(request.query, undefined, context), hit) });
  const [{ identity, metadata, source, sections }] = new HitFetcher(context, request.fetch, {
    query: { kind: "match_all" },
  }).fetch([hit]);
  const head = `,{${identity},${verdict.slice(1, -1)}`;
  if (!source && sections === "") return { before: head, source, after: "}" };
  const { seqNo, primaryTerm } = context.reader.segments[hit.segment].segment.document(hit.doc);
  const get = `,"get":{"_seq_no":${seqNo},"_primary_term":${primaryTerm}${metadata},"found":true`;
  return { before: head + get + (source ? ',"_source":' : ""), source, after: `${sections}}}` };
}
