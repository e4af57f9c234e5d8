import { setTimeout as sleep } from "node:timers/promises";
import { bulkBody } from "../lib/bulk-body.mjs";
import { parse, type Client } from "./client.js";
import { createIndex, range, type Trial, type TrialRecord } from "./trial.js";
import { audit, flood, FLOODED, prepareFlood } from "./write-trials.js";

export const SEARCHED = "stress-buckets";
const SEARCH = `/${SEARCHED}/_search`;
const [OUTER, INNER, TAGS] = [1000, 500, 10];
const BULK_DOCUMENTS = 20_000;

let loading: Promise<void> | undefined;

/** One document for each pair of `a` and `b`, each with ten tags. */
async function load(client: Client): Promise<void> {
  const keyword = { type: "keyword" };
  await createIndex(client, SEARCHED, { properties: { a: keyword, b: keyword, tags: keyword, n: { type: "long" } } });
  const tags = Array.from({ length: TAGS }, (_, i) => `t${i}`);
  const line = (n: number): string =>
    `{"index":{}}\n${JSON.stringify({ a: `a${n % OUTER}`, b: `b${Math.floor(n / OUTER)}`, tags, n })}\n`;
  for (let first = 0; first < OUTER * INNER; first += BULK_DOCUMENTS) {
    const body = Array.from({ length: BULK_DOCUMENTS }, (_, i) => line(first + i)).join("");
    const { errors } = await client.ok("POST", `/${SEARCHED}/_bulk?filter_path=errors`, body);
    if (errors) throw new Error("the documents to search were not all indexed");
  }
  await client.ok("POST", `/${SEARCHED}/_refresh`);
}

const prepare = (client: Client): Promise<void> => (loading ??= load(client));
const terms = (field: string, size: number, aggs?: object) => ({ [field]: { terms: { field, size }, aggs } });
const nestedBool = (depth: number): string =>
  `{"query":${'{"bool":{"must":'.repeat(depth)}{"match_all":{}}${"}}".repeat(depth)}}`;

function request(name: string, body: object | string, allowed: number[], path = SEARCH): Trial {
  return {
    name,
    prepare,
    async run(record) {
      const answer = await record.client.send("POST", path, body);
      record.count(answer, allowed);
      if (Number(answer.status) >= 400) record.notes.push(parse(answer).error.root_cause[0].reason.slice(0, 200));
    },
  };
}

const halfMillion: Trial = {
  name: "query: nested terms, 500,000 buckets",
  prepare,
  async run(record) {
    const answer = await record.client.send("POST", SEARCH, { size: 0, aggs: terms("a", OUTER, terms("b", INNER)) });
    record.count(answer, [200]);
    if (answer.status !== 200) return;
    const outer: { b: { buckets: unknown[] } }[] = parse(answer).aggregations.a.buckets;
    const buckets = outer.reduce((sum, { b }) => sum + b.buckets.length, 0);
    record.notes.push(`${buckets} buckets`);
    record.check(buckets === OUTER * INNER, "buckets are missing");
  },
};

/** Repeats `step`, which must succeed each time, for as long as `during` takes. */
async function alongside<Result>(
  record: TrialRecord,
  what: string,
  during: Promise<Result>,
  step: () => Promise<void>,
) {
  let isOver = false;
  let slowest = 0;
  const finished = during.finally(() => (isOver = true));
  while (!isOver) {
    const startedAt = performance.now();
    await step();
    slowest = Math.max(slowest, performance.now() - startedAt);
    await sleep(100);
  }
  record.notes.push(`the slowest ${what} took ${Math.round(slowest)} ms`);
  return finished;
}

const prepareBoth = async (client: Client): Promise<void> => prepare(client).then(() => prepareFlood(client));

const searchesInWriteFlood: Trial = {
  name: "shares: searches during 200 connections of 5 MB bulks",
  prepare: prepareBoth,
  async run(record) {
    const search = async (): Promise<void> =>
      record.count(await record.client.send("POST", SEARCH, { query: { term: { a: "a7" } } }), [200], "search ");
    await audit(record, await alongside(record, "search", flood(record, 200, 5_000_000), search));
  },
};

