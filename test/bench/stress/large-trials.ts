/** Small requests that make a node hold much: admission cannot tell their cost from their size. */
import { once } from "node:events";
import type { ClientRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parse, type Client } from "./client.js";
import { createIndex, range, type Trial } from "./trial.js";

export const LARGE = "stress-large";
const DOCUMENT = `/${LARGE}/_doc/1`;
const DOCUMENT_BYTES = 5_000_000;
const MAPPING_BYTES = 1_000_000;
const COUNT = 150;
const INDICES = 400;

async function prepare(client: Client): Promise<void> {
  await createIndex(client, LARGE, { dynamic: false, _meta: { note: "m".repeat(MAPPING_BYTES) } });
  await client.ok("PUT", `${DOCUMENT}?refresh=true`, { blob: "x".repeat(DOCUMENT_BYTES) });
}

function together(name: string, method: string, path: string, body?: (i: number) => object): Trial {
  return {
    name: `large: ${name}`,
    prepare,
    async run(record) {
      const send = async (i: number) => record.count(await record.client.send(method, path, body?.(i)), [200, 429]);
      await Promise.all(range(COUNT, send));
      record.check(record.answers.has("200"), "nothing was answered");
    },
  };
}

function unread(name: string, connections: number, path: string): Trial {
  return {
    name: `large: ${connections} clients read nothing of ${name}`,
    prepare,
    async run({ client, seconds }) {
      const ignore = (): void => undefined;
      const stalled = range(connections, () => client.open("GET", path, {}).end());
      for (const each of stalled) each.on("error", ignore).on("response", (reply) => reply.on("error", ignore));
      await sleep(1000 * seconds);
      for (const each of stalled) each.destroy();
      await client.ok("GET", path);
    },
  };
}

function updates(name: string, action: object): Trial {
  return {
    name: `large: a bulk of ${COUNT} updates of a 5 MB document${name}`,
    prepare,
    async run(record) {
      const line = (n: number): string =>
        `${JSON.stringify({ update: { _id: "1", ...action } })}\n{"doc":{"n":${n}}}\n`;
      const answer = await record.client.send("POST", `/${LARGE}/_bulk`, range(COUNT, line).join(""));
      record.count(answer, [200]);
      const items: { update: { status: number } }[] = parse(answer).items;
      const applied = items.filter(({ update }) => update.status === 200).length;
      const { _version: version } = await record.client.ok("GET", `${DOCUMENT}?_source=false`);
      record.notes.push(`${applied} applied`);
      record.check(applied > 0 && version === 1 + applied, "the version does not match the updates that were applied");
    },
  };
}

const longHeaders: Trial = {
  name: "large: 2,500 clients stall in 250 KB of headers",
  async run({ client, seconds }) {
    const start = Buffer.from(`GET / HTTP/1.1\r\nx-long: ${"x".repeat(250_000)}`);
    const stalled: ClientRequest[] = [];
    for (let i = 0; i < 2500; i++) {
      const request = client.open("GET", "/", {}).on("error", () => undefined);
      const [socket] = await once(request, "socket");
      await new Promise((written) => socket.write(start, written));
      stalled.push(request);
    }
    await sleep(1000 * seconds);
    for (const each of stalled) each.destroy();
  },
};

const manyIndices: Trial = {
  name: `large: one bulk creates ${INDICES} indices, and a search reads them all`,
  async run(record) {
    const { client } = record;
    const names = range(INDICES, (i) => `${LARGE}-${i}`);
    const body = names.map((name) => `{"index":{"_index":"${name}"}}\n{"text":"a b","n":1}\n`).join("");
    const { errors } = await client.ok("POST", "/_bulk?refresh=true&timeout=2m", body);
    const { hits } = await client.ok("POST", `/${LARGE}-*/_search`, { query: { match: { text: "a" } } });
    record.check(!errors && hits.total.value === INDICES, "documents are missing");
    await client.ok("DELETE", `/${names.join(",")}?timeout=2m`);
  },
};

export const LARGE_TRIALS: readonly Trial[] = [
  together(`${COUNT} gets of a 5 MB document`, "GET", DOCUMENT),
  together(`${COUNT} searches that find it`, "GET", `/${LARGE}/_search`),
  together(`${COUNT} updates that return it`, "POST", `/${LARGE}/_update/1?_source=true`, (n) => ({ doc: { n } })),
  unread("a 5 MB document", COUNT, DOCUMENT),
  unread("a 1 MB mapping", 800, `/${LARGE}/_mapping`),
  updates("", {}),
  updates(", each of which returns it", { _source: true }),
  longHeaders,
  manyIndices,
];
