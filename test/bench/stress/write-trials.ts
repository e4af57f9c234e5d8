import type { OutgoingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { bulkBody } from "../lib/bulk-body.mjs";
import { LOG_MAPPINGS } from "../lib/logs.mjs";
import { parse, type Answer, type Client } from "./client.js";
import { createIndex, type Trial, type TrialRecord } from "./trial.js";

export const FLOODED = "stress-logs";
const MB = 1_000_000;
const JS_HELPER = { "x-elastic-client-meta": "es=8.19.0,js=20.0.0,t=8.9.0,h=bp" };

export const prepareFlood = (client: Client): Promise<void> => createIndex(client, FLOODED, LOG_MAPPINGS);

/** How many documents the answer acknowledges. It must be all or none. */
function acknowledged(record: TrialRecord, answer: Answer, documents: number, allowed = [200, 429]): number {
  if (answer.status === 200 && !answer.body.subarray(0, 40).includes('"errors":false')) {
    const isWhole = answer.body.toString().split('"status":429').length - 1 === documents;
    record.check(isWhole, "a bulk was neither applied whole nor refused whole");
    record.count({ ...answer, status: 429 }, allowed, "every item ");
    return 0;
  }
  record.count(answer, allowed);
  if (answer.status === 429) {
    const isProper = parse(answer).error.type === "es_rejected_execution_exception" && Number(answer.retryAfter) >= 1;
    record.check(isProper, "a 429 lacked its type or Retry-After");
  }
  return answer.status === 200 ? documents : 0;
}

/** Every copy must hold what was acknowledged, and nothing of what was refused. `unknown` had no answer. */
export async function audit(record: TrialRecord, documents: number, unknown = 0): Promise<void> {
  const { client } = record;
  await client.ok("POST", `/${FLOODED}/_refresh`);
  const copies = await client.ok("GET", `/_cat/shards/${FLOODED}?format=json&h=prirep,state,docs`);
  const counts = new Map<string, number>();
  for (const { prirep, state, docs } of copies) {
    record.check(state === "STARTED", `a copy is ${state}`);
    counts.set(prirep, (counts.get(prirep) ?? 0) + Number(docs));
  }
  const found = [...counts.values()];
  record.notes.push(`${documents} documents acknowledged, ${found.join(" and on replicas ")} found`);
  record.check(documents > 0, "nothing was indexed");
  record.check(Math.min(...found) >= documents, "acknowledged documents are missing");
  record.check(Math.max(...found) <= documents + unknown, "refused documents were indexed");
}

/** Each connection sends again as soon as it may. Returns how many documents were acknowledged. */
export async function flood(
  record: TrialRecord,
  connections: number,
  bytes: number,
  headers: OutgoingHttpHeaders = {},
) {
  const { body, documents } = bulkBody(bytes);
  const sent = headers["content-encoding"] ? gzipSync(body) : body;
  const end = performance.now() + 1000 * record.seconds;
  let total = 0;
  const connection = async (): Promise<void> => {
    do {
      const answer = await record.client.send("POST", `/${FLOODED}/_bulk`, sent, headers);
      total += acknowledged(record, answer, documents);
      // Less than it was asked to wait, as shippers do.
      if (answer.status !== 200 || answer.retryAfter) await sleep(1000);
    } while (performance.now() < end);
  };
  await Promise.all(Array.from({ length: connections }, connection));
  return total;
}

function floodTrial(connections: number, megabytes: number, how = "", headers?: OutgoingHttpHeaders): Trial {
  return {
    name: `flood: ${connections} connections of ${megabytes} MB bulks${how}`,
    prepare: prepareFlood,
    run: async (record) => audit(record, await flood(record, connections, megabytes * MB, headers)),
  };
}

const largestBody: Trial = {
  name: "bodies: over 100 MB, just under it, and the largest that the memory allows",
  prepare: prepareFlood,
  async run(record) {
    const { body, documents } = bulkBody(MB);
    const send = (copies: number) =>
      record.client.send("POST", `/${FLOODED}/_bulk`, Buffer.alloc(copies * body.length, body));
    record.count(await send(106), [413]);
    let copies = 100;
    let answer = await send(copies);
    if (answer.status === 413) {
      const { reason } = parse(answer).error;
      record.count(answer, [413]);
      record.notes.push(reason);
      copies = Math.floor(Number(/\[(\d+)\] bytes/.exec(reason)![1]) / body.length);
      answer = await send(copies);
    }
    await audit(record, acknowledged(record, answer, copies * documents, [200]));
  },
};

const tinyDocuments: Trial = {
  name: "bodies: 8 bulks of 200,000 empty documents, and one of 2 million",
  prepare: prepareFlood,
  async run(record) {
    const send = (count: number) => record.client.send("POST", `/${FLOODED}/_bulk`, '{"index":{}}\n{}\n'.repeat(count));
    const answers = await Promise.all(Array.from({ length: 8 }, () => send(200_000)));
    record.count(await send(2_000_000), [413]);
    await audit(
      record,
      answers.reduce((sum, answer) => sum + acknowledged(record, answer, 200_000), 0),
    );
  },
};

export const CRASH_TRIAL: Trial = {
  name: "kill -9 during ingest",
  crashes: true,
  prepare: prepareFlood,
  async run(record) {
    const { client, target } = record;
    const { body, documents } = bulkBody(MB / 10);
    let total = 0;
    const connection = async (): Promise<void> => {
      for (;;) {
        const answer = await client.send("POST", `/${FLOODED}/_bulk`, body);
        if (typeof answer.status === "string") return;
        total += acknowledged(record, answer, documents);
      }
    };
    const connections = Array.from({ length: 8 }, connection);
    await Promise.all([...connections, sleep(2000).then(() => target.crash!())]);
    await client.ok("GET", `/_cluster/health/${FLOODED}?wait_for_status=green`);
    await audit(record, total, connections.length * documents);
  },
};

export const WRITE_TRIALS: readonly Trial[] = [
  floodTrial(64, 1),
  floodTrial(200, 5),
  floodTrial(200, 5, ", gzipped and chunked", { "content-encoding": "gzip", "transfer-encoding": "chunked" }),
  floodTrial(200, 5, ", after 100-continue", { expect: "100-continue" }),
  floodTrial(200, 5, ", as Elastic's JS helper", JS_HELPER),
  largestBody,
  tinyDocuments,
];
