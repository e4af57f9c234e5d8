/** One master and one data node, through the life that an operator gives them. Each test goes on from the one before. */
import { readFileSync } from "node:fs";
import { Agent } from "node:https";
import { join } from "node:path";
import { digestOf } from "../../node/cli/settings/tls-files.js";
import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { ManagedCluster, type ManagedNode } from "./harness/managed-cluster.js";

const cluster = new ManagedCluster();
let master: ManagedNode;
let hot: ManagedNode;
const etcdPid = (): number => Number(readFileSync(join(master.home, "etcd.pid"), "utf8"));
const refusal = async (path: string, body?: unknown): Promise<unknown> => {
  const reply = await master.request("POST", path, body);
  return [reply.status, reply.body.error?.reason];
};

beforeAll(async () => {
  await cluster.prepare({ masters: 1, data: 1, settings: { "etcd.snapshots.keep": 2, "etcd.snapshots.interval": -1 } });
  [master, hot] = cluster.nodes;
  hot.install(await cluster.authority.issue(undefined, new Date(Date.now() - 1000)));
  cluster.start();
});
afterAll(() => cluster.stop());

test("a master founds only when its own volume is permitted to, without a restart", async () => {
  const { node_id, ...before } = await master.status();
  expect(before).toMatchObject({ cluster_uuid: null, master: null, etcd: { has_data: false, may_found: false } });
  expect([(await master.probe("/livez")).status, (await master.probe("/readyz")).status]).toEqual([200, 503]);
  const other = await eventually(() => refusal("/_node/_found", { node_id: "another" }));
  expect(other).toEqual([409, expect.stringContaining("not [another]")]);

  await master.ok("POST", "/_node/_found", { node_id });
  await master.ready();
  expect(await master.status()).toMatchObject({
    cluster_uuid: (await master.ok("GET", "/")).cluster_uuid,
    master: "master-0",
    etcd: { has_data: true, may_found: false, authorities: digestOf(cluster.client.ca), restore_id: null },
  });
  expect(await refusal("/_node/_found", { node_id })).toEqual([409, expect.stringContaining("founds no other")]);
});

test("a node whose certificate has expired joins once its files are replaced", async () => {
  expect((await hot.status()).master).toBeNull();
  await expect(
    eventually(() =>
      hot.request("GET", "/").catch((error) => (error.code === "ECONNREFUSED" ? Promise.reject(error) : error.code)),
    ),
  ).resolves.toBe("CERT_HAS_EXPIRED");
  expect((await hot.probe("/readyz")).status).toBe(503);
  hot.install(await cluster.authority.issue());
  await hot.ready();
  await hot.ok("PUT", "/fish/_doc/1?refresh=true", { name: "cod" });
});

test("the admin port wants the cluster's certificate, and its own routes are nowhere else", async () => {
  const { cert, key } = await (await createAuthority()).issue();
  await expect(master.request("GET", "/", undefined, { cert, key })).rejects.toThrow();
  await expect(master.request("GET", "/", undefined, { cert: undefined, key: undefined })).rejects.toThrow();
  expect((await hot.request("POST", "/_node/etcd/_restart")).status).toBe(400);
  expect(await refusal("/_analyze", { text: "cod" })).toEqual([400, expect.stringContaining("has no workers")]);
  expect(await refusal("/_node/etcd/_reset", {})).toEqual([400, "[reset] requires [id]"]);
});

test("open and new connections outlast a change of the authority", async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const first = cluster.client;
  const overOldConnection = async (): Promise<unknown> => {
    const reply = await hot.request("PUT", "/fish/_doc/2", { name: "ling" }, { agent, ...first });
    expect(reply.status).toBeLessThan(300);
    return Object.values(agent.freeSockets).flat()[0]?.localPort;
  };
  const port = await overOldConnection();

  const authority = await createAuthority();
  const next = await authority.issue();
  const both = Buffer.concat([first.ca, Buffer.from("\n"), next.ca]);
  for (const node of cluster.nodes) node.install({ ca: both });
  expect((await master.status()).etcd!.authorities).toBe(digestOf(first.ca));
  await master.ok("POST", "/_node/etcd/_restart");
  await eventually(async () => expect((await master.status()).etcd!.authorities).toBe(digestOf(both)));
  await master.ready();
  for (const node of cluster.nodes) node.install({ ...(await authority.issue()), ca: both });
  for (const node of cluster.nodes) node.install({ ca: next.ca });
  cluster.client = next;

  expect((await hot.status()).tls.authorities).toBe(digestOf(next.ca));
  await master.ready();
  await hot.ok("PUT", "/boats");
  expect([await overOldConnection(), port]).toEqual([port, expect.any(Number)]);
  await expect(master.request("GET", "/", undefined, { ...first, ca: next.ca })).rejects.toThrow();
  agent.destroy();
});

test("a snapshot is restored once for each id", async () => {
  const names: string[] = [];
  while (names.length < 3) names.push((await master.ok("POST", "/_node/etcd/_snapshot")).snapshot);
  expect((await master.status()).etcd!.snapshots).toEqual(names.slice(1));
  await hot.ok("PUT", "/_template/late", { index_patterns: "late-*" });
  const missing = await refusal("/_node/etcd/_restore", { id: "one", snapshot: names[0] });
  expect(missing).toEqual([404, expect.stringContaining("has no snapshot")]);

  await master.ok("POST", "/_node/etcd/_restore", { id: "one", snapshot: names[2] });
  expect((await master.status()).etcd!.restore_id).toBe("one");
  await eventually(() => expect(master.log("serve")).toContain("etcd was restored from a backup"));
  await eventually(async () => expect((await hot.request("GET", "/_template/late")).status).toBe(404));
  const pid = etcdPid();
  await master.ok("POST", "/_node/etcd/_restore", { id: "one", snapshot: names[2] });
  expect(() => process.kill(pid, 0)).not.toThrow();
});

test("a member that is reset waits, and a data node stays ready without a master", async () => {
  await hot.ready();
  await master.ok("POST", "/_node/etcd/_reset", { id: "two" });
  expect((await master.status()).etcd).toMatchObject({ has_data: false, authorities: null, restore_id: "two" });
  const probes = [master.probe("/livez"), master.probe("/readyz"), hot.probe("/readyz")];
  expect((await Promise.all(probes)).map(({ status }) => status)).toEqual([200, 503, 200]);
  expect(await refusal("/_node/etcd/_restore", { id: "three" })).toEqual([409, expect.stringContaining("no database")]);

  process.kill(master.process("etcd").pid, "SIGTERM");
  expect(await master.process("etcd").exited).toBe(0);
  expect(await refusal("/_node/etcd/_restart")).toEqual([503, expect.stringContaining("no [trawl etcd] answers")]);
});
