import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { eventually } from "../support/eventually.js";
import {
  ADMIN_PASSWORD,
  basic,
  ok,
  requester,
  startSecuredNode,
  type Requester,
  type SecuredNode,
} from "../support/secured-node.js";
import { startNode } from "../support/start-node.js";

const EXACT = '{"z":1.0,"a":9007199254740993,"text":"caf\\u00e9 é"}';
const ALL = { query: { match_all: {} } };
/** It stops after its first document until it is rethrottled. */
const STALLED = "wait_for_completion=false&requests_per_second=0.0001&scroll_size=1";
let secured: SecuredNode;
let admin: Requester;

async function fill(index: string, documents: number): Promise<void> {
  const lines = Array.from({ length: documents }, (_, n) => [{ index: { _id: `${n}` } }, { n }]).flat();
  await ok(admin("POST", `/${index}/_bulk?refresh`, lines));
}
const count = async (index: string): Promise<number> => (await ok(admin("GET", `/${index}/_count`))).count;
const reindex = (source: object, dest: object, more = {}, query = "refresh"): ReturnType<Requester> =>
  admin("POST", `/_reindex?${query}`, { source, dest, ...more });
const result = (task: string, caller = admin): ReturnType<typeof ok> =>
  ok(caller("GET", `/_tasks/${task}?wait_for_completion`));

async function stall(index: string, caller = admin): Promise<string> {
  await fill(index, 3);
  const { task } = await ok(caller("POST", `/${index}/_delete_by_query?${STALLED}`, ALL));
  await eventually(async () =>
    expect((await ok(admin("GET", `/_tasks/${task}`))).task.status.throttled_until_millis).toBeGreaterThan(0),
  );
  return task;
}

beforeAll(async () => {
  secured = await startSecuredNode({ "reindex.remote.whitelist": "127.0.0.1:*" });
  ({ admin } = secured);
  await ok(admin("PUT", "/exact/_doc/1?routing=r&version=7&version_type=external&refresh", EXACT));
});

test("a copy keeps bytes, routing and versions", async () => {
  await ok(reindex({ index: "exact" }, { index: "copy", version_type: "external" }));
  const { text, body } = await admin("GET", "/copy/_doc/1?routing=r");
  expect(text).toContain(EXACT);
  expect(body).toMatchObject({ _version: 7, _routing: "r" });
  expect(await reindex({ index: "exact" }, { index: "copy", version_type: "external" })).toMatchObject({ status: 409 });
  expect((await reindex({ index: "copy" }, { index: "copy" })).text).toContain(
    "cannot write into an index its reading from",
  );
});

test("a script chooses the index, the id and whether to write", async () => {
  await fill("numbers", 6);
  const script =
    "if (ctx._source.n == 0) ctx.op = 'noop'; if (ctx._source.n > 3) { ctx._index = 'high'; ctx._id = null }";
  expect(await ok(reindex({ index: "numbers" }, { index: "low" }, { script }))).toMatchObject({ created: 5, noops: 1 });
  expect([await count("low"), await count("high")]).toEqual([3, 2]);
  // Conflicts do not count towards the limit.
  const limited = await ok(
    reindex({ index: "numbers" }, { index: "low", op_type: "create" }, { conflicts: "proceed", max_docs: 2 }),
  );
  expect(limited).toMatchObject({ created: 2, version_conflicts: 3 });
});

test("a data stream is appended to, and changed in place", async () => {
  await ok(admin("PUT", "/_index_template/events", { index_patterns: ["events"], data_stream: {} }));
  await fill("old-events", 3);
  const script = "ctx._source['@timestamp'] = 1000";
  expect((await reindex({ index: "old-events" }, { index: "events" }, { script })).status).toBe(400);
  await ok(reindex({ index: "old-events" }, { index: "events", op_type: "create" }, { script }));
  expect(await ok(admin("POST", "/events/_update_by_query?refresh", { script: "ctx._source.n++" }))).toMatchObject({
    updated: 3,
  });
  expect(await ok(admin("POST", "/events/_delete_by_query?q=n:3"))).toMatchObject({ deleted: 1 });
});

