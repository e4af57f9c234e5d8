import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { WebSocket } from "ws";
import { defineAction, defineRead } from "../../../node/base/action.js";
import { systemClock } from "../../../node/base/clock.js";
import { illegalArgument, TrawlError } from "../../../node/base/errors.js";
import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import { MIB } from "../../../node/base/units.js";
import { decodeMessage, encodeMessage } from "../../../node/transport/codec.js";
import { InProcessTransport } from "../../../node/transport/in-process-transport.js";
import { NetworkTransport } from "../../../node/transport/network-transport.js";
import type { Identity, Limits } from "../../../node/transport/protocol.js";
import type { Transport } from "../../../node/transport/transport.js";
import { dialer, listenForNodes, type SocketOptions } from "../../../node/transport/web-sockets.js";
import { createAuthority } from "../../support/certificates.js";
import { eventually } from "../../support/eventually.js";

const ignore = (): void => undefined;
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
const echo = defineAction<unknown, unknown>("echo");
const ping = defineAction<unknown, unknown>("ping", "control");
const hang = defineAction<undefined, void>("hang");
const NOT_CONNECTED = { status: 503, type: "node_not_connected_exception" };
const DISCONNECTED = { status: 503, type: "node_disconnected_exception" };
const CANCELLED = { type: "task_cancelled_exception" };

const cleanUps: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

type Options = Partial<Identity & SocketOptions> & { limits?: Partial<Limits> };

async function startTransport(nodeId: string, options: Options = {}): Promise<NetworkTransport> {
  const { clusterName = "test", incarnation = "first", limits, memory } = options;
  const server = await listenForNodes("127.0.0.1", 0, { ...options, logger });
  const transport = new NetworkTransport({
    identity: { clusterName, nodeId, incarnation },
    address: `127.0.0.1:${server.port}`,
    dial: dialer({ ...options, logger }),
    clock: systemClock,
    logger,
    limits,
    memory,
  });
  for (const action of [echo, ping]) transport.handle(action, (request) => request);
  server.serve((link) => transport.accept(link));
  cleanUps.push(() => (transport.close(), server.close()));
  return transport;
}

function introduce(transport: Transport, transportAddress: string, incarnation = "first"): void {
  transport.setPeers(new Map([["b", { transportAddress, incarnation }]]));
}

async function pair(first?: Options, second?: Options): Promise<[NetworkTransport, NetworkTransport]> {
  const [a, b] = [await startTransport("a", first), await startTransport("b", second)];
  introduce(a, b.address);
  return [a, b];
}

/** The signal of the first `hang` that arrives. It is never answered. */
function hanging(transport: Transport): Promise<AbortSignal> {
  return new Promise((resolve) => transport.handle(hang, (_, signal) => new Promise(() => resolve(signal!))));
}

const aborted = async (signal: AbortSignal): Promise<unknown> => signal.aborted || once(signal, "abort");
const failure = (request: Promise<unknown>): Promise<unknown> => request.catch((error: unknown) => error);

