/** Values that are meant to differ. docs/differences.md gives the reason for each. */
import { isDeepStrictEqual } from "node:util";
import { mappingOf } from "./corpus.js";
import type { Finding } from "./finding.js";
import { stringify, type Json } from "./json.js";

const BM25_QUERIES = ["term", "fuzzy", "span_term", "query_string", "simple_query_string", "multi_match"].concat(
  ["", "_phrase", "_phrase_prefix", "_bool_prefix"].map((suffix) => `match${suffix}`),
);

const shorten = (json: Json): string =>
  stringify(json).replace(/\d+\.\d{13,}/g, (digits) => String(Number(Number(digits).toPrecision(14))));

export const RULES: Record<string, (finding: Finding) => boolean> = {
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
  "deleted-statistics": (found) =>
    found.corpus.hasDeletes && found.isRanking && BM25_QUERIES.some((kind) => found.has(kind)),
  "half-float-fields": (found) =>
    found.path.includes(".fields.ratio.") &&
    found.names("half_float") &&
    Math.abs(found.ours / found.theirs - 1) < 2 ** -11,
  "least-double": ({ ours, theirs }) => typeof ours === "string" && ours.replace("5.0E-324", "4.9E-324") === theirs,
  "epoch-with-format": (found) =>
    found.ours === "200" &&
    /failed to parse date field \[\d{13}\]/.test(found.theirs) &&
    found.has("missing", Number.isInteger),
  "emptied-objects": ({ path, ours, theirs }) =>
    path.endsWith("._source.items") &&
    Array.isArray(ours) &&
    isDeepStrictEqual(
      ours.filter((item) => stringify(item) !== "{}"),
      theirs ?? [],
    ),
  "scaled-float-null-value": ({ path, ours, theirs, corpus }) => {
    const { type, null_value: standIn } = mappingOf(corpus, "ratio");
    if (type !== "scaled_float" || standIn === undefined || !/\.fields(\.ratio)?$/.test(path)) return false;
    const [more, fewer = []] = [ours, theirs].map((value) => (path.endsWith("ratio") ? value : value?.ratio));
    const others = (values: number[]): string => shorten(values.filter((value) => Math.abs(value - standIn) > 0.051));
    return more?.length > fewer.length && others(more) === others(fewer);
  },
};
