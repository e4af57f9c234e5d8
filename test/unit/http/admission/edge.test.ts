import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { text as textOf } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Client } from "es8";
import { MemoryLedger } from "../../../../node/base/memory-ledger.js";
import { MIB } from "../../../../node/base/units.js";
import { Admission } from "../../../../node/coordinator/admission/admission.js";
import type { NodeServices } from "../../../../node/coordinator/node-services.js";
import { dispatcher } from "../../../../node/http/dispatch.js";
import { listen, type HttpServer } from "../../../../node/http/http-server.js";
import type { Route } from "../../../../node/http/route.js";
import { bulkRoutes } from "../../../../node/http/routes/documents/bulk.js";
import { eventually } from "../../../support/eventually.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";
import { send } from "../../../support/start-node.js";

const MAX_CONNECTIONS = 20;
const BODY = "x".repeat(MIB);

let clock: SimulatedClock;
let memory: MemoryLedger;
let admission: Admission;
let server: HttpServer;
let url: string;
let served: number[];

function route(path: string, share: Route["share"], replyBytes = 0): Route {
  const handle: Route["handle"] = ({ body }) => {
    served.push(body.length);
    return { text: "x".repeat(replyBytes) };
  };
  return { methods: ["POST"], privilege: "authenticated", paths: [path], share, handle };
}

beforeEach(async () => {
  [clock, memory, served] = [new SimulatedClock(), MemoryLedger.ofCapacity(96 * MIB), []];
  const cluster = { state: { version: 1, nodes: new Map() } };
  admission = new Admission({ memory, clock, cluster, processors: 1 });
  const settings = { "http.max_content_length": "100mb", "http.read_timeout": "2s", "http.write_timeout": "1m" };
  const realSoon = { elapsed: () => clock.elapsed(), after: clock.after.bind(clock), soon: setImmediate };
  const node = { memory, clock: realSoon, admission, cluster, settings, security: { isOn: false } } as NodeServices;
  const own = [route("/write", "write"), route("/search", "search"), route("/health", undefined)];
  server = await listen("127.0.0.1", 0, {
    maxConnections: MAX_CONNECTIONS,
    longHeaderConnections: 4,
    headersMillis: 60_000,
  });
  server.serve(dispatcher([...own, route("/large", "search", 32 * MIB), ...bulkRoutes], node));
  url = `http://127.0.0.1:${server.port}`;
});

afterEach(() => server.close(0));

const post = (path: string, body: string | Buffer = "{}", headers = {}) => send(url, "POST", path, body, headers);
const until = (check: () => void) => eventually(check, 5);
const writes = (state: object) => until(() => expect(admission.stats().write).toMatchObject(state));

/** Takes the whole write window, and the place outside it. */
function fillWrites(): () => void {
  const tickets = [8, 8, 20].map((mib) => admission.gates.write.tryEnter(mib * MIB)!);
  return () => tickets.forEach((ticket) => ticket.release());
}

function startRequest(path: string, length: number, extra = "") {
  const socket = connect(server.port, "127.0.0.1");
  socket.write(`POST ${path} HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: ${length}\r\n${extra}\r\n`);
  const client = { socket, heard: "" };
  socket.on("data", (chunk) => (client.heard += chunk.toString("latin1", 0, 1000)));
  return client;
}

test("a write waits uninvited, while searches and health checks go on, and its deadline does not run", async () => {
  const release = fillWrites();
  const client = startRequest("/write", 2, "expect: 100-continue\r\n");
  await writes({ waiting: 1 });
  expect([(await post("/search")).status, (await post("/health")).status]).toEqual([200, 200]);
  await clock.advance(5000);
  expect(client.heard).toBe("");
  release();
  await until(() => expect(client.heard).toContain("100 Continue"));
  client.socket.write("{}");
  await until(() => expect(client.heard).toContain("200 OK"));
  expect(memory.usedBytes()).toBe(0);
});

test("a refused sender can send its whole body, and reads a 429", async () => {
  fillWrites();
  const client = startRequest("/write", 15 * MIB, "connection: close\r\n");
  client.socket.end(Buffer.alloc(15 * MIB));
  await writes({ waiting: 1 });
  await clock.advance(8000);
  expect(await once(client.socket, "close")).toEqual([false]);
  expect(client.heard).toMatch(/^HTTP\/1.1 429 .*Retry-After: 4\r.*es_rejected_execution_exception/s);
  expect(served).toEqual([]);
});

test("nothing is done for a client that has gone", async () => {
  const release = fillWrites();
  const { socket } = startRequest("/write", 2);
  socket.write("{}");
  await writes({ waiting: 1 });
  socket.destroy();
  await writes({ waiting: 0 });
  release();
  expect([served, memory.usedBytes()]).toEqual([[], 0]);
});

