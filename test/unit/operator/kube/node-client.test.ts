import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { readText } from "../../../../operator/kube/http.js";
import { type AdminCredentials, AdminClient } from "../../../../operator/kube/node-client.js";
import { type Authority, createAuthority } from "../../../support/certificates.js";

const NAME = "logs-master-0.logs-master.n.svc";
let server: Server;
let credentials: AdminCredentials;

async function issue(authority: Authority): Promise<AdminCredentials> {
  const { ca, cert, key } = await authority.issue([NAME]);
  return { ca: String(ca), cert: String(cert), key: String(key) };
}

function client(name = NAME, trusted = credentials): AdminClient {
  return new AdminClient({ ip: "127.0.0.1", port: (server.address() as AddressInfo).port }, name, trusted);
}

beforeAll(async () => {
  credentials = await issue(await createAuthority());
  server = createServer({ ...credentials, requestCert: true }, (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.url === "/echo") request.pipe(response);
    if (request.url === "/refuse") response.writeHead(409).end('{"error":{"reason":"has not caught up"}}');
    if (request.url === "/stall") response.write("{");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
});

afterAll(() => void server.close().closeAllConnections());

test("sends and reads JSON over mutual TLS", async () => {
  expect(await client().request({ method: "PUT", path: "/echo", body: { zone: "é" } })).toEqual({ zone: "é" });
});

test("a refusal has its status and reason", async () => {
  await expect(client().get("/refuse")).rejects.toMatchObject({ status: 409, message: "has not caught up" });
});

test("one connection serves the questions of several passes", async () => {
  let handshakes = 0;
  server.on("secureConnection", () => handshakes++);
  for (let pass = 0; pass < 3; pass++) await client().request({ method: "PUT", path: "/echo", body: {} });
  expect(handshakes).toBeLessThan(3);
});

test("refuses another pod at the address, and another cluster's, even while a connection to it is open", async () => {
  await client().request({ method: "PUT", path: "/echo", body: {} });
  await expect(client(NAME.replace("0", "1")).get("/echo")).rejects.toThrow("does not match");
  await expect(client(NAME, await issue(await createAuthority())).get("/echo")).rejects.toThrow("certificate");
});

test("gives up on a reply that stalls or is too long", async () => {
  const stalled = client().request({ method: "GET", path: "/stall", timeoutMillis: 100 });
  await expect(stalled).rejects.toThrow("no answer within 0.1 s");
  const long = Readable.from([Buffer.alloc(600), Buffer.alloc(600)]) as IncomingMessage;
  await expect(readText(long, 1000)).rejects.toThrow("the reply is longer than 1000 bytes");
});
