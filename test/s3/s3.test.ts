import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ListMultipartUploadsCommand } from "@aws-sdk/client-s3";
import { systemClock } from "../../node/base/clock.js";
import { MemoryLedger } from "../../node/base/memory-ledger.js";
import type { Settings } from "../../node/base/settings.js";
import { forEachLimited } from "../../node/coordinator/search/for-each-limited.js";
import type { BlobStore } from "../../node/repository/blob-store.js";
import { openStore } from "../../node/repository/repository.js";
import { withProbe } from "../../node/repository/verify.js";
import { namesIn, testBlobStore } from "../support/blob-store-contract.js";
import { ok } from "../support/secured-node.js";
import { scratchDirectory, startNode, type TestNode } from "../support/start-node.js";
import { BUCKET, KEYS, startSeaweed, type Seaweed } from "./seaweed.js";

const WAIT = "?wait_for_completion=true";
const CREDENTIALS = { "s3.client.default.access_key": KEYS.accessKey, "s3.client.default.secret_key": KEYS.secretKey };
const servers: Server[] = [];
let seaweed: Seaweed;

beforeAll(async () => void (seaweed = await startSeaweed()));
afterAll(async () => {
  for (const server of servers) server.close().closeAllConnections();
  await seaweed.stop();
});

function open(own: Settings = {}, settings: Settings = CREDENTIALS, environment = {}): Promise<BlobStore> {
  const defaults = { bucket: BUCKET, base_path: randomUUID(), endpoint: seaweed.endpoint, buffer_size: "5mb" };
  const host = { settings, environment, memory: MemoryLedger.ofCapacity(1 << 30) };
  return openStore("r", { type: "s3", settings: { ...defaults, ...own } }, host);
}

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function secretFile(contents: string): string {
  const path = join(scratchDirectory(), "secret");
  writeFileSync(path, `${contents}\n`);
  return path;
}

// SeaweedFS makes each loser of a race wait seconds for a lock.
testBlobStore(open, 3);

test("a large blob goes in parts through a server that fails every other request, and no upload is left open", async () => {
  let requests = 0;
  const parts = new Set<string>();
  const endpoint = await listen((request, response) => {
    const { url = "", method, headers } = request;
    const fails = requests++ % 2 === 0;
    if (fails && method !== "GET") return void request.resume().on("end", () => response.writeHead(503).end());
    if (url.includes("partNumber")) parts.add(url);
    const onward = httpRequest(seaweed.endpoint + url, { method, headers }, (answer) => {
      response.writeHead(answer.statusCode!, answer.headers);
      if (fails) answer.once("data", (chunk: Buffer) => response.write(chunk, () => response.destroy()));
      else answer.pipe(response);
    });
    request.pipe(onward);
  });
  const store = await open({ endpoint });
  const bytes = randomBytes(11 << 20);
  await store.write("big", bytes.length, [bytes]);
  expect(parts.size).toBe(3);
  expect(
    (await store.read("big", { offset: 4 << 20, length: 2 << 20 }))?.equals(bytes.subarray(4 << 20, 6 << 20)),
  ).toBe(true);
  expect((await seaweed.client.send(new ListMultipartUploadsCommand({ Bucket: BUCKET }))).Uploads ?? []).toEqual([]);
});

test("more blobs than one page or one request holds are listed and deleted", async () => {
  const store = await open();
  const names = Array.from({ length: 1010 }, (_, i) => `many/${i}`).sort();
  await forEachLimited(names, 16, (name) => store.write(name, 1, [Buffer.alloc(1)]));
  expect(await namesIn(store, "many")).toEqual(names);
  await store.delete(names);
  expect(await namesIn(store, "many")).toEqual([]);
});

test("a server that ignores conditional writes is refused", async () => {
  const endpoint = await listen((request, response) => request.resume().on("end", () => response.end()));
  const repository = { name: "r", store: await open({ endpoint }), clock: systemClock, newId: randomUUID };
  await expect(withProbe(repository, () => Promise.resolve())).rejects.toThrow("ignores conditional writes");
});

test("credentials come from files that may change, or from the environment, and from nowhere else", async () => {
  const secret = secretFile("stale");
  const files = {
    "s3.client.default.access_key_file": secretFile(KEYS.accessKey),
    "s3.client.default.secret_key_file": secret,
  };
  const store = await open({}, files);
  await expect(store.read("x")).rejects.toThrow("SignatureDoesNotMatch");
  writeFileSync(secret, KEYS.secretKey);
  expect(await store.read("x")).toBeUndefined();
  const environment = { AWS_ACCESS_KEY_ID: KEYS.accessKey, AWS_SECRET_ACCESS_KEY: KEYS.secretKey };
  expect(await (await open({}, {}, environment)).read("x")).toBeUndefined();
  await expect(open({}, {})).rejects.toThrow("has no credentials");
});