describe("requests", () => {
  test("arrive in order, from before the handshake on, and the sender may reuse its bytes at once", async () => {
    const [a, b] = await pair();
    const seen: number[] = [];
    b.handle(echo, (bytes) => seen.push((bytes as Uint8Array)[0]));
    const bytes = new Uint8Array(MIB);
    const numbers = Array.from({ length: 40 }, (_, i) => i);
    const send = (i: number): Promise<unknown> => a.send("b", echo, bytes.fill(i).subarray(0, i % 2 ? 1 : MIB));
    const early = numbers.slice(0, 20).map(send);
    await early[0];
    await Promise.all([...early, ...numbers.slice(20).map(send)]);
    expect(seen).toEqual(numbers);
    expect(a.stats()).toMatchObject({ outboundConnections: 1, txCount: 41, txBytes: b.stats().rxBytes });
  });

  test("fail with the handler's error", async () => {
    const [a, b] = await pair();
    const error = new TrawlError(409, "conflict", "taken", { shard: 1n }, illegalArgument("because"));
    b.handle(echo, () => Promise.reject(error));
    const received = await failure(a.send("b", echo, 1));
    expect(received).toBeInstanceOf(TrawlError);
    expect((received as TrawlError).toData()).toEqual(error.toData());
  });

  test("fail alone if they or their responses cannot be sent", async () => {
    const limits = { frameBytes: 2000 };
    const [a, b] = await pair({ limits }, { limits });
    b.handle(ping, (size) => (size ? new Uint8Array(size as number) : new Date()));
    await expect(a.send("b", ping, new Uint8Array(2000))).rejects.toMatchObject({ status: 413 });
    await expect(a.send("b", ping, 2000)).rejects.toMatchObject({ status: 413 });
    await expect(a.send("b", ping, 0)).rejects.toThrow("only plain data");
    await expect(a.send("b", ping, 10)).resolves.toHaveLength(10);
    expect(a.stats().outboundConnections).toBe(1);
  });

  test("are rejected by a full queue, while the other lane stays free", async () => {
    const [a] = await pair({ limits: { queueBytes: 1000 } });
    const first = a.send("b", echo, new Uint8Array(5000));
    await expect(a.send("b", echo, 1)).rejects.toMatchObject({ status: 429 });
    await expect(a.send("b", ping, 2)).resolves.toBe(2);
    await first;
    await expect(a.send("b", echo, 3)).resolves.toBe(3);
  });

  test("that only read get a 429 when responses pile up, and the connection stays", async () => {
    const read = defineRead<number, Uint8Array>("read");
    const [a, b] = await pair({}, { limits: { queueBytes: MIB } });
    b.handle(read, () => new Uint8Array(16 * MIB));
    await a.send("b", echo, 0);
    const results = await Promise.allSettled([1, 2, 3].map((n) => a.send("b", read, n)));
    expect(results.map((result) => (result.status === "rejected" ? result.reason.status : 200))).toEqual([
      200, 429, 429,
    ]);
  });

  test("that only read get a 429 sooner while memory is short, and those that move something on get none", async () => {
    const memory = MemoryLedger.ofCapacity(100 * MIB);
    const read = defineRead<boolean, Uint8Array>("read", { isRead: (isRead) => isRead });
    const [a, b] = await pair({}, { memory });
    b.handle(read, () => new Uint8Array(16 * MIB));
    await a.send("b", echo, 0);
    memory.charge("merges", 60 * MIB);
    const results = await Promise.allSettled([true, true, false].map((isRead) => a.send("b", read, isRead)));
    expect(results.map((each) => (each.status === "rejected" ? each.reason.status : 200))).toEqual([200, 429, 200]);
    await eventually(() => expect(memory.usedBytes("replies")).toBe(0));
  });

  test("of any size arrive whole, and what a response has spent is freed", async () => {
    const read = defineRead<Uint8Array, Uint8Array>("read", { spentBy: (bytes) => [bytes] });
    const [a, b] = await pair();
    const spent: Uint8Array[] = [];
    b.handle(read, (bytes) => spent[spent.push(bytes) - 1]);
    // With their heads, some of these end exactly where a fragment does.
    const sizes = [...Array.from({ length: 40 }, (_, i) => MIB / 4 - i), 3 * MIB];
    const sent = sizes.map((size) => randomBytes(size));
    const received = await Promise.all(sent.map((bytes) => a.send("b", read, bytes)));
    expect(sent.filter((bytes, i) => !bytes.equals(received[i]))).toHaveLength(0);
    expect(spent.map(({ length }) => length)).toEqual(sizes.map(() => 0));
  });

  test("are cancelled at both ends", async () => {
    const [a, b] = await pair();
    const abort = new AbortController();
    const request = failure(a.send("b", hang, undefined, abort.signal));
    const handlerSignal = await hanging(b);
    abort.abort();
    expect(await request).toMatchObject(CANCELLED);
    await aborted(handlerSignal);
    await expect(a.send("b", echo, 1, abort.signal)).rejects.toMatchObject(CANCELLED);
  });

  test("to the node itself are plain calls, which an abort does not wait for", async () => {
    for (const transport of [await startTransport("a"), new InProcessTransport("a")] as Transport[]) {
      transport.handle(echo, (request) => request);
      expect(await transport.send("a", echo, logger)).toBe(logger);
      const abort = new AbortController();
      const handlerSignal = hanging(transport);
      const request = transport.send("a", hang, undefined, abort.signal);
      abort.abort();
      await expect(request).rejects.toMatchObject(CANCELLED);
      expect((await handlerSignal).aborted).toBe(true);
      await expect(transport.send("c", echo, 1)).rejects.toMatchObject(NOT_CONNECTED);
    }
  });

  test("are finished before a node stops", async () => {
    const [a, b] = await pair();
    const events: string[] = [];
    b.handle(echo, async () => {
      await a.send("b", ping, 1);
      void b.finishRequests(60_000).then(() => (events.push("finished"), b.close()));
      await a.send("b", ping, 2);
      return events.push("answered");
    });
    await expect(a.send("b", echo, 1)).resolves.toBe(1);
    expect(events).toEqual(["answered", "finished"]);
  });
});

