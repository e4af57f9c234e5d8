import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { ok, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";
import { scratchDirectory } from "../support/start-node.js";

const WAIT = "?wait_for_completion=true";
const root = scratchDirectory();
let secured: SecuredNode;
let admin: Requester;

const call = (...request: Parameters<Requester>): ReturnType<typeof ok> => ok(admin(...request));
const register = (name: string, settings = {}): Promise<unknown> =>
  call("PUT", `/_snapshot/${name}`, { type: "fs", settings: { location: name, ...settings } });
const blobsOf = (name: string): string[] =>
  readdirSync(join(root, name, "blobs"), { recursive: true, encoding: "utf8" }).filter((path) => path.includes("/"));
const renamed = (index: string, to: string, more = {}): object => ({
  indices: index,
  rename_pattern: ".+",
  rename_replacement: to,
  ...more,
});

async function refusal(...request: Parameters<Requester>): Promise<string> {
  const { status, body } = await admin(...request);
  return `${status} ${body.error?.type}: ${body.error?.reason}`;
}

async function documents(index: string): Promise<unknown[]> {
  await call("POST", `/${index}/_refresh`);
  const { hits } = await call("GET", `/${index}/_search?size=1000&sort=n&version&seq_no_primary_term`);
  return hits.hits.map((hit: object) => ({ ...hit, _index: undefined }));
}

beforeAll(async () => {
  secured = await startSecuredNode({ "path.repo": root, "slm.minimum_interval": "0s" });
  ({ admin } = secured);
  await call("PUT", "/books", { settings: { number_of_shards: 2, refresh_interval: "7s" }, aliases: { shelf: {} } });
  await call("POST", "/books/_bulk", Array.from({ length: 100 }, (_, n) => [{ index: { _id: n } }, { n }]).flat());
});

test("snapshots are incremental, and outlive those that they build on", async () => {
  await register("chain");
  await call("PUT", `/_snapshot/chain/first${WAIT}`);
  await call("DELETE", "/books/_doc/7");
  await call("PUT", "/books/_doc/100", { n: 100, added: "field" });
  const before = blobsOf("chain");
  await call("PUT", `/_snapshot/chain/second${WAIT}`);
  const added = blobsOf("chain").filter((name) => !before.includes(name) && /\.(seg|del)$/.test(name));
  expect(added.map((name) => name.slice(-3)).sort()).toEqual(["del", "seg"]);
  const [{ stats }] = (await call("GET", "/_snapshot/chain/second/_status")).snapshots;
  expect([stats.incremental.file_count, stats.total.file_count]).toEqual([4, 6]);

  await call("PUT", "/_snapshot/chain/second/_clone/third", { indices: "bo*" });
  const page = await call("GET", "/_snapshot/chain/*,-first?sort=name&order=desc&size=1");
  expect(page).toMatchObject({ snapshots: [{ snapshot: "third" }], total: 2, remaining: 1 });
  const next = await call("GET", `/_snapshot/chain/_all?sort=name&order=desc&size=1&after=${page.next}`);
  expect(next.snapshots[0].snapshot).toBe("second");
  await call("DELETE", "/_snapshot/chain/first,sec*");

  const overrides = {
    index_settings: { number_of_replicas: 0 },
    ignore_index_settings: "index.refresh*",
    include_aliases: false,
  };
  const { snapshot } = await call(
    "POST",
    `/_snapshot/chain/third/_restore${WAIT}`,
    renamed("books", "$0-copy", overrides),
  );
  expect(snapshot).toEqual({
    snapshot: "third",
    indices: ["books-copy"],
    shards: { total: 2, failed: 0, successful: 2 },
  });
  expect(await documents("books-copy")).toEqual(await documents("books"));
  const { aliases, settings } = (await call("GET", "/books-copy"))["books-copy"];
  expect([aliases, settings.index.number_of_replicas, settings.index.refresh_interval]).toEqual([{}, "0", undefined]);
  expect(await call("PUT", "/books-copy/_doc/1", { n: 1 })).toMatchObject({ _version: 2, _primary_term: 2 });
  await call("DELETE", "/books-copy");
  await call("DELETE", "/_snapshot/chain/third");
  expect(blobsOf("chain")).toEqual([]);
});

test("a restore replaces a closed index and the global state, and refuses what it cannot do", async () => {
  await register("undo");
  await call("PUT", "/_index_template/kept", { index_patterns: "kept-*" });
  const definitions = Object.entries({
    "/_ingest/pipeline/kept": { processors: [] },
    "/_scripts/kept": { script: { lang: "painless", source: "1" } },
    "/_ilm/policy/kept": { policy: { phases: {} } },
  });
  for (const [path, body] of definitions) await call("PUT", path, body);
  await call("PUT", `/_snapshot/undo/s${WAIT}`, { indices: "shelf" });
  const before = await documents("books");
  await call("DELETE", "/books/_doc/1");
  await call("DELETE", "/_index_template/kept");
  for (const [path] of definitions) await call("DELETE", path);
  await call("PUT", "/_cluster/settings", { persistent: { "search.max_buckets": 5 } });
  const restore = `/_snapshot/undo/s/_restore${WAIT}`;
  expect(await refusal("POST", restore)).toMatch(/^400 snapshot_restore_exception.*an open index with same name/);
  expect(await refusal("POST", restore, { indices: "absent" })).toMatch(/^404 index_not_found/);
  expect(await refusal("POST", restore, renamed("books", "shelf"))).toMatch("already exists as alias");
  expect(await refusal("POST", restore, renamed("books", "../x"))).toMatch(/^400 invalid_index_name/);
  expect(await refusal("POST", restore, renamed("books", "x", { index_settings: { number_of_shards: 3 } }))).toMatch(
    "cannot modify setting [index.number_of_shards]",
  );
  expect(await refusal("PUT", "/_snapshot/undo/s")).toMatch(/^400 invalid_snapshot_name_exception.*already exists/);
  await register("reader", { location: "undo", readonly: true });
  expect(await refusal("DELETE", "/_snapshot/reader/s")).toMatch("readonly repository");

  const tenant = await secured.newKey({ cluster: ["manage"], indices: [{ names: ["mine*"], privileges: ["all"] }] });
  expect((await tenant("POST", restore, renamed("books", "mine", { include_aliases: false }))).status).toBe(403);

  await call("POST", "/books/_close");
  await call("POST", restore, { include_global_state: true });
  expect(await documents("shelf")).toEqual(before);
  await call("GET", "/_index_template/kept");
  for (const [path] of definitions) await call("GET", path);
  expect((await call("GET", "/_cluster/settings")).persistent).toEqual({});
});

test("a data stream is restored whole under another name, and one of its indices alone", async () => {
  await register("streams");
  await call("PUT", "/_index_template/events", {
    index_patterns: "events*",
    data_stream: {},
    template: { aliases: { happenings: {} } },
  });
  await call("POST", "/events/_doc", { "@timestamp": 1, n: 1 });
  const { old_index: oldest } = await call("POST", "/events/_rollover");
  await call("POST", "/events/_doc", { "@timestamp": 2, n: 2 });
  expect((await call("PUT", `/_snapshot/streams/s${WAIT}`, { indices: "events" })).snapshot.data_streams).toEqual([
    "events",
  ]);
  const restore = `/_snapshot/streams/s/_restore${WAIT}`;
  await call("POST", restore, { rename_pattern: "^events", rename_replacement: "events-old" });
  expect(await documents("events-old")).toEqual(await documents("events"));
  expect((await call("POST", "/events-old/_rollover")).new_index).toMatch(/^\.ds-events-old-.*-000003$/);
  await call("POST", restore, renamed(oldest, "alone"));
  expect([await documents("alone"), await documents("happenings")].map(({ length }) => length)).toEqual([1, 4]);
  await call("DELETE", "/_data_stream/events,events-old");
  await call("DELETE", "/alone");
});

test("a damaged blob is reported, and never restored", async () => {
  await register("rot");
  await call("PUT", `/_snapshot/rot/s${WAIT}`, { indices: "books" });
  const blob = blobsOf("rot").find((name) => name.endsWith(".seg"))!;
  const bytes = readFileSync(join(root, "rot", "blobs", blob));
  writeFileSync(join(root, "rot", "blobs", blob), bytes.with(100, bytes[100] ^ 1));
  const verified = await call("POST", "/_snapshot/rot/_verify_integrity?verify_blob_contents");
  expect(verified).toMatchObject({ log: [{ blob: `blobs/${blob}`, index: "books" }], results: { result: "fail" } });
  await call("POST", "/_snapshot/rot/s/_restore", renamed("books", "rotten", { include_aliases: false }));
  await eventually(async () => {
    const shards = await call("GET", "/_cat/shards/rotten?h=unassigned.details&format=json");
    expect(JSON.stringify(shards)).toContain(`${blob}] does not match its checksum`);
  });
  expect(await refusal("DELETE", "/_snapshot/rot/s")).toMatch("during a restore");
  await call("DELETE", "/rotten");
});

test("a closed index outlives a restore from a snapshot that has lost a file", async () => {
  await register("holed");
  await call("PUT", `/_snapshot/holed/s${WAIT}`, { indices: "books" });
  const before = await documents("books");
  const blob = blobsOf("holed").find((name) => name.endsWith(".seg"))!;
  rmSync(join(root, "holed", "blobs", blob));
  await call("POST", "/books/_close");
  expect(await refusal("POST", "/_snapshot/holed/s/_restore")).toMatch(`${blob}] is missing`);
  await call("POST", "/books/_open");
  expect(await documents("books")).toEqual(before);
});

test("a closed index is kept until a restore over it has read every byte", async () => {
  await register("decay");
  await call("PUT", "/diary/_doc/1", { n: 1 });
  await call("PUT", `/_snapshot/decay/s${WAIT}`, { indices: "diary" });
  const path = join(
    root,
    "decay",
    "blobs",
    blobsOf("decay").find((name) => name.endsWith(".seg"))!,
  );
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.with(20, bytes[20] ^ 1));
  await call("PUT", "/diary/_doc/2", { n: 2 });
  const before = await documents("diary");
  const superseded = async (): Promise<string[]> =>
    Object.keys(await call("GET", "/.superseded-*?expand_wildcards=all"));
  await call("POST", "/diary/_close");
  await call("POST", "/_snapshot/decay/s/_restore");
  await eventually(async () => {
    const shards = await call("GET", "/_cat/shards/diary?h=unassigned.details&format=json");
    expect(JSON.stringify(shards)).toContain("does not match its checksum");
  });
  const [kept] = await superseded();
  await call("POST", `/${kept}/_open`);
  expect(await documents(kept)).toEqual(before);

  await call("POST", `/${kept},diary/_close`);
  await register("decay-whole");
  await call("PUT", `/_snapshot/decay-whole/s${WAIT}`, { indices: kept });
  await call("POST", `/_snapshot/decay-whole/s/_restore${WAIT}`, {
    ...renamed(kept, "diary"),
    ignore_index_settings: ["index.hidden", "index.blocks.write"],
  });
  expect([await superseded(), await documents("diary")]).toEqual([[], before]);
  await call("DELETE", "/diary");
});

