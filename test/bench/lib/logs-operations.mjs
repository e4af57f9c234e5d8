// The searches of the logs track. An operation is { group, name, kind, draw }: draw(random) makes
// one request body, and kind names the way it is sent (see requests.mjs).
import { DAY, HOUR, LEVELS, MAX_LATE, PHRASES, REGIONS, SERVICES, SPAN, START, STATUSES, TAGS } from "./logs.mjs";

const TIME = "@timestamp";
const iso = (ms) => new Date(Math.floor(ms)).toISOString();
const term = (field, value) => ({ term: { [field]: value } });
const range = (field, gte, lt) => ({ range: { [field]: { gte, lt } } });
const all = (...filter) => ({ bool: { filter } });
const terms = (field, size, aggs) => ({ terms: { field, size, shard_size: 10 * size + 100 }, aggs });
const histogram = (interval, aggs) => ({ date_histogram: { field: TIME, ...interval }, aggs });
const source = (field) => ({ [field]: { terms: { field } } });

/** A window of about this width. It ends before any document that is indexed during the race. */
function during(r, width) {
  const length = width * r.between(0.9, 1.1);
  const from = START + r.between(0, SPAN - MAX_LATE - length);
  return range(TIME, iso(from), iso(from + length));
}

export function logOperations(logs) {
  const someDoc = (r) => logs.doc(r.int(0, logs.count - 1));
  const word = (r, from, to) => logs.words[r.int(from, to)];
  const holding = (docs) => Math.min(SPAN / 2, (SPAN * docs) / logs.count);
  // Searches over the whole index have no parameter of their own, so the page or the name varies.
  const page = (r) => ({ from: r.int(0, 29), size: r.int(10, 29) });
  const summary = (r, query, agg) => ({ size: 0, query, aggs: { [`a${r.hex()}`]: agg } });
  const searchText = (r) => ({
    query_string: { query: `message:(${word(r, 10, 100)} ${word(r, 100, 1000)} ${word(r, 100, 5000)})` },
  });

  const filters = {
    "match-all": (r) => ({ query: { match_all: {} }, ...page(r) }),
    "term-common": (r) => ({ query: term("service", r.pick(SERVICES)), ...page(r) }),
    "term-host": (r) => ({ query: term("host.name", r.pick(logs.hosts).name) }),
    "term-unique": (r) => ({ query: term("trace", someDoc(r).trace) }),
    "terms-list": (r) => ({
      query: { terms: { "http.url": Array.from({ length: 20 }, () => logs.urls[r.int(50, 5000)]) } },
    }),
    "range-time": (r) => ({ query: during(r, DAY) }),
    "range-number": (r) => ({ query: range("http.bytes", r.int(1000, 4000), r.int(5000, 20_000)) }),
    "range-ip": (r) => ({ query: term("client.ip", `${r.int(1, 223)}.${r.int(0, 15) * 16}.0.0/12`) }),
    "status-in-range": (r) => ({ query: all(during(r, DAY), term("http.status", r.pick([400, 404, 500]))) }),
    "bool-mixed": (r) => ({
      query: {
        bool: {
          filter: [during(r, 3 * DAY), range("http.millis", r.int(50, 150))],
          must_not: term("level", "DEBUG"),
          should: [term("host.region", r.pick(REGIONS)), term("tags", r.pick(TAGS.slice(3)))],
          minimum_should_match: 1,
        },
      },
    }),
    "count-filtered": (r) => ({
      size: 0,
      track_total_hits: true,
      query: all(during(r, 7 * DAY), term("level", r.pick(LEVELS)), range("http.bytes", r.int(500, 5000))),
    }),
    "query-string": (r) => ({ query: searchText(r) }),
    "query-string-filtered": (r) => ({ query: { bool: { must: searchText(r), filter: during(r, DAY) } } }),
    "phrase-in-range": (r) => ({
      query: { bool: { must: { match_phrase: { message: r.pick(PHRASES) } }, filter: during(r, DAY) } },
    }),
  };

  const after = (order) => (r) => ({
    track_total_hits: false,
    sort: [{ [TIME]: order }],
    search_after: [START + r.int(DAY, SPAN - DAY)],
  });
  const sorts = {
    "time-desc": (r) => ({ query: { match_all: {} }, sort: [{ [TIME]: "desc" }], ...page(r) }),
    "time-asc": (r) => ({ query: { match_all: {} }, sort: [{ [TIME]: "asc" }], ...page(r) }),
    "time-desc-after": after("desc"),
    "time-asc-after": after("asc"),
    "time-desc-in-range": (r) => ({ query: during(r, 3 * DAY), sort: [{ [TIME]: "desc" }] }),
    "time-desc-text": (r) => ({ query: searchText(r), sort: [{ [TIME]: "desc" }] }),
    keyword: (r) => ({ query: during(r, 3 * DAY), sort: [{ "http.url": r.pick(["asc", "desc"]) }] }),
    number: (r) => ({
      query: all(during(r, 7 * DAY), term("service", r.pick(SERVICES))),
      sort: [{ "http.bytes": "desc" }],
    }),
    "search-after-5-pages": [
      "after",
      (r) => ({ size: 100, query: during(r, 3 * DAY), sort: [{ [TIME]: "desc" }, { seq: "desc" }] }),
    ],
    scroll: ["scroll", (r) => ({ size: 1000, query: during(r, holding(3000)), sort: ["_doc"] })],
  };

  const aggregations = {
    "hourly-all": (r) => summary(r, undefined, histogram({ calendar_interval: "hour" })),
    "minutely-in-range": (r) => summary(r, during(r, 12 * HOUR), histogram({ fixed_interval: "1m" })),
    "hourly-filtered": (r) =>
      summary(r, all(during(r, 7 * DAY), term("http.status", r.pick(STATUSES))), histogram({ fixed_interval: "1h" })),
    "terms-all": (r) => summary(r, undefined, terms("host.name", r.int(10, 50))),
    "terms-low": (r) => summary(r, during(r, 7 * DAY), terms("service", 10)),
    "terms-high": (r) => summary(r, during(r, 7 * DAY), terms("http.url", 50)),
    "terms-of-terms": (r) =>
      summary(
        r,
        during(r, 3 * DAY),
        terms("host.region", 12, { services: terms("service", 5, { mean: { avg: { field: "http.millis" } } }) }),
      ),
    // With the time range alone, OpenSearch 3.5 fails here with an index out of bounds (its issue 22468).
    "histogram-of-terms": (r) =>
      summary(
        r,
        all(during(r, 3 * DAY), term("http.method", "GET")),
        histogram(
          { fixed_interval: "3h" },
          { levels: terms("level", 4, { bytes: { stats: { field: "http.bytes" } } }) },
        ),
      ),
    "ranges-with-metrics": (r) => {
      const cuts = [r.int(100, 999), r.int(1000, 9999), r.int(10_000, 99_999)];
      return summary(r, undefined, {
        range: { field: "http.bytes", ranges: [undefined, ...cuts].map((from, i) => ({ from, to: cuts[i] })) },
        aggs: { total: { sum: { field: "http.bytes" } }, slowest: { max: { field: "http.millis" } } },
      });
    },
    "composite-3-pages": [
      "composite",
      (r) =>
        summary(r, during(r, DAY), { composite: { size: 100, sources: [source("service"), source("host.name")] } }),
    ],
    "composite-daily": (r) =>
      summary(r, during(r, 7 * DAY), {
        composite: {
          size: 50,
          sources: [{ day: { date_histogram: { field: TIME, calendar_interval: "day" } } }, source("level")],
        },
      }),
    "cardinality-low": (r) => summary(r, during(r, 7 * DAY), { cardinality: { field: "service" } }),
    "cardinality-high": (r) => summary(r, during(r, 7 * DAY), { cardinality: { field: "client.user" } }),
    percentiles: (r) =>
      summary(r, during(r, 3 * DAY), { percentiles: { field: "http.millis", percents: [50, 95, 99] } }),
    dashboard: (r) => ({
      size: 50,
      track_total_hits: true,
      query: all(during(r, DAY), { match: { message: word(r, 0, 30) } }),
      sort: [{ [TIME]: "desc" }],
      aggs: { timeline: histogram({ fixed_interval: "30m" }), hosts: terms("host.name", 5) },
    }),
  };

  return Object.entries({ "logs-filter": filters, "logs-sort": sorts, "logs-aggs": aggregations }).flatMap(
    ([group, table]) =>
      Object.entries(table).map(([name, entry]) => {
        const [kind, draw] = Array.isArray(entry) ? entry : ["search", entry];
        return { group, name, kind, draw };
      }),
  );
}

/** Sent over many connections at once. */
export const LOG_MIX = [
  "range-time",
  "term-unique",
  "status-in-range",
  "query-string-filtered",
  "time-desc-in-range",
  "minutely-in-range",
  "dashboard",
];
/** Sent while documents arrive: none is scored and none can match a new document, so answers stay comparable. */
export const LOG_LIVE = ["status-in-range", "time-desc-in-range", "terms-low", "dashboard"];
