import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { systemClock } from "../../../node/base/clock.js";
import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import { Admission } from "../../../node/coordinator/admission/admission.js";
import type { NodeServices } from "../../../node/coordinator/node-services.js";
import { dispatcher } from "../../../node/http/dispatch.js";
import { listen, type HttpServer } from "../../../node/http/http-server.js";
import type { Route } from "../../../node/http/route.js";

const logged: string[] = [];
const parts = { memory: MemoryLedger.ofCapacity(2 ** 30), clock: systemClock, processors: 1 };
const node = {
  ...parts,
  settings: { "http.max_content_length": "1kb", "http.read_timeout": "30s", "http.write_timeout": "30s" },
  admission: new Admission({ ...parts, cluster: { state: { nodes: new Map() } } }),
  cluster: { state: { version: 1 } },
  security: { isOn: false },
  logger: { error: (_: object, message: string) => void logged.push(message) },
} as NodeServices;

async function serve(handle: Route["handle"]): Promise<HttpServer> {
  const server = await listen("127.0.0.1", 0, { maxConnections: 10, longHeaderConnections: 10, headersMillis: 30_000 });
  server.serve(dispatcher([{ methods: ["GET"], privilege: "authenticated", paths: ["/"], handle }], node));
  return server;
}

test("a request's signal aborts when its client hangs up", async () => {
  const arrival = new EventTarget();
  let aborted: Promise<unknown> | undefined;
  const server = await serve(async ({ signal }) => {
    aborted = once(signal, "abort");
    arrival.dispatchEvent(new Event("arrived"));
    await aborted;
    return { text: "" };
  });
  const request = get({ host: server.host, port: server.port }).on("error", () => undefined);
  await once(arrival, "arrived");
  request.destroy();
  await expect(aborted).resolves.toHaveLength(1);
  await server.close(0);
});

test("closing lets a running request finish", async () => {
  let closed: Promise<void> | undefined;
  const server = await serve(async () => {
    closed = server.close(60_000);
    await new Promise(setImmediate);
    return { text: "finished" };
  });
  const [response] = await once(get({ host: server.host, port: server.port }), "response");
  expect(await text(response)).toBe("finished");
  await closed;
});

test("a fault in a route is a logged 500", async () => {
  const server = await serve(() => {
    throw new TypeError("broken");
  });
  const [response] = await once(get({ host: server.host, port: server.port }), "response");
  expect(JSON.parse(await text(response))).toMatchObject({ status: 500, error: { reason: "broken" } });
  expect(logged).toEqual(["request failed"]);
  await server.close(0);
});