test("a web identity token is exchanged for credentials, and again when they run out", async () => {
  const asked: Record<string, string>[] = [];
  let lifetimeMillis = 1000;
  const sts = await listen((request, response) => {
    void text(request).then((body) => {
      asked.push(Object.fromEntries(new URLSearchParams(body)));
      const expiration = new Date(Date.now() + lifetimeMillis).toISOString();
      const keys = `<AccessKeyId>${KEYS.accessKey}</AccessKeyId><SecretAccessKey>${KEYS.secretKey}</SecretAccessKey>`;
      const credentials = `<Credentials>${keys}<Expiration>${expiration}</Expiration></Credentials>`;
      const result = `<AssumeRoleWithWebIdentityResult>${credentials}</AssumeRoleWithWebIdentityResult>`;
      response.end(`<AssumeRoleWithWebIdentityResponse>${result}</AssumeRoleWithWebIdentityResponse>`);
    });
  });
  const token = secretFile("first");
  const environment = { AWS_WEB_IDENTITY_TOKEN_FILE: token, AWS_ROLE_ARN: "arn:aws:iam::1:role/backup" };
  await expect(open({}, {}, environment)).rejects.toThrow("sts_endpoint");
  const store = await open({}, { "s3.client.default.sts_endpoint": sts }, environment);
  expect(await store.read("x")).toBeUndefined();
  const before = asked.length;
  lifetimeMillis = 3_600_000;
  writeFileSync(token, "second");
  for (let i = 0; i < 3; i++) expect(await store.read("x")).toBeUndefined();
  expect(asked.at(0)).toMatchObject({ Action: "AssumeRoleWithWebIdentity", RoleArn: environment.AWS_ROLE_ARN });
  expect(asked.slice(before - 1).map((form) => form.WebIdentityToken)).toEqual(["first", "second"]);
});

test("two clusters write to one bucket at once, and a third restores what they acknowledged", async () => {
  const start = async (): Promise<TestNode> => {
    const node = await startNode({ settings: { ...CREDENTIALS, "s3.client.default.endpoint": seaweed.endpoint } });
    await ok(node.request("PUT", "/_snapshot/s3", { type: "s3", settings: { bucket: BUCKET, base_path: "shared" } }));
    return node;
  };
  async function backUp(name: string): Promise<number> {
    const node = await start();
    let written = 0;
    let isDone = false;
    const write = async (): Promise<void> => {
      await ok(
        node.request(
          "POST",
          `/${name}/_bulk`,
          Array.from({ length: 20 }, (_, i) => [{ index: {} }, { n: written + i }]).flat(),
        ),
      );
      written += 20;
    };
    await write();
    const writing = (async () => {
      while (!isDone) await write();
    })();
    let acknowledged = 0;
    for (let round = 0; round < 4; round++) {
      acknowledged = written;
      await ok(node.request("PUT", `/_snapshot/s3/${name}-${round}${WAIT}`));
      if (round > 0) await ok(node.request("DELETE", `/_snapshot/s3/${name}-${round - 1}`));
    }
    isDone = true;
    await writing;
    expect((await node.request("GET", "/_nodes/settings")).text + node.log.join()).not.toContain(KEYS.secretKey);
    await node.kill();
    rmSync(node.data, { recursive: true });
    return acknowledged;
  }
  const counts = await Promise.all(["a", "b"].map(backUp));
  const fresh = await start();
  for (const [i, name] of ["a", "b"].entries()) {
    await ok(fresh.request("POST", `/_snapshot/s3/${name}-3/_restore${WAIT}`));
    const { count } = await ok(
      fresh.request("POST", `/${name}/_count`, { query: { range: { n: { lt: counts[i] } } } }),
    );
    expect(count).toBe(counts[i]);
  }
  await ok(fresh.request("POST", `/_snapshot/s3/a-3/_mount${WAIT}`, { index: "a", renamed_index: "mounted" }));
  const oldest = async (index: string): Promise<unknown> =>
    (await ok(fresh.request("GET", `/${index}/_search?sort=n&filter_path=hits.hits._id,hits.hits._source`))).hits;
  expect(await oldest("mounted")).toEqual(await oldest("a"));
  await ok(fresh.request("DELETE", "/mounted"));
  expect((await ok(fresh.request("GET", "/_snapshot/s3/_all"))).total).toBe(2);
  await ok(fresh.request("DELETE", "/_snapshot/s3/*"));
  expect(await namesIn(await open({ base_path: "shared" }), "blobs")).toEqual([]);
});