test("a closed index is not replaced by one that lacks shards", async () => {
  await register("gaps");
  await call("PUT", "/nowhere?wait_for_active_shards=0", { settings: { "routing.allocation.require._name": "none" } });
  await call("PUT", `/_snapshot/gaps/s${WAIT}`, { indices: "nowhere", partial: true });
  await call("PUT", "/whole/_doc/1", { n: 1 });
  await call("POST", "/whole/_close");
  expect(await refusal("POST", "/_snapshot/gaps/s/_restore", renamed("nowhere", "whole", { partial: true }))).toMatch(
    /^400.*cannot restore partial index \[whole]/,
  );
  await call("DELETE", "/nowhere,whole");
});

test("a stream that is restored replaces no index that its restorer may not manage", async () => {
  await register("own");
  await call("PUT", "/_index_template/own", { index_patterns: "own", data_stream: {} });
  await call("PUT", "/_data_stream/own");
  await call("PUT", "/own-part/_doc/1", { "@timestamp": "2020-01-01" });
  await call("POST", "/_data_stream/_modify", {
    actions: [{ add_backing_index: { data_stream: "own", index: "own-part" } }],
  });
  await call("PUT", `/_snapshot/own/s${WAIT}`, { indices: "own" });
  await call("DELETE", "/_data_stream/own");
  await call("PUT", "/theirs");
  await call("POST", "/theirs/_close");
  const tenant = await secured.newKey({ cluster: ["manage"], indices: [{ names: ["own*"], privileges: ["all"] }] });
  const body = { rename_pattern: "own-part", rename_replacement: "theirs" };
  expect((await tenant("POST", "/_snapshot/own/s/_restore", body)).status).toBe(403);
  await call("DELETE", "/theirs");
});

