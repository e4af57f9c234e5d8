import { stringifyJson } from "../../base/json.js";
import { withScratch } from "../../kernels/heap.js";
import { DocumentScorer, everyMatch, type ScoredDoc } from "../execution/document-scorer.js";
import { formatSortValues } from "../execution/format-sort.js";
import { descendants } from "../execution/matchers/nested-matcher.js";
import { HitOrder, type SegmentKeys } from "../execution/ranking/hit-order.js";
import { weightFor } from "../execution/scorers/weight-for.js";
import { SegmentScope } from "../execution/segment-scope.js";
import { TopHits } from "../execution/top-hits.js";
import { bool } from "../query/combine-plans.js";
import { findRelation } from "../query/join/relation.js";
import { planQuery } from "../query/plan-query.js";
import type { JoinQuery, NestedQuery } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import { readsScore, type ShardHit, type SortKey } from "../sort.js";
import { ColumnValues } from "./column-values.js";
import type { FetchedDocument } from "./fetched-document.js";
import type { InnerHits } from "./inner-hits-options.js";
import { scoreJson } from "./score-json.js";

/** Gives each hit as JSON. `sorts` has the `sort` member of each, or an empty string. */
export type RenderHits = (hits: readonly ShardHit[], sorts: readonly string[]) => string[];

/** Passes on the documents that are related to a hit and match. They may be read only during `rank`. */
type Relatives = <Result>(document: FetchedDocument, rank: (matches: Iterable<ScoredDoc>) => Result) => Result;

/** Gives one member of a hit's `inner_hits`; nothing if this index lacks the path or the relation. */
export function innerHitsMember(
  context: ShardContext,
  definition: InnerHits,
  totalAsInteger: boolean,
  render: RenderHits,
): ((document: FetchedDocument) => string) | undefined {
  const { owner, name, from, size, trackScores } = definition;
  const relatives = owner.kind === "nested" ? nestedRelatives(context, owner) : joinedRelatives(context, owner);
  if (!relatives) return undefined;
  const sort = owner.kind === "nested" ? definition.sort.map((key) => atLevel(key, owner.path)) : definition.sort;
  const showsScores = sort.length === 0 || trackScores || sort.some(readsScore);
  const formatSort = sort.length > 0 ? formatSortValues(context, sort) : undefined;
  return (document) => {
    let total = 0;
    let maxScore = NaN;
    const hits = relatives(document, (matches) => {
      const order = new HitOrder(context, sort);
      const top = new TopHits(order, from + size);
      let keys: SegmentKeys | undefined;
      for (const { segment, doc, score } of matches) {
        total++;
        if (showsScores && !(score <= maxScore)) maxScore = score;
        if (keys?.segment !== segment) keys = order.forSegment(segment);
        top.add(keys, doc, showsScores ? score : NaN);
      }
      return top.hits().slice(from);
    });
    const sorts = hits.map(({ sortValues }) => (formatSort ? `,"sort":${stringifyJson(formatSort(sortValues))}` : ""));
    const count = totalAsInteger ? total : `{"value":${total},"relation":"eq"}`;
    const list = render(hits, sorts).join(",");
    return `${JSON.stringify(name)}:{"hits":{"total":${count},"max_score":${scoreJson(maxScore)},"hits":[${list}]}}`;
  };
}

/** A key for documents that are themselves at `path`. They share their root's `_seq_no`, so `_doc` is their address. */
function atLevel(key: SortKey, path: string): SortKey {
  if (key.field === "_doc") return { ...key, field: "_shard_doc" };
  return key.nested?.path === path && !key.nested.nested ? { ...key, nested: undefined } : key;
}

function nestedRelatives(context: ShardContext, { path, query }: NestedQuery): Relatives | undefined {
  if (!context.reader.mapping.object(path)?.nested) return undefined;
  const scorer = new DocumentScorer(context, weightFor(context, planQuery(query, context, path)));
  return ({ address: { segment, doc }, nestedPath }, rank) => {
    const isAbove = nestedPath === undefined || path.startsWith(`${nestedPath}.`);
    const docs = isAbove
      ? withScratch(() => descendants(new SegmentScope(context, segment), doc, nestedPath, path))
      : [];
    const matches = scorer.matches(segment, docs);
    return withScratch(() => rank(matches));
  };
}

function joinedRelatives(context: ShardContext, { kind, type, query }: JoinQuery): Relatives | undefined {
  const relation = findRelation(context.reader.mapping, type, kind === "has_child" ? "child" : "parent");
  if (!relation) return undefined;
  const [own, other] =
    kind === "has_child" ? [relation.parents, relation.children] : [relation.children, relation.parents];
  const plan = planQuery(query, context);
  const isOwn = new DocumentScorer(context, weightFor(context, own));
  const keys = new ColumnValues(context.reader, relation.keyField);
  return ({ address }, rank) => {
    const term = isOwn.score(address) === undefined ? undefined : keys.terms(address).at(0);
    return withScratch(() => {
      if (!term) return rank([]);
      const related = bool({ must: [plan], filter: [other, { kind: "term", field: relation.keyField, term }] });
      return rank(everyMatch(context, weightFor(context, related)));
    });
  };
}
