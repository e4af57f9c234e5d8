import { boolKind } from "./kinds/bool.js";
import { boostingKind } from "./kinds/boosting.js";
import { combinedFieldsKind } from "./kinds/combined-fields.js";
import { constantScoreKind } from "./kinds/constant-score.js";
import { disMaxKind } from "./kinds/dis-max.js";
import { distanceFeatureKind } from "./kinds/distance-feature.js";
import { existsKind } from "./kinds/exists.js";
import { functionScoreKind } from "./kinds/function-score.js";
import { fuzzyKind } from "./kinds/fuzzy.js";
import { geoBoundingBoxKind } from "./kinds/geo-bounding-box.js";
import { geoDistanceKind } from "./kinds/geo-distance.js";
import { geoShapeKind } from "./kinds/geo-shape.js";
import { idsKind } from "./kinds/ids.js";
import { hasChildKind, hasParentKind, parentIdKind } from "./kinds/join.js";
import { intervalsKind } from "./kinds/intervals.js";
import { matchAllKind, matchNoneKind } from "./kinds/match-all.js";
import { matchKind } from "./kinds/match.js";
import { moreLikeThisKind } from "./kinds/more-like-this.js";
import { multiMatchKind } from "./kinds/multi-match.js";
import { nestedKind } from "./kinds/nested.js";
import { prefixKind } from "./kinds/prefix.js";
import { queryStringKind } from "./kinds/query-string.js";
import { rangeKind } from "./kinds/range.js";
import { rankFeatureKind } from "./kinds/rank-feature.js";
import { regexpKind } from "./kinds/regexp.js";
import { scriptKind, scriptScoreKind } from "./kinds/script.js";
import { simpleQueryStringKind } from "./kinds/simple-query-string.js";
import { spanKind } from "./kinds/span.js";
import { termKind } from "./kinds/term.js";
import { termsSetKind } from "./kinds/terms-set.js";
import { termsKind } from "./kinds/terms.js";
import { wildcardKind } from "./kinds/wildcard.js";
import type { QueryKind } from "./query-kind.js";
import type { Query } from "./query.js";

export const QUERY_KINDS: { readonly [Name in Query["kind"]]: QueryKind<Extract<Query, { kind: Name }>> } = {
  match_all: matchAllKind,
  match_none: matchNoneKind,
  match: matchKind,
  multi_match: multiMatchKind,
  combined_fields: combinedFieldsKind,
  query_string: queryStringKind,
  simple_query_string: simpleQueryStringKind,
  term: termKind,
  terms: termsKind,
  ids: idsKind,
  range: rangeKind,
  exists: existsKind,
  prefix: prefixKind,
  wildcard: wildcardKind,
  regexp: regexpKind,
  fuzzy: fuzzyKind,
  intervals: intervalsKind,
  span: spanKind,
  more_like_this: moreLikeThisKind,
  geo_distance: geoDistanceKind,
  geo_bounding_box: geoBoundingBoxKind,
  geo_shape: geoShapeKind,
  distance_feature: distanceFeatureKind,
  rank_feature: rankFeatureKind,
  bool: boolKind,
  boosting: boostingKind,
  constant_score: constantScoreKind,
  dis_max: disMaxKind,
  script: scriptKind,
  script_score: scriptScoreKind,
  function_score: functionScoreKind,
  terms_set: termsSetKind,
  nested: nestedKind,
  has_child: hasChildKind,
  has_parent: hasParentKind,
  parent_id: parentIdKind,
};

export function kindOf(query: Query): QueryKind<Query> {
  return QUERY_KINDS[query.kind];
}

/** A query and all the queries inside it, outermost first. */
export function allQueries(query: Query): Query[] {
  return [query, ...(kindOf(query).children?.(query).flatMap(allQueries) ?? [])];
}