test("a running snapshot shows its progress, holds its indices, and is aborted by deleting it", async () => {
  await register("slow", { max_snapshot_bytes_per_sec: "1b" });
  const waiting = refusal("PUT", `/_snapshot/slow/s${WAIT}`, { indices: "books" });
  await eventually(async () => {
    expect((await call("GET", "/_snapshot/_status")).snapshots).toMatchObject([{ shards_stats: { started: 2 } }]);
  });
  expect((await call("GET", "/_snapshot/slow/_current")).snapshots).toMatchObject([{ state: "IN_PROGRESS" }]);
  expect(await refusal("DELETE", "/books")).toMatch(/^400 snapshot_in_progress_exception/);
  expect(await refusal("DELETE", "/_snapshot/slow")).toMatch(/^409 repository_conflict_exception/);
  await call("DELETE", "/_snapshot/slow/s");
  expect(await waiting).toMatch("aborted by deletion");
  expect((await call("GET", "/_snapshot/slow/_all")).snapshots).toEqual([]);
});

test("a job that the repository holds up says why, and goes on when it is mended", async () => {
  await register("moody", { max_snapshot_bytes_per_sec: "1b" });
  await call("PUT", "/_snapshot/moody/s", { indices: "books" });
  const status = async (): ReturnType<typeof ok> => (await call("GET", "/_snapshot/moody/s/_status")).snapshots[0];
  await eventually(async () => expect((await status()).shards_stats.started).toBe(2));
  const damaged = join(root, "moody", "catalog", "000000000099");
  writeFileSync(damaged, "rubbish");
  await call("PUT", "/_snapshot/moody", { type: "fs", settings: { location: "moody" } });
  await eventually(async () => expect((await status()).reason).toMatch("is not a record"));
  rmSync(damaged);
  await eventually(async () => expect((await status()).state).toBe("SUCCESS"));
});

