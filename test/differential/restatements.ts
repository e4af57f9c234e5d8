/**
 * Each takes one cause of difference out of a request and keeps its meaning. OpenSearch's answer to the result must be
 * Trawl's answer to the original, so none can hide a fault of Trawl's. docs/differences.md gives the causes.
 */
import {
  adjacencyAsFilters,
  autoDatesAsFilters,
  cardinalityAsTerms,
  compositeAsFilters,
  rareAsTerms,
} from "./buckets-spelt-out.js";
import { mappingOf } from "./corpus.js";
import { isContainer, type Json } from "./json.js";
import { inAggregations, inClauses, inTurn, type Restatement } from "./restate.js";

const GREATEST_UNSIGNED = 2n ** 64n - 1n;
const STOP_WORDS: Record<string, RegExp> = { simple: /^42$/, stop: /^(the|a|of|42)$/, english: /^(the|a|of|it's)$/ };

function mapValues(json: Json, keys: readonly string[], change: (value: number) => Json): Json {
  const changed = keys.filter((key) => typeof json[key] === "number").map((key) => [key, change(json[key])]);
  return { ...json, ...Object.fromEntries(changed) };
}

const BOUNDS = ["gt", "gte", "lt", "lte", "from", "to"];

/** What a document's value becomes, as OpenSearch reads it back. A `scaled_float` that it cannot hold stays as it is. */
function asIndexed({ type, scaling_factor: factor }: Json, value: number): number {
  if (type === "float") return Math.fround(value);
  if (type === "scaled_float") {
    const steps = Math.round(value * factor);
    return steps / factor === value ? steps * (1 / factor) : value;
  }
  if (type !== "half_float" || value === 0) return value;
  const spacing = 2 ** (Math.floor(Math.log2(Math.abs(value))) - 10);
  return Math.round(value / spacing) * spacing;
}

/** Bounds that the field can hold, so that it does not matter how OpenSearch rounds them. */
function exactBounds(mapping: Json, bounds: Json): Json {
  if (mapping.type === "half_float") return mapValues(bounds, BOUNDS, (bound) => asIndexed(mapping, bound));
  if (mapping.type !== "scaled_float" || (bounds.gte !== undefined && bounds.gte === bounds.lte)) return bounds;
  const factor = mapping.scaling_factor;
  const by =
    (round: (steps: number) => number) =>
    (bound: number): number =>
      round(Number((bound * factor).toFixed(6))) / factor;
  return mapValues(mapValues(bounds, ["gte", "lt"], by(Math.ceil)), ["gt", "lte"], by(Math.floor));
}

const roundedQueryBounds = inTurn([
  inClauses(
    ["range"],
    ({ ratio }, corpus) => ratio && { range: { ratio: exactBounds(mappingOf(corpus, "ratio"), ratio) } },
  ),
  inClauses(["query_string"], (options, corpus) => {
    const exact = (_: string, open: string, from: string, to: string, close: string): string => {
      const [lower, upper] = [open === "[" ? "gte" : "gt", close === "]" ? "lte" : "lt"];
      const bounds = exactBounds(mappingOf(corpus, "ratio"), { [lower]: Number(from), [upper]: Number(to) });
      return `ratio:${open}${bounds[lower]} TO ${bounds[upper]}${close}`;
    };
    return {
      query_string: { ...options, query: options.query?.replace(/ratio:([[{])(\S+) TO (\S+?)([\]}])/g, exact) },
    };
  }),
]);

const roundedRanges = inAggregations("range", (options, { corpus, aggs }) => {
  const mapping = mappingOf(corpus, options.field);
  if (!/float/.test(mapping.type)) return undefined;
  const spell = (bound?: number): string => (Number.isInteger(bound) ? bound!.toFixed(1) : String(bound ?? "*"));
  const originals = new Map<string, Json>(
    options.ranges.map((one: Json) => [`${spell(one.from)}-${spell(one.to)}`, one]),
  );
  const ranges = [...originals].map(([key, one]) => ({
    key,
    ...mapValues(one, BOUNDS, (at) => asIndexed(mapping, at)),
  }));
  return {
    aggregation: { range: { ...options, ranges }, aggs },
    restore(result) {
      for (const [key, bucket] of Object.entries<Json>(result.buckets))
        Object.assign(bucket, originals.get(bucket.key ?? key));
      return result;
    },
  };
});

/** Trawl reads a `scaled_float` back as the short decimal, so only that is equal to the field's value. */
const scaledStandIns: Restatement = (request, circumstances) => {
  const mapping = mappingOf(circumstances.corpus, "ratio");
  if (mapping.type !== "scaled_float") return { request, restore() {} };
  const read = (value: number): number => asIndexed(mapping, value);
  const inSort = inClauses(["ratio"], (options) => ({ ratio: mapValues(options, ["missing"], read) }));
  const inSources = inClauses(["terms", "cardinality", "range", "histogram"], (options, _, kind) =>
    options.field === "ratio" ? { [kind]: mapValues(options, ["missing"], read) } : undefined,
  );
  const [first, ...others] = request.search_after ?? [];
  const isAfter = first !== undefined && request.sort[0].ratio;
  return inTurn([inSort, inSources])(
    isAfter ? { ...request, search_after: [read(first), ...others] } : request,
    circumstances,
  );
};

/** OpenSearch takes epoch milliseconds for a local time, so these are the ones that it takes for `millis`. */
function inLocalTime(millis: number, zone: string): number {
  const offset = /^[+-]/.test(zone)
    ? zone
    : new Date(millis).toLocaleString("en", { timeZone: zone, timeZoneName: "longOffset" });
  const [, sign, hours, minutes] = /([+-])(\d\d):(\d\d)$/.exec(offset)!;
  return millis + Number(`${sign}60000`) * (60 * Number(hours) + Number(minutes));
}

const epochsInZones = inClauses(["range", "date_range", "date_histogram"], (options, _, kind) => {
  function shift(json: Json, zone = json.time_zone): Json {
    if (!zone) return json;
    const shifted = mapValues(json, [...BOUNDS, "missing"], (millis) => inLocalTime(millis, zone));
    return json.ranges ? { ...shifted, ranges: json.ranges.map((one: Json) => shift(one, zone)) } : shifted;
  }
  if (kind !== "range") return { [kind]: shift(options) };
  const [[field, bounds]] = Object.entries<Json>(options);
  return isContainer(bounds) && bounds.time_zone ? { range: { [field]: shift(bounds) } } : undefined;
});

/** OpenSearch skips documents only by the first key of a sort, and cannot by a script. */
const sortWithoutSkipping: Restatement = (request) => {
  if (!request.sort) return { request, restore() {} };
  const constant = { _script: { type: "number", script: "0" } };
  return {
    request: {
      ...request,
      sort: [constant, ...request.sort],
      search_after: request.search_after && [0, ...request.search_after],
    },
    restore: (response) => response.hits?.hits.forEach(({ sort }: Json) => sort.shift()),
  };
};

/** OpenSearch counts from its index of points only at the top level. Two kinds may stand nowhere else. */
const belowTopLevel: Restatement = (request) => {
  const entries = Object.entries<Json>(request.aggs ?? {});
  const moved = entries.filter(([, { global, composite }]) => !global && !composite);
  if (moved.length === 0) return { request, restore() {} };
  const all = { filter: { match_all: {} }, aggs: Object.fromEntries(moved) };
  return {
    request: { ...request, aggs: { ...Object.fromEntries(entries.filter((entry) => !moved.includes(entry))), all } },
    restore({ aggregations }) {
      for (const [name] of aggregations ? moved : []) aggregations[name] = aggregations.all[name];
      delete aggregations?.all;
    },
  };
};

/** Those that repeat or move aggregations come last. */
export const RESTATEMENTS: Record<string, Restatement> = {
  "rounded-query-bounds": roundedQueryBounds,
  "float-range-bounds": roundedRanges,
  "scaled-float-equality": scaledStandIns,
  "boolean-as-term": inClauses(
    ["range", "terms"],
    (options, _, kind) => options.flag && { constant_score: { filter: { [kind]: options } } },
  ),
  "epoch-with-time-zone": epochsInZones,
  "unsigned-below-greatest": inClauses(
    ["range"],
    ({ unsigned }) =>
      unsigned?.lt === GREATEST_UNSIGNED && {
        range: { unsigned: { ...unsigned, lt: undefined, lte: GREATEST_UNSIGNED - 1n } },
      },
  ),
  "intervals-without-terms": inClauses(["intervals"], (options, corpus) => {
    const [[field, { match }]] = Object.entries<Json>(options);
    const stopWord = STOP_WORDS[mappingOf(corpus, field).analyzer];
    return match?.query?.split(" ").every((word: string) => stopWord?.test(word)) && { match_none: {} };
  }),
  "sort-skips-documents": sortWithoutSkipping,
  "unsigned-cardinality": cardinalityAsTerms,
  "rare-terms": rareAsTerms,
  "adjacency-matrix": adjacencyAsFilters,
  "auto-date-histogram": autoDatesAsFilters,
  "composite-repeats": compositeAsFilters,
  "top-level-shortcuts": belowTopLevel,
};
