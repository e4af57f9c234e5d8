import { isContainer, type Json } from "./json.js";

export interface Difference {
  /** Such as `hits.total.value`, `hits.hits.3._score` or `aggregations.a.buckets.0.doc_count`. */
  readonly path: string;
  readonly ours: Json;
  readonly theirs: Json;
}

/** Scores, and the sums of a nested sort, may be float32, and the two sides add them up in different orders. */
const SCORE_TOLERANCE = 2e-5;
const VALUE_TOLERANCE = 1e-9;

const isNumeric = (json: Json): boolean => typeof json === "number" || typeof json === "bigint";

function near(ours: Json, theirs: Json, tolerance: number, floor = 0): boolean {
  if (!isNumeric(ours) || !isNumeric(theirs) || (typeof ours === "bigint" && typeof theirs === "bigint")) {
    return ours === theirs;
  }
  const [a, b] = [Number(ours), Number(theirs)];
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b), floor);
}

function failure(response: Json): string | undefined {
  const error = response.error?.root_cause?.[0] ?? response.error ?? response._shards.failures?.[0].reason;
  return error && `${response.status} ${error.type}: ${error.reason} ${error.caused_by?.reason ?? ""}`;
}

function agree({ path, ours, theirs }: Difference): boolean {
  if (path.endsWith("_score")) return near(ours, theirs, SCORE_TOLERANCE);
  if (path.endsWith("_sum")) return near(ours, theirs, SCORE_TOLERANCE, 1);
  const isComputed = path.startsWith("aggregations") && !/\.(key|after_key|sort|doc_count)\b/.test(path);
  // The root of a variance that is rounding error alone is far greater than that error.
  const tolerance = path.includes("std_deviation") ? 1e-5 : isComputed ? VALUE_TOLERANCE : 0;
  return near(ours, theirs, tolerance, 1);
}

/** Finds where two answers to one request differ, other than in ways that `isExcused` accepts. */
export class Comparison {
  constructor(
    private readonly request: Json,
    private readonly isExcused: (difference: Difference) => boolean,
  ) {}

  responses(ours: Json, theirs: Json): Difference[] {
    const [ourFailure, theirFailure] = [failure(ours), failure(theirs)];
    if (ourFailure || theirFailure) {
      const bothRefuse = [ours, theirs].every(({ status }) => status >= 400 && status < 500);
      return bothRefuse ? [] : this.#differ("status", ourFailure ?? "200", theirFailure ?? "200");
    }
    return [
      ...this.#values("hits.total", ours.hits.total, theirs.hits.total),
      ...this.#hits("hits.hits", ours.hits.hits, theirs.hits.hits, this.request),
      ...this.#values("hits.max_score", ours.hits.max_score, theirs.hits.max_score),
      ...this.#values("aggregations", ours.aggregations, theirs.aggregations),
    ];
  }

  #differ(path: string, ours: Json, theirs: Json): Difference[] {
    return [{ path, ours, theirs }].filter((difference) => !agree(difference) && !this.isExcused(difference));
  }

  #values(path: string, ours: Json, theirs: Json): Difference[] {
    const areAlike = isContainer(ours) && isContainer(theirs) && ours.length === theirs.length;
    if (!areAlike) return this.#differ(path, ours, theirs);
    return [...new Set([...Object.keys(ours), ...Object.keys(theirs)])].flatMap((key) =>
      key === "hits" && Array.isArray(ours.hits)
        ? this.#hits(`${path}.hits`, ours.hits, theirs.hits, {})
        : this.#values(`${path}.${key}`, ours[key], theirs[key]),
    );
  }

  /**
   * Tied hits may come in any order. So each position must have the same rank on both sides, a hit that both have must
   * be the same, and one that only we have must tie with an edge of the page, which may have cut its tie.
   */
  #hits(path: string, ours: Json[], theirs: Json[], { sort, from }: Json): Difference[] {
    const identity = (hit: Json): string => (hit._nested ? `${hit._id}/${hit._nested.offset}` : hit._id);
    if (ours.length !== theirs.length || new Set(ours.map(identity)).size < ours.length) {
      return this.#differ(path, ours.map(identity), theirs.map(identity));
    }
    const byIdentity = new Map(theirs.map((hit) => [identity(hit), hit]));
    const isSum = (key: Json): boolean => /sum|avg/.test(key?.["items.price"]?.mode);
    const roughKey = sort?.findIndex((key: Json) => key === "_score" || isSum(key)) ?? -1;
    const keyName = (key: number): string =>
      sort?.[key] === "_score" ? "_score" : `sort.${key}${isSum(sort?.[key]) ? "_sum" : ""}`;
    const content = (hit: Json): Json => ({ ...hit, sort: undefined });
    return ours.flatMap((hit, position) => {
      const at = `${path}.${position}`;
      const keys = (other: Json, end?: number): Difference[] =>
        hit.sort
          ? hit.sort
              .slice(0, end)
              .flatMap((value: Json, key: number) => this.#differ(`${at}.${keyName(key)}`, value, other.sort[key]))
          : this.#differ(`${at}._score`, hit._score, other._score);
      // Scores or sums that are nearly equal may be in either order, so keys after one decide nothing.
      const rank = (other: Json): Difference[] => keys(other, roughKey < 0 ? undefined : roughKey + 1);
      const twin = byIdentity.get(identity(hit));
      if (twin) return [...keys(twin), ...rank(theirs[position]), ...this.#values(at, content(hit), content(twin))];
      const mayBeCut = rank(theirs.at(-1)).length === 0 || (from > 0 && rank(theirs[0]).length === 0);
      return [...rank(theirs[position]), ...(mayBeCut ? [] : this.#differ(`${at}._id`, hit._id, theirs[position]._id))];
    });
  }
}
