/** The differences that are meant. docs/differences.md gives the reason for each. */
import type { Finding } from "./finding.js";
import { stringify, under, type Json } from "./json.js";

const BM25_QUERIES = ["term", "fuzzy", "span_term", "query_string", "simple_query_string", "multi_match"].concat(
  ["", "_phrase", "_phrase_prefix", "_bool_prefix"].map((suffix) => `match${suffix}`),
);

const isRoundedByFloat = ({ from = 0, to = 0 }: Json): boolean => Math.fround(from) !== from || Math.fround(to) !== to;

const shorten = (json: Json): string =>
  stringify(json).replace(/\d+\.\d{13,}/g, (digits) => String(Number(Number(digits).toPrecision(14))));

/** The first three letters stand for what the analyzers make of a word. */
function repeatsWord(text: string): boolean {
  const stems = text.split(" ").map((word) => word.slice(0, 3).toLowerCase());
  return new Set(stems).size < stems.length;
}

/** The field by which the request sorts first, if it is one of those that OpenSearch skips wrongly by. */
function skippingSort(found: Finding): Json | undefined {
  const [first] = found.request.sort ?? [];
  const [field, options] = typeof first === "object" ? Object.entries<Json>(first)[0] : [first, {}];
  return options.nested || found.mapping(field).type === "scaled_float" ? options : undefined;
}

/** Whether our page has a hit that theirs lacks, although by its first sort value it belongs there. */
function isHitSkipped(found: Finding): boolean {
  const sort = skippingSort(found);
  if (!sort || !/^hits\.hits\.\d+\.(_id|sort)/.test(found.path)) return false;
  const [ours, theirs] = found.responses.map(({ hits }) => hits.hits as Json[]);
  const edge = Number(theirs.at(-1).sort[0]);
  const belongs = (value: number): boolean => (sort.order === "desc" ? value >= edge : value <= edge);
  return ours.some((hit) => !theirs.some(({ _id }) => _id === hit._id) && belongs(Number(hit.sort[0])));
}

