/** Ordinary requests, and every way for one to go wrong. For the soak, and for the test that nothing leaks. */
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Random } from "./random.js";
import type { Reply, TestNode } from "./start-node.js";

export interface Ledger {
  readonly used_in_bytes: number;
  readonly accounts: Readonly<Record<string, { readonly used_in_bytes: number }>>;
}

/** Throws if the node's answer is not one that this request may get. */
export type Step = (node: TestNode, index: string, random: Random) => Promise<unknown>;

const IDS = 20_000;
const KEEP_ALIVE = "1s";
const HEAVY = {
  size: 0,
  aggs: { ids: { terms: { field: "n", size: IDS }, aggs: { tags: { terms: { field: "tag" } } } } },
};
const TOO_MANY_BUCKETS = { size: 0, aggs: { h: { histogram: { field: "n", interval: 0.00001, min_doc_count: 0 } } } };

export async function readLedger(node: TestNode): Promise<Ledger> {
  const { body } = await node.request("GET", "/_nodes/stats/breaker");
  return Object.values<Reply["body"]>(body.nodes)[0].breakers.parent.ledger;
}

/** The accounts that hold something, apart from the caches. */
export function heldAccounts({ accounts }: Ledger): Record<string, number> {
  const held = Object.entries(accounts).filter(([name, { used_in_bytes }]) => name !== "caches" && used_in_bytes !== 0);
  return Object.fromEntries(held.map(([name, { used_in_bytes }]) => [name, used_in_bytes]));
}

async function expecting(statuses: readonly number[], request: Promise<Reply>): Promise<Reply> {
  const reply = await request;
  if (!statuses.includes(reply.status)) throw new Error(`status ${reply.status}: ${reply.text.slice(0, 300)}`);
  return reply;
}

const ok = (request: Promise<Reply>): Promise<Reply> => expecting([200, 201], request);
const words = (random: Random, count: number): string =>
  Array.from({ length: count }, () => `${random.pick(["w", "é"])}${random.int(0, 2000)}`).join(" ");
const document = (random: Random): object => ({
  n: random.int(0, IDS),
  tag: `t${random.int(0, 50)}`,
  text: words(random, 12),
});
const bulkOf = (count: number, item: () => object[]): object[] => Array.from({ length: count }, item).flat();

export async function createIndex(node: TestNode, index: string, random: Random, count: number): Promise<void> {
  const properties = { n: { type: "integer" }, tag: { type: "keyword" }, text: { type: "text" } };
  const settings = { number_of_shards: 2, number_of_replicas: 0, gc_deletes: "1s" };
  await ok(node.request("PUT", `/${index}`, { settings, mappings: { properties } }));
  const items = bulkOf(count, () => [{ index: {} }, document(random)]);
  await ok(node.request("POST", `/${index}/_bulk?refresh=true`, items));
}

/** Sends `body`, or only its first half, and hangs up without reading. */
async function abandon(node: TestNode, path: string, body: string, share: 0.5 | 1): Promise<void> {
  const { hostname, port } = new URL(node.url);
  const socket = connect(Number(port), hostname).on("error", () => undefined);
  await once(socket, "connect");
  const bytes = Buffer.from(body);
  const head = `POST ${path} HTTP/1.1\r\nHost: ${hostname}\r\nContent-Type: application/json\r\n`;
  socket.write(`${head}Content-Length: ${bytes.length}\r\n\r\n`);
  await new Promise((written) => socket.write(bytes.subarray(0, share * bytes.length), written));
  await sleep(5);
  socket.destroy();
}

