import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCatalog } from "../../node/repository/catalog.js";
import { FsStore } from "../../node/repository/fs-store.js";
import type { Repository } from "../../node/repository/repository.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/secured-node.js";
import { scratchDirectory, startNode, type TestNode } from "../support/start-node.js";

const WAIT = "?wait_for_completion=true";
const CACHE_BYTES = 2 << 20;
const DOCUMENTS = 3000;
const root = scratchDirectory();
const settings = {
  "path.repo": root,
  "xpack.searchable.snapshot.shared_cache.size": `${CACHE_BYTES}b`,
  "indices.lifecycle.poll_interval": "100ms",
};
let node: TestNode;

const call = (method: string, path: string, body?: unknown): ReturnType<typeof ok> =>
  ok(node.request(method, path, body));
const filesIn = (path: string): string[] =>
  readdirSync(path, { recursive: true, encoding: "utf8" })
    .map((name) => join(path, name))
    .filter((each) => statSync(each).isFile());
const bytesIn = (path: string): number => filesIn(path).reduce((sum, file) => sum + statSync(file).size, 0);

async function cache(): Promise<Record<"writes" | "evictions", number>> {
  const { nodes } = await call("GET", "/_searchable_snapshots/cache/stats");
  return Object.values<{ shared_cache: Record<"writes" | "evictions", number> }>(nodes)[0].shared_cache;
}

async function answer(index: string, body: object): Promise<unknown> {
  return call("POST", `/${index}/_search?filter_path=-took,-hits.hits._index`, body);
}

beforeAll(async () => {
  node = await startNode({ settings });
  await call("PUT", "/_snapshot/r", { type: "fs", settings: { location: "r" } });
  const properties = { at: { type: "date" }, tag: { type: "keyword" }, noise: { type: "object", enabled: false } };
  await call("PUT", "/live", { mappings: { properties } });
  const lines = Array.from({ length: DOCUMENTS }, (_, n) => {
    const noise = createHash("shake128", { outputLength: 1200 }).update(String(n)).digest("base64");
    return [{ index: { _id: n } }, { at: 1e12 + n, tag: `t${n % 7}`, message: `disk ${n % 3 ? "ok" : "full"}`, noise }];
  });
  await call("POST", "/live/_bulk", lines.flat());
  await call("POST", "/live/_forcemerge?max_num_segments=1");
  await call("DELETE", "/live/_doc/5?refresh");
  await call("PUT", `/_snapshot/r/s${WAIT}`, { indices: "live" });
  await call("POST", `/_snapshot/r/s/_mount${WAIT}&storage=shared_cache`, { index: "live", renamed_index: "old" });
});

test("a mounted index takes little disk, and a time filter that misses it reads nothing, also after a restart", async () => {
  const { uuid } = (await call("GET", "/old/_settings")).old.settings.index;
  expect(bytesIn(join(node.data, "indices", uuid))).toBeLessThan(bytesIn(root) / 50);
  await node.kill();
  node = await startNode({ data: node.data, settings });
  const query = { bool: { must: { match: { message: "full" } }, filter: { range: { at: { gte: "now-1d" } } } } };
  const search = { query, sort: "at", aggs: { tags: { terms: { field: "tag" } } } };
  expect(await answer("old", search)).toEqual(await answer("live", search));
  await call("POST", "/old,live/_search", search);
  expect((await cache()).writes).toBe(0);
});

test("it answers as the index did, through a cache that stays within its bound", async () => {
  const scored = { query: { match: { message: "full" } }, aggs: { tags: { terms: { field: "tag" } } } };
  const inTime = { query: { range: { at: { lt: 1e12 + 9 } } }, sort: { at: "desc" } };
  for (const search of [scored, inTime, { size: DOCUMENTS }]) {
    expect(await answer("old", search)).toEqual(await answer("live", search));
  }
  expect((await call("GET", "/old/_doc/9"))._source.tag).toBe("t2");
  await eventually(async () => expect((await cache()).evictions).toBeGreaterThan(0));
  await eventually(() => expect(bytesIn(join(node.data, "archive-cache"))).toBeLessThanOrEqual(CACHE_BYTES));
});

test("it takes no writes, holds on to its snapshot, and adds no data to the next", async () => {
  await call("PUT", "/old/_settings", { "blocks.write": false });
  expect((await node.request("PUT", "/old/_doc/1", {})).status).toBe(403);
  await call("POST", "/old/_forcemerge?max_num_segments=1");
  expect((await node.request("DELETE", "/_snapshot/r/s")).body.error.reason).toMatch("index [old] is mounted from it");
  expect((await node.request("DELETE", "/_snapshot/r")).status).toBe(409);
  const before = bytesIn(root);
  await call("PUT", `/_snapshot/r/next${WAIT}`, { indices: "old" });
  expect(bytesIn(root) - before).toBeLessThan(10_000);
  await call("DELETE", "/old");
  await call("DELETE", "/_snapshot/r/s");
  await call("POST", `/_snapshot/r/next/_restore${WAIT}`);
  expect((await call("GET", "/old/_settings")).old.settings.index.store.snapshot.snapshot_name).toBe("next");
});

