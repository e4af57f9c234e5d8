// Decides whether our answer is as right as the peer's.
//
// Two right answers can differ: tied hits come in any order, and percentiles are estimates. Such a
// difference is not waved through. It becomes a doubt, a function that puts a further question to
// the peer, and the caller runs it once nothing is being timed.
import { isDeepStrictEqual } from "node:util";

const SCORE_TOLERANCE = 2e-5;
const NUMBER_TOLERANCE = 1e-6;
const CARDINALITY_TOLERANCE = 0.04;
const DEFAULT_TOTAL_CAP = 10_000;

export class Wrong extends Error {}

export function expect(condition, what, ours, expected) {
  const show = (value) => String(JSON.stringify(value)).slice(0, 160);
  if (!condition) throw new Wrong(`${what}: got ${show(ours)}, expected ${show(expected)}`);
}
export const expectEqual = (what, ours, expected) => expect(isDeepStrictEqual(ours, expected), what, ours, expected);

const near = (a, b, tolerance) =>
  a === b ||
  (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b)));

/** Whole numbers must be equal and fractions close. Ours may have keys that the peer's lacks. */
function compareValues(path, ours, peer) {
  if (peer === null || typeof peer !== "object") {
    const exact = Number.isInteger(ours) && Number.isInteger(peer);
    return expect(near(ours, peer, exact ? 0 : NUMBER_TOLERANCE), path, ours, peer);
  }
  expect(ours !== null && typeof ours === "object", path, ours, peer);
  if (Array.isArray(peer)) expectEqual(`${path}.length`, ours.length, peer.length);
  for (const key of Object.keys(peer)) {
    if (key !== "doc_count_error_upper_bound") compareValues(`${path}.${key}`, ours[key], peer[key]);
  }
}

/** An estimate is right if about that share of the values really lies below it: within 1% at the median, 0.2% at p99. */
const percentileDoubt = (body, field, percent, value) => async (ask) => {
  const share = (bound) => ({ filter: { range: { [field]: { [bound]: value } } } });
  const { hits, aggregations } = await ask({
    size: 0,
    track_total_hits: true,
    query: body.query,
    aggs: { lt: share("lt"), lte: share("lte") },
  });
  const [n, p] = [hits.total.value, percent / 100];
  const slack = 0.02 * Math.sqrt(p * (1 - p)) + 2 / n;
  const [low, high] = [aggregations.lt.doc_count / n, aggregations.lte.doc_count / n];
  expect(low <= p + slack && high >= p - slack, `share of values below percentile ${value}`, low, p);
};

/** OpenSearch 3.5 sometimes pads a date histogram with empty buckets at its ends, and not the same way twice. */
function unpadded(buckets) {
  const filled = (bucket) => bucket.doc_count !== 0;
  return buckets?.slice(buckets.findIndex(filled), buckets.findLastIndex(filled) + 1);
}

function compareAggregations(body, ours, peer, doubts) {
  for (const [name, request] of Object.entries(body.aggs ?? {})) {
    const [a, b] = [ours?.[name], peer[name]];
    if (request.cardinality) {
      const tolerance = b.value < 100 ? 0 : CARDINALITY_TOLERANCE;
      expect(near(a?.value, b.value, tolerance), "cardinality", a?.value, b.value);
    } else if (request.percentiles) {
      for (const [percent, expected] of Object.entries(b.values)) {
        const value = a?.values?.[percent];
        if (near(value, expected, NUMBER_TOLERANCE)) continue;
        expect(typeof value === "number", `percentile ${percent}`, value, expected);
        doubts.push(percentileDoubt(body, request.percentiles.field, Number(percent), value));
      }
    } else if (request.date_histogram) {
      compareValues("histogram", unpadded(a?.buckets), unpadded(b.buckets));
    } else {
      compareValues("aggregation", a, b);
    }
  }
}

function compareRank(body, what, ours, peer) {
  if (body.sort) compareValues(`${what} sort`, ours.sort, peer.sort);
  else expect(near(ours._score, peer._score, SCORE_TOLERANCE), `${what} score`, ours._score, peer._score);
}

