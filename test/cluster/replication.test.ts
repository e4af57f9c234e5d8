import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { Random } from "../support/random.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";

const DOCUMENTS = 1500;

let cluster: TestCluster;
let replica: string;
let directory: string;

const onReplica = (path: string) => cluster.ok("GET", `/books/${path}?preference=_only_nodes:${replica}`);

async function replicaRecovery() {
  const { books } = await cluster.ok("GET", "/books/_recovery");
  return books.shards.find((shard: { primary: boolean }) => !shard.primary);
}

beforeAll(async () => {
  cluster = await startCluster();
  const settings = { number_of_replicas: 0, refresh_interval: "-1", gc_deletes: "1h" };
  await cluster.ok("PUT", "/books", { settings, mappings: { dynamic: false } });
  // Noise, so that the segment takes several chunks.
  const random = new Random(1);
  const noise = (): string => Buffer.from(Array.from({ length: 1500 }, () => random.int(0, 255))).toString("base64");
  const lines = Array.from({ length: DOCUMENTS }, (_, i) => `{"index":{"_id":"${i}"}}\n{"text":"${noise()}"}\n`);
  await cluster.ok("POST", "/books/_bulk", lines.join(""));
  await cluster.request("DELETE", "/books/_doc/gone?version=9&version_type=external");
  await cluster.ok("PUT", "/books/_settings", { number_of_replicas: 1 });
  await cluster.green();
  replica = (await cluster.copies("books")).find((copy) => !copy.primary)!.node!;
  const indices = join(cluster.directory, replica, "data", "indices");
  directory = join(indices, readdirSync(indices)[0], "0");
});

test("a new replica is sent files, and then has each write before it is acknowledged", async () => {
  expect((await replicaRecovery()).index.size.recovered_in_bytes).toBeGreaterThan(2 * 2 ** 20);
  const written = await cluster.ok("PUT", "/books/_doc/new", { n: 1 });
  expect(written._shards).toEqual({ total: 2, successful: 2, failed: 0 });
  expect(await onReplica("_doc/new")).toMatchObject({ _seq_no: written._seq_no, _source: { n: 1 } });
  await cluster.ok("DELETE", "/books/_doc/new?refresh=true");
  await cluster.ok("PUT", "/books/_doc/shown?refresh=true", {});
  expect((await onReplica("_count")).count).toBe(DOCUMENTS + 1);
  expect((await cluster.request("PUT", "/books/_doc/new?wait_for_active_shards=3", {})).status).toBe(400);
});

test("a replica that returns is sent only the operations that it missed, though they were flushed", async () => {
  await cluster.node(replica).kill();
  expect((await cluster.ok("PUT", "/books/_doc/missed", {}))._shards).toMatchObject({ total: 2, successful: 1 });
  await cluster.ok("POST", "/books/_flush");
  await cluster.node(replica).start();
  await cluster.green();
  expect(await replicaRecovery()).toMatchObject({ index: { files: { total: 0 } }, translog: { recovered: 1 } });
  expect((await onReplica("_doc/missed")).found).toBe(true);
});

test("a replica in which a reader finds damage is rebuilt", async () => {
  const segments = readdirSync(directory).filter((name) => name.endsWith(".seg"));
  const path = segments.map((name) => join(directory, name)).find((each) => readFileSync(each).length > 2 ** 20)!;
  const intact = readFileSync(path);
  writeFileSync(path, intact.with(2 ** 20, intact[2 ** 20] ^ 1));
  const ids = Array.from({ length: DOCUMENTS }, (_, i) => `${i}`);
  await cluster.request("POST", `/books/_mget?_source=false&preference=_only_nodes:${replica}`, { ids });
  await eventually(() => expect(readFileSync(path).equals(intact)).toBe(true));
  await cluster.green();
  expect((await onReplica("_count")).count).toBe(DOCUMENTS + 2);
});

test("a copy that is moved keeps the versions of deleted ids, and its old node deletes the data", async () => {
  const primary = await cluster.primaryNode("books");
  const settings = { number_of_replicas: 0, "routing.allocation.require._name": replica };
  await cluster.ok("PUT", "/books/_settings", settings);
  await eventually(() => expect(existsSync(directory.replace(replica, primary))).toBe(false));
  expect(await cluster.primaryNode("books")).toBe(replica);
  expect((await cluster.request("PUT", "/books/_doc/gone?version=5&version_type=external", {})).status).toBe(409);
});