const ndjson = (lines: readonly object[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const someId = (random: Random): { _id: string } => ({ _id: String(random.int(0, IDS)) });
const indexItems = (random: Random, count: number): object[] =>
  bulkOf(count, () => [{ index: someId(random) }, document(random)]);

export const ORDINARY: Readonly<Record<string, Step>> = {
  writes: (node, index, random) => ok(node.request("POST", `/${index}/_bulk`, indexItems(random, 200))),
  updates: (node, index, random) => {
    const items = bulkOf(40, () => [{ update: someId(random) }, { doc: document(random), doc_as_upsert: true }]);
    return ok(node.request("POST", `/${index}/_bulk`, items));
  },
  deletes: (node, index, random) => {
    const items = bulkOf(20, () => [{ delete: someId(random) }]);
    return ok(node.request("POST", `/${index}/_bulk`, items));
  },
  get: (node, index, random) => expecting([200, 404], node.request("GET", `/${index}/_doc/${someId(random)._id}`)),
  search: (node, index, random) => {
    const body = { query: { match: { text: words(random, 3) } }, highlight: { fields: { text: {} } } };
    return ok(node.request("POST", `/${index}/_search`, body));
  },
  aggregation: (node, index) => {
    const aggs = { tags: { terms: { field: "tag" }, aggs: { n: { percentiles: { field: "n" } } } } };
    return ok(node.request("POST", `/${index}/_search`, { size: 0, aggs }));
  },
};

export const MISHAPS: Readonly<Record<string, Step>> = {
  "a search that does not parse": (node, index) =>
    expecting([400], node.request("POST", `/${index}/_search`, { query: { no_such_query: {} } })),
  "a search that fails on its shards": (node, index) =>
    expecting([400], node.request("POST", `/${index}/_search?scroll=1s`, { query: { term: { n: "text" } } })),
  "an aggregation that does not fit": (node, index) =>
    expecting([429], node.request("POST", `/${index}/_search`, TOO_MANY_BUCKETS)),
  "a search that times out": (node, index) => ok(node.request("POST", `/${index}/_search?timeout=1ms`, HEAVY)),
  "a search that is cancelled": async (node, index, random) => {
    const id = `cancel-${random.int(0, 1e9)}`;
    const search = expecting([200, 400], node.request("POST", `/${index}/_search`, HEAVY, { "x-opaque-id": id }));
    const cancel = async (): Promise<void> => {
      const { body } = await ok(node.request("GET", "/_tasks?actions=indices:data/read/search&group_by=none"));
      for (const task of body.tasks.filter(({ headers }: Reply["body"]) => headers["X-Opaque-Id"] === id)) {
        await expecting([200, 404], node.request("POST", `/_tasks/${task.node}:${task.id}/_cancel`));
      }
    };
    await Promise.all([search, cancel()]);
  },
  "a search whose client hangs up": (node, index) => abandon(node, `/${index}/_search`, JSON.stringify(HEAVY), 1),
  "a bulk whose client hangs up": (node, index, random) =>
    abandon(node, `/${index}/_bulk`, ndjson(indexItems(random, 500)), 1),
  "an upload that stops halfway": (node, index, random) =>
    abandon(node, `/${index}/_bulk`, ndjson(indexItems(random, 2000)), 0.5),
  "a body that does not inflate": (node, index, random) => {
    const body = gzipSync(ndjson(indexItems(random, 1000))).subarray(0, 20_000);
    return expecting([400], node.request("POST", `/${index}/_bulk`, body, { "content-encoding": "gzip" }));
  },
  "a bulk that does not parse": (node, index, random) =>
    expecting([400], node.request("POST", `/${index}/_bulk`, `${ndjson(indexItems(random, 600))}{"index"\n`)),
  "a large document that its mapping refuses": (node, index) =>
    expecting([400], node.request("POST", `/${index}/_doc`, { tag: Array(150_000).fill("a"), n: "text" })),
  "an analysis of too many tokens": (node, _, random) =>
    expecting([400], node.request("POST", "/_analyze", { text: words(random, 12_000) })),
  "a scroll that is left open": (node, index) => ok(node.request("POST", `/${index}/_search?scroll=${KEEP_ALIVE}`, {})),
  "a point in time that is left open": (node, index) =>
    ok(node.request("POST", `/${index}/_pit?keep_alive=${KEEP_ALIVE}`)),
  "an index that is deleted under a scroll, with writes and deletes in memory": async (node, index, random) => {
    const doomed = `${index}-doomed-${random.int(0, 1e9)}`;
    await createIndex(node, doomed, random, 50);
    await ok(node.request("PUT", `/${doomed}/_settings`, { refresh_interval: -1, gc_deletes: "1h" }));
    await ok(node.request("POST", `/${doomed}/_search?scroll=1h`, {}));
    for (const step of [ORDINARY.writes, ORDINARY.deletes]) await step(node, doomed, random);
    await ok(node.request("DELETE", `/${doomed}`));
  },
};