describe("connections", () => {
  test("that break leave the outcome unknown, and only the control lane's is announced", async () => {
    const [a, b] = await pair();
    const lost: string[] = [];
    const announced = new Promise((resolve) => a.onDisconnect((nodeId) => resolve(lost.push(nodeId))));
    await a.send("b", ping, 1);
    const request = failure(a.send("b", hang, undefined));
    const handlerSignal = await hanging(b);
    b.close();
    expect(await request).toMatchObject(DISCONNECTED);
    expect(handlerSignal.aborted).toBe(true);
    await announced;
    await expect(a.send("b", echo, 1)).rejects.toMatchObject(NOT_CONNECTED);
    expect(lost).toEqual(["b"]);
  });

  test("close when their node's incarnation leaves the cluster", async () => {
    const [a, b] = await pair();
    const request = failure(a.send("b", hang, undefined));
    const handlerSignal = await hanging(b);
    introduce(a, (await startTransport("b", { incarnation: "second" })).address, "second");
    expect(await request).toMatchObject(DISCONNECTED);
    await aborted(handlerSignal);
    await expect(a.send("b", echo, 1)).resolves.toBe(1);
  });

  test.each([
    ["b", { clusterName: "other" }, "it belongs to cluster [other], not [test]"],
    ["b", { incarnation: "second" }, "it has restarted"],
    ["c", {}, "node [c] listens there now"],
    ["a", { incarnation: "second" }, "is a copy"],
  ])("to node %s with %j are refused", async (nodeId, options, reason) => {
    const a = await startTransport("a");
    introduce(a, (await startTransport(nodeId, options)).address);
    await expect(a.send("b", echo, 1)).rejects.toMatchObject({
      ...NOT_CONNECTED,
      message: expect.stringContaining(reason),
    });
  });

  test("to a seed reach any node of the cluster", async () => {
    const [a, b] = await pair();
    const stranger = await startTransport("c", { clusterName: "other" });
    expect(await Promise.all([a.sendTo(b.address, ping, 1), a.sendTo(b.address, ping, 2)])).toEqual([1, 2]);
    await expect(a.sendTo(b.address, ping, 3)).resolves.toBe(3);
    await expect(a.sendTo(stranger.address, ping, 1)).rejects.toThrow("cluster [other]");
  });

  test("to a silent port time out", async () => {
    const silent = createServer((socket) => socket.resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    cleanUps.push(() => silent.close());
    const a = await startTransport("a", { limits: { handshakeMillis: 20 } });
    introduce(a, `127.0.0.1:${(silent.address() as AddressInfo).port}`);
    await expect(a.send("b", echo, 1)).rejects.toMatchObject({
      ...NOT_CONNECTED,
      message: expect.stringContaining("no answer"),
    });
  });

  const hello = encodeMessage([
    "hello",
    { from: { clusterName: "test", nodeId: "c", incarnation: "1" }, lane: "data" },
  ]);

  test.each([
    ["text", [hello, "hello"]],
    ["no message", [encodeMessage(null)]],
    ["a request before the hello", [encodeMessage(["request", 1, "echo", 1])]],
    ["half a frame after the hello", [hello, hello.subarray(0, 20)]],
    ["a second hello", [hello, hello]],
  ])("that send %s are closed, and no other is", async (_, frames) => {
    const [a, b] = await pair();
    await a.send("b", echo, 1);
    const socket = new WebSocket(`ws://${b.address}`);
    await once(socket, "open");
    for (const frame of frames) socket.send(frame);
    await once(socket, "close");
    await expect(a.send("b", echo, 2)).resolves.toBe(2);
    expect(a.stats().outboundConnections).toBe(1);
  });

  test("of another version are told so", async () => {
    const socket = new WebSocket(`ws://${(await startTransport("b")).address}`);
    await once(socket, "open");
    socket.send(Buffer.from(hello).fill(2, 0, 1));
    const [frame] = (await once(socket, "message")) as [Buffer];
    expect(decodeMessage(frame)).toEqual(["refusal", "it speaks version [1] of the protocol, not [2]"]);
  });

  test("that read no responses are closed", async () => {
    const b = await startTransport("b", { limits: { queueBytes: MIB } });
    b.handle(echo, () => new Uint8Array(4 * MIB));
    const socket = new WebSocket(`ws://${b.address}`).on("error", ignore);
    cleanUps.push(() => socket.terminate());
    await once(socket, "open");
    socket.pause();
    socket.send(hello);
    socket.send(encodeMessage(["request", 0, "hang", undefined]));
    const handlerSignal = await hanging(b);
    for (let id = 1; id <= 16; id++) socket.send(encodeMessage(["request", id, "echo", 1]));
    await aborted(handlerSignal);
    expect(b.stats().serverOpen).toBe(0);
  });

  test("from a web page are refused", async () => {
    const socket = new WebSocket(`ws://${(await startTransport("b")).address}`, { origin: "http://127.0.0.1" });
    await expect(once(socket, "open")).rejects.toThrow("socket hang up");
  });
});

describe("with TLS", () => {
  const using = <Value>(value: Value) => ({ tls: () => value });

  test("both ends must be signed by the authority", async () => {
    const authority = await createAuthority();
    const [good, foreign] = [await authority.issue(), await (await createAuthority()).issue()];
    const impostor = { ...foreign, ca: good.ca };
    const reach = async (first: Options, second: Options): Promise<unknown> =>
      (await pair(first, second))[0].send("b", echo, 1);
    await expect(reach(using(await authority.issue()), using(good))).resolves.toBe(1);
    await expect(reach(using(impostor), using(good))).rejects.toMatchObject(NOT_CONNECTED);
    await expect(reach(using(good), using(impostor))).rejects.toMatchObject(NOT_CONNECTED);
    await expect(reach({}, using(good))).rejects.toMatchObject(NOT_CONNECTED);
    await expect(reach(using(good), {})).rejects.toMatchObject(NOT_CONNECTED);
    const anonymous = new WebSocket(`wss://${(await startTransport("b", using(good))).address}`, { ca: good.ca });
    await expect(once(anonymous, "open")).rejects.toThrow();
  });

  test("a certificate must name the host, unless that check is turned off", async () => {
    const elsewhere = using(await (await createAuthority()).issue(["other.test"]));
    const [strict] = await pair(elsewhere, elsewhere);
    await expect(strict.send("b", echo, 1)).rejects.toThrow("altnames");
    const [lenient] = await pair({ ...elsewhere, skipsNameCheck: true }, elsewhere);
    await expect(lenient.send("b", echo, 1)).resolves.toBe(1);
  });

  test("new certificates take effect without a restart", async () => {
    let served = await (await createAuthority()).issue();
    const renewed = await (await createAuthority()).issue();
    const [a] = await pair(using(renewed), { tls: () => served });
    await expect(a.send("b", echo, 1)).rejects.toMatchObject(NOT_CONNECTED);
    served = renewed;
    await expect(a.send("b", echo, 1)).resolves.toBe(1);
  });
});