test("a pipeline changes or drops each document", async () => {
  await fill("piped", 2);
  const processors = [{ drop: { if: "ctx.n == 0" } }, { set: { field: "seen", value: true } }];
  await ok(admin("PUT", "/_ingest/pipeline/mark", { processors }));
  expect(await ok(reindex({ index: "piped" }, { index: "marked", pipeline: "mark" }))).toMatchObject({
    created: 1,
    noops: 1,
  });
  expect(await ok(admin("GET", "/marked/_source/1"))).toEqual({ n: 1, seen: true });
});

test("slices take each document once", async () => {
  await ok(admin("PUT", "/sliced", { settings: { number_of_shards: 3 } }));
  await fill("sliced", 100);
  for (const slices of ["2", "auto", "11"]) {
    const reply = await ok(admin("POST", `/sliced/_update_by_query?refresh&scroll_size=7&slices=${slices}`));
    expect(reply).toMatchObject({ total: 100, updated: 100, version_conflicts: 0 });
  }
});

test("a task can be cancelled, and stops when its caller loses the privilege", async () => {
  const cancelled = await stall("cancelled");
  await ok(admin("POST", `/_tasks/${cancelled}/_cancel`));
  expect((await result(cancelled)).response).toMatchObject({ deleted: 1, canceled: "by user request" });

  const role = (...privileges: string[]): object => ({
    cluster: ["monitor"],
    indices: [{ names: "revoked", privileges }],
  });
  const user = await secured.newUser("sweeper", role("read", "delete"));
  const revoked = await stall("revoked", user);
  await ok(admin("PUT", "/_security/role/sweeper", role("read")));
  await ok(admin("POST", `/_delete_by_query/${revoked}/_rethrottle?requests_per_second=-1`));
  expect((await result(revoked, user)).response).toMatchObject({
    deleted: 1,
    failures: [{ index: "revoked", status: 403 }],
  });
  expect(JSON.stringify(await result(revoked, await secured.newKey({ cluster: ["monitor"] })))).not.toContain(
    "revoked",
  );
});

test("a remote must be listed, is not followed elsewhere, and its password is shown nowhere", async () => {
  const remote = { host: secured.node.url, username: "admin", password: ADMIN_PASSWORD };
  const { task } = await ok(reindex({ index: "exact", remote }, { index: "fetched" }, {}, "wait_for_completion=false"));
  const stored = await result(task);
  expect(stored.response.created).toBe(1);
  expect((await admin("GET", "/fetched/_doc/1?routing=r")).text).toContain(EXACT);
  const shown = JSON.stringify([stored, secured.node.log]);
  for (const secret of [ADMIN_PASSWORD, basic("admin", ADMIN_PASSWORD).authorization])
    expect(shown).not.toContain(secret);

  const from = (host: string): ReturnType<Requester> =>
    reindex({ index: "exact", remote: { ...remote, host } }, { index: "fetched" });
  expect((await from(secured.node.url.replace("127.0.0.1", "localhost"))).text).toContain("not whitelisted");
  const paths: string[] = [];
  const mock = createServer((request, response) => {
    if (paths.push(request.url!) === 1) response.writeHead(429).end();
    else response.writeHead(307, { location: "/elsewhere" }).end();
  }).listen(0, "127.0.0.1");
  await once(mock, "listening");
  const redirected = await from(`http://127.0.0.1:${(mock.address() as AddressInfo).port}`);
  mock.close();
  expect(redirected).toMatchObject({ status: 502, text: expect.stringContaining("answered [307]") });
  expect(paths).toEqual([paths[0], paths[0]]);
});

test("a node that stops keeps how far its tasks came", async () => {
  const task = await stall("interrupted");
  await secured.node.stop();
  const node = await startNode({
    data: secured.node.data,
    settings: { "security.admin.password_file": secured.passwordFile },
  });
  const stored = await eventually(() => result(task, requester(node, basic("admin", ADMIN_PASSWORD))));
  expect(stored).toMatchObject({ completed: true, response: { deleted: 1, canceled: "the node is stopping" } });
});