test.each([
  ["chunked", BODY.repeat(12), { "transfer-encoding": "chunked" }],
  ["gzipped", gzipSync(BODY.repeat(12)), { "content-encoding": "gzip" }],
])("a %s body is charged as it grows, and waits for room on the way", async (_, body, headers) => {
  const outsider = admission.gates.write.tryEnter(20 * MIB)!;
  const reply = post("/write", body, headers);
  await writes({ running: 2, waiting: 1 });
  await clock.advance(5000);
  outsider.release();
  expect([(await reply).status, served, memory.usedBytes()]).toEqual([200, [12 * MIB], 0]);
});

test("a body that the memory could never hold is refused with that limit's name", async () => {
  const { status, text } = await post("/write", gzipSync(BODY.repeat(17)), { "content-encoding": "gzip" });
  expect([status, text]).toEqual([413, expect.stringMatching(/\[16777216\] bytes.*\[memory.limit\]/)]);
});

test("a stalled sender loses the room that it does not use, and then gets a 408", async () => {
  const client = startRequest("/write", 2 * MIB);
  await writes({ running: 1 });
  await clock.advance(500);
  expect(admission.stats().write.bytes).toBe(admission.costOf("write", 0));
  await clock.advance(2000);
  await once(client.socket, "close");
  expect(client.heard).toMatch(/^HTTP\/1.1 408 .*http.read_timeout/s);
  expect(memory.usedBytes()).toBe(0);
});

test("a reply is charged until it is read, and its reader is dropped only if memory is short", async () => {
  const [slow, slower] = [startRequest("/large", 0), startRequest("/large", 0)];
  for (const { socket } of [slow, slower]) socket.pause().on("error", () => undefined);
  await until(() => expect(memory.usedBytes("replies")).toBe(64 * MIB));
  await clock.advance(10_000);
  slow.socket.resume();
  await until(() => expect(memory.usedBytes("replies")).toBe(32 * MIB));
  memory.charge("aggregations", 50 * MIB);
  await clock.advance(1000);
  await until(() => expect(memory.usedBytes("replies")).toBe(0));
  slower.socket.destroy();
});

test("long headers are taken only while few connections are open", async () => {
  const headers = { "x-long": "x".repeat(20_000) };
  const answer = (): Promise<unknown> =>
    new Promise((resolve) => get(`${url}/none`, { headers, agent: false }, (reply) => resolve(textOf(reply))));
  expect(await answer()).toContain("no handler");
  const held = Array.from({ length: 5 }, () => startRequest("/write", 2));
  await writes({ running: 5 });
  expect(await answer()).toContain("while over [4] were open");
  for (const { socket } of held) socket.destroy();
});

test("pipelined requests run one at a time, and only so many may wait", async () => {
  const request = (body: string): string =>
    `POST /write HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const open = () => connect(server.port, "127.0.0.1").on("error", () => undefined);
  const release = fillWrites();
  const greedy = open().resume();
  greedy.write(request("{}").repeat(MAX_CONNECTIONS + 2));
  await until(() => expect(greedy.destroyed).toBe(true));
  await writes({ waiting: 0 });

  const modest = open().resume();
  modest.write(["1", "22", "333"].map(request).join(""));
  await writes({ waiting: 1 });
  release();
  await until(() => expect(served).toEqual([1, 2, 3]));
  modest.destroy();
});

test("past the limit on connections, only management is served", async () => {
  const held = Array.from({ length: MAX_CONNECTIONS }, () => startRequest("/write", 2));
  await writes({ running: MAX_CONNECTIONS });
  const { status, text } = await post("/search");
  expect([status, text]).toEqual([429, expect.stringContaining("[http.max_connections]")]);
  expect((await post("/health")).status).toBe(200);
  for (const { socket } of held) socket.destroy();
  await writes({ running: 0 });
});

test.each([false, true])("Elastic's JS bulk helper is refused item by item (gzip: %s)", async (compression) => {
  memory.isShedding = true;
  const client = new Client({ node: url, compression });
  const dropped: number[] = [];
  const stats = await client.helpers.bulk({
    datasource: Array.from({ length: 3000 }, (_, n) => ({ n, text: "é".repeat(n % 100) })),
    onDocument: ({ n }) => (n % 3 === 0 ? { delete: { _index: "old", _id: `${n}` } } : { index: { _index: "new" } }),
    onDrop: ({ status }) => void dropped.push(status),
    retries: 1,
    wait: 1,
  });
  await client.close();
  expect([stats.successful, stats.retry > 0, new Set(dropped)]).toEqual([0, true, new Set([429])]);
  const reason = "es_rejected_execution_exception";
  expect(admission.rejectedDocuments.entries()).toEqual([
    { index: "old", reason, count: expect.any(Number) },
    { index: "new", reason, count: expect.any(Number) },
  ]);
});