export const RULES: Record<string, (finding: Finding) => boolean> = {
  "ignored-above": ({ path, ours, theirs }) => path.endsWith("._ignored") && ours !== undefined && theirs === undefined,
  "empty-meta": ({ path, ours, theirs }) => path.endsWith(".meta") && ours === undefined && stringify(theirs) === "{}",
  "missing-integer": ({ path, ours, theirs }) =>
    path.includes(".sort.") &&
    ((ours === 2n ** 63n - 1n && theirs === 2 ** 31 - 1) || (ours === -(2n ** 63n) && theirs === -(2 ** 31))),
  "scaled-float-digits": (found) => shorten(found.ours) === shorten(found.theirs) && found.names("scaled_float"),
  "scaled-float-decay": ({ ours, theirs }) => ours === "200" && /ScaledFloatFieldType.*only numeric types/.test(theirs),
  "nested-median": ({ ours, theirs }) => ours === "200" && /Unsupported sort mode: MEDIAN/.test(theirs),
  "nanosecond-fields": ({ path, ours, theirs }) =>
    path.includes(".fields.nanos.") && String(ours).replace(/(\.\d{3})\d+Z/, "$1Z") === theirs,
  "unsigned-as-string": (found) =>
    found.path.endsWith("value_as_string") && found.ours === undefined && found.names("unsigned_long"),
  "float-range-bounds": (found) =>
    found.isIn("range", ({ ranges }, type) => /float/.test(type) && ranges.some(isRoundedByFloat)),
  "composite-repeats": (found) =>
    !/^aggregations\.\w+\.(after_key|buckets\.\d+\.key)/.test(found.path) &&
    found.isIn("composite", ({ sources }) =>
      under(sources, "field").some(
        (name) => found.corpus.multiValued.includes(name) && found.mapping(name).type !== "keyword",
      ),
    ),
  "intervals-without-terms": (found) =>
    found.ours === "200" && /Sub-iterators of ConjunctionDISI/.test(found.theirs) && found.has("intervals"),
  "intervals-repeated-term": (found) =>
    found.isRanking && found.has("intervals", (options) => under(options, "query").some(repeatsWord)),
  "intervals-across-values": (found) =>
    found.isRanking &&
    found.has("intervals", (fields) =>
      Object.keys(fields).some(
        (name) => found.corpus.multiValued.includes(name) && /^(stop|english)$/.test(found.mapping(name).analyzer),
      ),
    ),
  "sort-skips-hits": isHitSkipped,
  "scaled-float-sort-failure": (found) =>
    found.ours === "200" &&
    /^500 unsupported_operation/.test(found.theirs) &&
    found.names("scaled_float") &&
    "sort" in found.request,
  "deleted-statistics": (found) =>
    found.corpus.hasDeletes && found.isRanking && BM25_QUERIES.some((kind) => found.has(kind)),
  "boolean-as-term": (found) =>
    found.isRanking && (found.has("range", ({ flag }) => flag) || found.has("terms", ({ flag }) => flag)),
  "boolean-repeats": (found) =>
    found.isRanking &&
    found.corpus.multiValued.includes("flag") &&
    ["term", "match"].some((kind) => found.has(kind, ({ flag }) => flag !== undefined)),
  "rounded-query-bounds": (found) =>
    found.has("range", ({ ratio }) => Object.values<Json>(ratio ?? {}).some((bound) => !Number.isInteger(bound * 2))) ||
    found.has("query_string", ({ query }) => /ratio:[[{][^\]}]*\./.test(query)),
  "half-float-fields": (found) =>
    found.path.includes(".fields.ratio.") &&
    found.names("half_float") &&
    Math.abs(found.ours / found.theirs - 1) < 2 ** -11,
  "unsigned-below-greatest": (found) => found.has("range", ({ unsigned }) => unsigned?.lt === 2n ** 64n - 1n),
  "unsigned-cardinality": (found) =>
    found.isIn("cardinality", (_, type) => type === "unsigned_long") && found.ours === found.theirs + 1,
  "under-inner-rare-terms": ({ aggregations }) => aggregations.slice(1, -1).some((each) => each.rare_terms),
  "under-inner-adjacency-matrix": ({ aggregations }) => aggregations.slice(1, -1).some((each) => each.adjacency_matrix),
  "auto-interval": (found) => {
    const [ours, theirs] = found.responses.map((response) => response.aggregations?.[found.path.split(".")[1]]);
    return found.isIn(
      "auto_date_histogram",
      ({ buckets = 10 }) => ours.interval !== theirs.interval && ours.buckets.length <= buckets,
    );
  },
  "unsigned-several-values": (found) =>
    found.corpus.multiValued.includes("unsigned") && /"unsigned"/.test(stringify(found.request)),
  "under-auto-date-histogram": (found) =>
    found.isIn("auto_date_histogram") &&
    ["terms", "multi_terms", "rare_terms", "histogram", "date_histogram"].some((kind) => found.isIn(kind)),
  "auto-date-repeats": (found) =>
    found.corpus.multiValued.includes("at") &&
    found.isIn("auto_date_histogram") &&
    (found.aggregations.length > 1 || (found.path.endsWith(".doc_count") && found.ours < found.theirs)),
  "emptied-objects": ({ path, ours, theirs }) =>
    path.endsWith("._source.items") &&
    Array.isArray(ours) &&
    ours.filter((item) => stringify(item) !== "{}").length === (theirs?.length ?? 0),
  "scaled-float-equality": (found) => {
    const isFine = (field: string, value: Json): boolean =>
      found.mapping(field).type === "scaled_float" && value !== undefined && !Number.isInteger(value * 2);
    const { sort, search_after: after } = found.request;
    if (found.path.startsWith("hits.hits")) {
      const standIns = under(sort, "ratio")
        .map(({ missing }) => missing)
        .filter((value) => typeof value === "number");
      return isFine(Object.keys(sort?.[0] ?? {})[0], after?.[0]) || standIns.some((value) => isFine("ratio", value));
    }
    return ["terms", "cardinality"].some((kind) => found.isIn(kind, ({ field, missing }) => isFine(field, missing)));
  },
  "epoch-with-time-zone": (found) =>
    ["date_range", "date_histogram"].some((kind) =>
      found.isIn(kind, (options) => options.time_zone && /:\d{13}/.test(stringify(options))),
    ),
  "empty-adjacency-matrix": (found) =>
    found.ours === "200" &&
    /^\d+ array_index_out_of_bounds/.test(found.theirs) &&
    under(found.request, "aggs").some((aggs, position) => position > 0 && under(aggs, "adjacency_matrix").length > 0),
  "epoch-query-with-time-zone": (found) =>
    found.has("range", ({ at, "items.at": inner = at }) => inner?.time_zone && /:\d{13}/.test(stringify(inner))),
  "scaled-float-null-value": (found) => {
    const { type, null_value: standIn } = found.mapping("ratio");
    if (type !== "scaled_float" || standIn === undefined || !/\.fields(\.ratio)?$/.test(found.path)) return false;
    const [ours, theirs] = [found.ours, found.theirs].map((value) =>
      found.path.endsWith("ratio") ? value : value?.ratio,
    );
    return ours?.length > (theirs?.length ?? 0);
  },
  "sorted-post-filter-total": ({ path, ours, theirs, request }) =>
    path === "hits.total.value" && ours > theirs && "post_filter" in request && "sort" in request,
  "least-double": ({ ours, theirs }) => typeof ours === "string" && ours.replace("5.0E-324", "4.9E-324") === theirs,
  "nested-sort-then-score": ({ ours, theirs, request }) =>
    ours === "200" &&
    /^500 unsupported_operation/.test(theirs) &&
    request.sort?.includes("_score") &&
    under(request.sort, "nested").length > 0,
  "epoch-with-format": (found) =>
    found.ours === "200" &&
    /failed to parse date field \[\d{13}\]/.test(found.theirs) &&
    found.has("missing", Number.isInteger),
  "nested-sum-order": ({ path, request }) =>
    /^hits\.hits\.\d+\.(_id|sort)/.test(path) &&
    under(request.sort, "items.price").some(({ mode }) => mode === "sum" || mode === "avg"),
  "sorted-adjacency-matrix": (found) =>
    "sort" in found.request &&
    found.isIn("adjacency_matrix") &&
    found.path.endsWith(".doc_count") &&
    found.ours > found.theirs,
};