test("another cluster does not delete a snapshot that this one has mounted, unless it is told to", async () => {
  const other = await startNode({ settings });
  const repository = { type: "fs", settings: { location: "shared" } };
  await ok(other.request("PUT", "/_snapshot/theirs", repository));
  await call("PUT", "/_snapshot/shared", repository);
  await call("PUT", "/small/_doc/1", {});
  const marks = async (): Promise<number> => {
    const store = await FsStore.open("shared", "shared", [root]);
    const { snapshots } = await readCatalog({ name: "shared", store } as unknown as Repository);
    return snapshots.filter(({ mountedBy }) => mountedBy?.length).length;
  };
  for (const name of ["first", "second"]) {
    await call("PUT", `/_snapshot/shared/${name}${WAIT}`, { indices: "small" });
    await call("POST", `/_snapshot/shared/${name}/_mount${WAIT}`, { index: "small", renamed_index: name });
  }
  await eventually(async () => expect(await marks()).toBe(2));
  expect((await other.request("DELETE", "/_snapshot/theirs/*")).body.error.reason).toMatch("has mounted it");
  await call("DELETE", "/first");
  await eventually(async () => expect(await marks()).toBe(1));
  await ok(other.request("DELETE", "/_snapshot/theirs/first"));
  await ok(other.request("DELETE", "/_snapshot/theirs/second?ignore_foreign_mounts"));
  await call("DELETE", "/second,small");
  await other.kill();
});

test("a damaged block fails the search that needs it, until it is mended", async () => {
  const blob = filesIn(join(root, "r")).find((path) => path.endsWith(".seg"))!;
  const bytes = readFileSync(blob);
  writeFileSync(blob, bytes.with(1.5 * 2 ** 20, bytes[1.5 * 2 ** 20] ^ 1));
  const { status, text } = await node.request("GET", `/old/_search?size=${DOCUMENTS}`);
  expect([status, text]).toEqual([503, expect.stringContaining("does not match its checksum")]);
  writeFileSync(blob, bytes);
  expect(await answer("old", { size: DOCUMENTS })).toEqual(await answer("live", { size: DOCUMENTS }));
});

test("a policy archives a stream's old index, and deletes its snapshot with it after a backup", async () => {
  const phases = {
    hot: { actions: { rollover: { max_docs: 2 } } },
    frozen: { actions: { searchable_snapshot: { snapshot_repository: "r" } } },
    delete: { actions: { wait_for_snapshot: { policy: "backup" }, delete: {} } },
  };
  await call("PUT", "/_snapshot/b", { type: "fs", settings: { location: "b" } });
  await call("PUT", "/_slm/policy/backup", {
    name: "b",
    schedule: "1d",
    repository: "b",
    config: { indices: "events" },
  });
  await call("PUT", "/_ilm/policy/age", { policy: { phases } });
  const template = { settings: { "lifecycle.name": "age" } };
  await call("PUT", "/_index_template/events", { index_patterns: "events", data_stream: {}, template });
  await call(
    "POST",
    "/events/_bulk?refresh",
    [1, 2].flatMap((n) => [{ create: {} }, { "@timestamp": n }]),
  );
  const found = async (): Promise<string[]> =>
    (await call("GET", "/events/_search")).hits.hits.map((hit: { _index: string }) => hit._index.slice(0, 12));
  await eventually(async () => {
    expect(JSON.stringify(await call("GET", "/events/_ilm/explain"))).toContain("waiting for policy 'backup'");
  });
  expect(await found()).toEqual(["partial-.ds-", "partial-.ds-"]);
  await call("POST", "/_slm/policy/backup/_execute");
  await eventually(async () => expect((await call("GET", "/_snapshot/r/_all")).total).toBe(1));
  expect(await found()).toEqual([]);
  await call("DELETE", "/_data_stream/events");
  const [{ snapshot }] = (await call("GET", "/_snapshot/b/_all")).snapshots;
  await call("POST", `/_snapshot/b/${snapshot}/_restore${WAIT}`, { ignore_index_settings: "index.lifecycle.name" });
  expect(await found()).toHaveLength(2);
});

test("a policy does not replace an index that has been updated since its snapshot", async () => {
  const phases = { cold: { actions: { searchable_snapshot: { snapshot_repository: "r", force_merge_index: false } } } };
  const allocate = (which: string | null): Promise<unknown> =>
    call("PUT", "/_cluster/settings", { persistent: { "cluster.routing.allocation.enable": which } });
  const shows = (text: string): Promise<void> =>
    eventually(async () => expect(JSON.stringify(await call("GET", "/mended/_ilm/explain"))).toContain(text));
  await call("PUT", "/_ilm/policy/cold", { policy: { phases } });
  await call("PUT", "/mended/_doc/1", { n: 1 });
  await allocate("none");
  await call("PUT", "/mended/_settings", { "lifecycle.name": "cold" });
  await shows("swap-for-successor");
  await call("PUT", "/mended/_settings", { "blocks.write": false });
  await call("PUT", "/mended/_doc/1", { n: 2 });
  await call("PUT", "/mended/_block/write");
  await allocate(null);
  await shows("has been written to since");

  await call("POST", "/mended/_ilm/remove");
  await eventually(async () => expect(await call("GET", "/restored-mended?ignore_unavailable")).toEqual({}));
  await call("PUT", "/mended/_settings", { "lifecycle.name": "cold" });
  await eventually(async () =>
    expect(await call("GET", "/mended/_doc/1")).toMatchObject({ _index: "restored-mended", _source: { n: 2 } }),
  );
});