/** Where to cut snippets is a matter of taste. They must be real text, mark query words and be about as much. */
function compareHighlight(body, ours, peer) {
  for (const [field, { number_of_fragments: fragments }] of Object.entries(body.highlight?.fields ?? {})) {
    const [a, b] = [ours.highlight?.[field], peer.highlight?.[field]];
    const what = `highlight of ${ours._id}`;
    if (fragments === 0 || !a || !b) {
      expectEqual(what, a, b);
      continue;
    }
    const words = body.query.match[field].split(" ");
    const sound = (snippet) => {
      const marked = [...snippet.matchAll(/<em>(.*?)<\/em>/g)].map((match) => match[1].toLowerCase());
      return (
        marked.length > 0 &&
        marked.every((word) => words.includes(word)) &&
        peer._source[field].includes(snippet.replace(/<\/?em>/g, ""))
      );
    };
    expect(a.length <= fragments && a.length >= b.length / 2 && a.every(sound), what, a, b);
  }
}

function compareHit(body, ours, peer) {
  compareRank(body, `hit ${ours._id}`, ours, peer);
  expectEqual(`source of ${ours._id}`, ours._source, peer._source);
  compareHighlight(body, ours, peer);
}

/** Hits that only we returned must match the query on the peer too, with the rank and source we gave them. */
const tieDoubt = (body, hits) => async (ask) => {
  const query = {
    bool: { must: body.query ?? { match_all: {} }, filter: { ids: { values: hits.map((hit) => hit._id) } } },
  };
  const answer = await ask({ query, sort: body.sort, size: hits.length, track_total_hits: false });
  const known = new Map(answer.hits.hits.map((hit) => [hit._id, hit]));
  for (const hit of hits) {
    expect(known.has(hit._id), "a hit that does not match the query", hit._id, "no such hit");
    compareHit({ sort: body.sort }, hit, known.get(hit._id));
  }
};

function compareHits(body, ours, peer, doubts) {
  expectEqual("number of hits", ours.length, peer.length);
  expectEqual("number of distinct hits", new Set(ours.map((hit) => hit._id)).size, ours.length);
  const known = new Map(peer.map((hit) => [hit._id, hit]));
  const strangers = [];
  ours.forEach((hit, position) => {
    compareRank(body, `position ${position}`, hit, peer[position]);
    if (known.has(hit._id)) compareHit(body, hit, known.get(hit._id));
    else strangers.push(hit);
  });
  if (strangers.length) doubts.push(tieDoubt(body, strangers));
}

function compareTotals(body, ours, peer) {
  if (body.track_total_hits === false) return;
  expectEqual("total", ours?.value, peer.value);
  if (peer.value !== DEFAULT_TOTAL_CAP) expectEqual("total relation", ours.relation, peer.relation);
}

/** A scroll in index order may come in any order, but in the end it holds exactly the same documents. */
function compareScrolls(ours, peer) {
  const [a, b] = [ours, peer].map((pages) => pages.flatMap((page) => page.hits.hits));
  expectEqual("first page of the scroll", ours[0].hits.hits.length, peer[0].hits.hits.length);
  expectEqual("scrolled hits", a.length, b.length);
  const sources = new Map(a.map((hit) => [hit._id, hit._source]));
  for (const hit of b) expectEqual(`source of ${hit._id}`, sources.get(hit._id), hit._source);
}

/** Compares two lists of raw responses to the same request. Throws Wrong, or returns the doubts. */
export function compare(kind, body, oursPages, peerPages) {
  const [ours, peer] = [oursPages, peerPages].map((pages) => pages.map((page) => JSON.parse(page)));
  const doubts = [];
  for (const page of [...ours, ...peer]) {
    expect(
      Array.isArray(page.hits?.hits) && !page.timed_out && !page._shards?.failed,
      "response",
      page,
      "a complete one",
    );
  }
  compareTotals(body, ours[0].hits.total, peer[0].hits.total);
  if (kind === "scroll") {
    compareScrolls(ours, peer);
    return doubts;
  }
  expectEqual("number of pages", ours.length, peer.length);
  ours.forEach((page, i) => {
    compareHits(body, page.hits.hits, peer[i].hits.hits, doubts);
    compareAggregations(body, page.aggregations, peer[i].aggregations, doubts);
  });
  return doubts;
}
