const term = { term: { tag: { value: "t1", boost: 2, _name: "one", case_insensitive: true } } };
const match = { match: { title: { query: "quick fox", operator: "and", fuzziness: "AUTO:3,6", prefix_length: 1 } } };

export const QUERIES = [
  term,
  match,
  { match_all: { boost: 1.5 } },
  { match: { body: { query: "sea shore", minimum_should_match: "2<75%", zero_terms_query: "all", lenient: true } } },
  { match_phrase: { title: { query: "brown quick", slop: 2, analyzer: "standard" } } },
  { match_phrase_prefix: { body: { query: "sea sh", max_expansions: 5 } } },
  { match_bool_prefix: { title: "lazy do" } },
  { multi_match: { query: "sea fox", fields: ["title^2", "b*"], type: "cross_fields", tie_breaker: 0.3 } },
  { query_string: { query: "fox AND tag:t1", default_field: "title", phrase_slop: 1, time_zone: "+01:00" } },
  { simple_query_string: { query: "fox | sea*", fields: ["*"], flags: "OR|PREFIX", lenient: true } },
  { terms: { count: [7, "14", 2.5] } },
  { terms: { address: ["10.0.0.0/30", "::1"] } },
  { ids: { values: ["1", "2"] } },
  { range: { price: { gt: -1, lte: 4.5 } } },
  { range: { tag: { gte: "t", lt: "u" } } },
  { range: { at: { gte: "2024||/M", lt: "now-1d/d", format: "yyyy", time_zone: "Europe/Paris" } } },
  { geo_bounding_box: { place: { top_left: { lat: 9, lon: -9 }, bottom_right: "0,0" } } },
  { geo_polygon: { place: { points: [[0, 0], "9,-9", { lat: 9, lon: 0 }] } } },
  { exists: { field: "user" } },
  { prefix: { tag: { value: "t", rewrite: "top_terms_3" } } },
  { wildcard: { title: { value: "qu?c*" } } },
  { regexp: { tag: { value: "t[0-2]+", flags: "ALL", max_determinized_states: 100 } } },
  { fuzzy: { title: { value: "quack", fuzziness: 2, max_expansions: 9, transpositions: false } } },
  {
    bool: { must: match, should: [term, match], must_not: { term: { ok: true } }, filter: [], minimum_should_match: 1 },
  },
  { boosting: { positive: match, negative: term, negative_boost: 0.2 } },
  { constant_score: { filter: term } },
  { dis_max: { queries: [term, match], tie_breaker: 0.5 } },
  { nested: { path: "parts", query: { term: { "parts.kind": "a" } }, score_mode: "max", ignore_unmapped: true } },
];

export const SEARCHES = [
  { from: 1, size: 3, min_score: 0.1, terminate_after: 4, track_total_hits: 2, post_filter: term, timeout: "9s" },
  { sort: [{ count: { order: "desc", missing: "_first", mode: "avg" } }, "_score"], search_after: [9, 1] },
  { sort: [{ at: { format: "yyyy", numeric_type: "date_nanos" } }, { x: { unmapped_type: "long", missing: 3 } }] },
  { sort: { "parts.weight": { nested: { path: "parts", filter: { match_all: {} } } } }, track_scores: true },
  { _source: { includes: ["user.*", "parts"], excludes: "*.kind" }, version: true, seq_no_primary_term: true },
  { fields: ["*", { field: "at", format: "epoch_second", include_unmapped: true }], stored_fields: ["body"] },
  { docvalue_fields: ["tag", "address", "huge", { field: "price", format: "#,##0.0" }, { field: "nanos" }] },
  {
    query: match,
    highlight: { fields: { title: { fragment_size: 9, number_of_fragments: 2 }, "*": {} }, order: "score" },
  },
  {
    highlight: {
      highlight_query: term,
      fields: [{ tag: { no_match_size: 3, max_analyzed_offset: 5 } }],
      pre_tags: ["<"],
      post_tags: [">"],
    },
  },
];

const ranges = [{ to: 2 }, { from: 2, to: 9, key: "low" }];
const bounds = { min: -5, max: 10 };
const sources = [
  { a: { terms: { field: "tag", missing_bucket: true, order: "desc" } } },
  { b: { histogram: { field: "price", interval: 2 } } },
  { c: { date_histogram: { field: "at", calendar_interval: "1M", format: "yyyy-MM" } } },
];

export const BUCKETS = [
  { terms: { field: "tag", size: 2, shard_size: 3, min_doc_count: 0, missing: "?", include: "t.*", exclude: ["t0"] } },
  {
    terms: { field: "count", order: [{ _count: "asc" }], include: { partition: 0, num_partitions: 2 }, format: "0.0" },
  },
  { terms: { field: "address", collect_mode: "breadth_first", show_term_doc_count_error: true } },
  {
    histogram: { field: "price", interval: 2, offset: 0.5, extended_bounds: bounds, hard_bounds: bounds, keyed: true },
  },
  { date_histogram: { field: "at", calendar_interval: "week", time_zone: "America/Havana", offset: "-6h" } },
  {
    date_histogram: { field: "nanos", fixed_interval: "90m", extended_bounds: { min: "2024-03-30" }, min_doc_count: 0 },
  },
  { range: { field: "price", ranges, keyed: true, missing: 0 } },
  {
    date_range: {
      field: "at",
      format: "yyyy-MM",
      ranges: [{ from: "2024-02||+1M/M", to: "now" }],
      time_zone: "-03:30",
    },
  },
  { ip_range: { field: "address", ranges: [{ mask: "10.0.0.0/30" }, { from: "::", to: "10.0.0.4" }] } },
  { filter: term },
  { filters: { filters: { a: term, b: match }, other_bucket_key: "rest", keyed: false } },
  { missing: { field: "count" } },
  { global: {} },
  { nested: { path: "parts" } },
  { reverse_nested: {} },
  { composite: { size: 2, sources, after: { a: "t2", b: 0, c: "2024-01" } } },
];

export const METRICS = [
  ...["min", "max", "sum", "avg", "stats", "value_count"].map((type) => ({ [type]: { field: "count", missing: 1 } })),
  { extended_stats: { field: "at", sigma: 3, format: "yyyy" }, meta: { a: 1 } },
  { cardinality: { field: "tag", precision_threshold: 2 } },
  { percentiles: { field: "price", percents: [0, 50, 99.9], tdigest: { compression: 10 }, keyed: false } },
  { percentile_ranks: { field: "x", values: [1, 2], value_type: "long" } },
  { top_hits: { size: 2, from: 1, sort: [{ at: "desc" }], _source: ["tag"], highlight: { fields: { tag: {} } } } },
];