test("a policy takes snapshots on its schedule, and retention deletes only its own", async () => {
  await register("auto");
  await call("PUT", `/_snapshot/auto/by-hand${WAIT}`);
  const policy = { name: "<auto-{now/d}>", schedule: "100ms", repository: "auto", retention: { max_count: 1 } };
  expect(await refusal("PUT", "/_slm/policy/p", { ...policy, schedule: "often" })).toMatch(/^400.*invalid schedule/);
  await call("PUT", "/_slm/policy/p", policy);
  const described = async (): ReturnType<typeof ok> => (await call("GET", "/_slm/policy/p")).p;
  await eventually(async () => expect((await described()).stats.snapshots_taken).toBeGreaterThan(0));
  await call("PUT", "/_slm/policy/p", { ...policy, schedule: "0 0 0 1 1 ? 2099" });
  const { snapshot_name: latest } = await call("POST", "/_slm/policy/p/_execute");
  await eventually(async () => expect((await described()).in_progress).toBeUndefined());
  await call("POST", "/_slm/_execute_retention");
  await eventually(async () => {
    const { stats } = await described();
    expect(stats.snapshots_deleted).toBe(stats.snapshots_taken - 1);
  });
  expect((await admin("GET", "/_cat/snapshots/auto?h=id")).text.trim().split(/\s+/)).toEqual(["by-hand", latest]);
});

test("a repository of version 1 is restored", async () => {
  cpSync("test/fixtures/repository-v1", join(root, "sample"), { recursive: true });
  await register("sample", { readonly: true });
  await call("POST", `/_snapshot/sample/second/_restore${WAIT}`, { include_global_state: true });
  expect(await documents("whales")).toMatchObject([{ _id: "2", _source: { n: 2, title: "Moby-Dick" } }, { _id: "3" }]);
  await call("GET", "/_index_template/sample");
  const { results } = await call("POST", "/_snapshot/sample/_verify_integrity?verify_blob_contents");
  expect(results).toMatchObject({ result: "pass", status: { snapshots: { verified: 2 } } });
});