const writesInSearchFlood: Trial = {
  name: "shares: bulks during 500 connections of aggregations",
  prepare: prepareBoth,
  async run(record) {
    const { client } = record;
    const end = performance.now() + 1000 * record.seconds;
    const connection = async (i: number): Promise<void> => {
      const query = { query: { range: { n: { gte: i } } }, size: 0, aggs: terms("a", 100, terms("b", 100)) };
      while (performance.now() < end) {
        const answer = await client.send("POST", SEARCH, query);
        record.count(answer, [200, 429], "search ");
        if (answer.status !== 200) await sleep(1000);
      }
    };
    const { body, documents } = bulkBody(500_000);
    let total = 0;
    await alongside(record, "bulk", Promise.all(range(500, connection)), async () => {
      const answer = await client.send("POST", `/${FLOODED}/_bulk`, body);
      record.count(answer, [200], "bulk ");
      if (answer.status === 200) total += documents;
    });
    await audit(record, total);
  },
};

const slowClients: Trial = {
  name: "slow clients: 100 stall in a 5 MB bulk and 100 read no reply",
  prepare: prepareBoth,
  async run(record) {
    const { client } = record;
    const { body, documents } = bulkBody(500_000);
    const stalled = range(200, (i) => {
      if (i % 2 === 0) return client.open("POST", SEARCH, {}).end('{"size":10000,"explain":true}');
      const sending = client.open("POST", `/${FLOODED}/_bulk`, { "content-length": 5_000_000 });
      sending.write(body.subarray(0, 1000));
      return sending;
    });
    for (const each of stalled)
      each.on("error", () => undefined).on("response", (reply) => reply.on("error", () => undefined));
    await sleep(1000 * record.seconds);
    await client.ok("POST", `/${FLOODED}/_bulk`, body);
    await client.ok("POST", SEARCH, {});
    for (const each of stalled) each.destroy();
    await audit(record, documents);
  },
};

const nestedDocument = `${'{"o":'.repeat(21)}1${"}".repeat(21)}`;
const wideDocument = Object.fromEntries(range(1001, (i) => [`f${i}`, i]));
const clauses = (count: number) => ({
  query: { bool: { should: range(count, (n) => ({ range: { n: { gte: n } } })) } },
});

export const QUERY_TRIALS: readonly Trial[] = [
  halfMillion,
  request(
    "query: nested terms, 5 million buckets",
    { size: 0, aggs: terms("a", OUTER, terms("b", INNER, terms("tags", TAGS))) },
    [429],
  ),
  request(
    "query: histogram of 50 million empty buckets",
    { size: 0, aggs: { h: { histogram: { field: "n", interval: 0.01 } } } },
    [429],
  ),
  request("query: bool nested 300 deep", nestedBool(300), [200, 400]),
  request("query: bool nested 5,000 deep", nestedBool(5000), [400]),
  request(
    "query: 15,000 parentheses",
    { query: { query_string: { query: `${"(".repeat(15_000)}a${")".repeat(15_000)}` } } },
    [400],
  ),
  request("limit: a document of 21 levels", nestedDocument, [400], `/${SEARCHED}/_doc`),
  request("limit: a document of 1,001 fields", wideDocument, [400], `/${SEARCHED}/_doc`),
  request("limit: 1,025 clauses", clauses(1025), [200]),
  request("limit: 100,000 clauses", clauses(100_000), [400]),
  request("limit: 65,537 terms", { query: { terms: { a: range(65_537, String) } } }, [400]),
  request("limit: from + size of 10,001", { from: 10_000, size: 1 }, [400]),
  request(
    "limit: _mget of a million ids",
    { ids: range(1_000_000, (i) => String(i % 10)) },
    [429],
    `/${SEARCHED}/_mget`,
  ),
  request(
    "limit: _msearch of 1,000 times 10,000 hits",
    '{}\n{"size":10000}\n'.repeat(1000),
    [429],
    `/${SEARCHED}/_msearch`,
  ),
  searchesInWriteFlood,
  writesInSearchFlood,
  slowClients,
];
