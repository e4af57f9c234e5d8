/** Three real members of etcd. Each test goes on from the one before. */
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../support/eventually.js";
import { ManagedCluster, type ManagedNode } from "../harness/managed-cluster.js";

const cluster = new ManagedCluster();
let hot: ManagedNode;

function etcdctl(master: ManagedNode, args: readonly string[], input?: string): string {
  const [cert, key, ca] = ["cert", "key", "ca"].map((part) => join(master.home, `${part}.pem`));
  const flags = [
    `--endpoints=https://${master.address("etcdClient")}`,
    `--cert=${cert}`,
    `--key=${key}`,
    `--cacert=${ca}`,
  ];
  return execFileSync("etcdctl", [...flags, ...args], { input, encoding: "utf8", stdio: "pipe" });
}

/** Adds the other masters to the restored one, chooses the primary, and checks that no document is lost. */
async function rebuildAround(restored: ManagedNode, uuid: string): Promise<void> {
  for (const other of cluster.masters) if (other !== restored) await cluster.addMember(other, restored);
  for (const node of cluster.nodes) await node.ready();
  const { members } = await restored.ok("GET", "/_cluster/masters");
  expect(members).toMatchObject(cluster.masters.map(() => ({ learner: false, serving: true })));
  expect(await restored.ok("GET", "/")).toMatchObject({ cluster_uuid: uuid });
  expect(await restored.ok("GET", "/_cluster/health")).toMatchObject({ status: "red" });
  const command = { index: "fish", shard: 0, node: hot.name, accept_data_loss: true };
  await eventually(() => restored.ok("POST", "/_cluster/reroute", { commands: [{ allocate_stale_primary: command }] }));
  await eventually(async () => expect((await hot.ok("GET", "/fish/_count")).count).toBe(2));
}

beforeAll(async () => {
  await cluster.prepare({ masters: 3, data: 1, settings: { "etcd.quota": "8mb" } });
  [hot] = cluster.data;
  cluster.start();
  await cluster.form();
  await hot.ok("PUT", "/fish/_doc/1?refresh=true", { name: "cod" });
});
afterAll(() => cluster.stop());

test("every member takes a snapshot by itself", async () => {
  for (const master of cluster.masters) {
    await eventually(async () => expect((await master.status()).etcd!.snapshots).toHaveLength(1));
  }
});

test("an etcd that has run out of space is defragmented, and takes writes again", async () => {
  const [first] = cluster.masters;
  expect(() => {
    for (let i = 0; i < 40; i++) etcdctl(first, ["put", "ballast"], randomBytes(400_000).toString("hex"));
  }).toThrow("database space exceeded");
  const logs = (): string => cluster.masters.map((master) => master.log("etcd")).join("");
  await eventually(() => expect(logs()).toContain('"members":3,"wasOutOfSpace":true'));
  expect(etcdctl(first, ["alarm", "list"])).toBe("");
  await hot.ok("PUT", "/_template/after-the-alarm", { index_patterns: "late-*" });
});

test("a member whose etcd dies is started again", async () => {
  const pidOf = (): number => Number(readFileSync(join(cluster.masters[2].home, "etcd.pid"), "utf8"));
  const pid = pidOf();
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(pidOf()).not.toBe(pid));
  for (const master of cluster.masters) await master.ready();
});

test("after two masters lose their volumes, the third is restored from its own database", async () => {
  const [first, second, survivor] = cluster.masters;
  await hot.ok("PUT", "/fish/_doc/2?refresh=true", { name: "ling" });
  const { cluster_uuid } = await survivor.status();
  for (const lost of [first, second]) {
    await lost.kill();
    rmSync(join(lost.home, "data"), { recursive: true });
  }
  for (const lost of [first, second]) for (const command of ["serve", "etcd"] as const) lost.start(command);
  await eventually(async () => expect((await survivor.status()).master).toBeNull());

  await survivor.ok("POST", "/_node/etcd/_restore", { id: "first" });
  await rebuildAround(survivor, cluster_uuid!);
  expect((await hot.request("GET", "/_template/after-the-alarm")).status).toBe(200);
});

test("a working cluster goes back to a snapshot only once the other members are reset", async () => {
  const [first, ...others] = cluster.masters;
  const { cluster_uuid } = await first.status();
  const { snapshot } = await first.ok("POST", "/_node/etcd/_snapshot");
  await hot.ok("DELETE", "/_template/after-the-alarm");
  const early = await first.request("POST", "/_node/etcd/_restore", { id: "second", snapshot });
  expect([early.status, early.body.error.reason]).toEqual([409, expect.stringContaining("reset them first")]);

  for (const other of others) await other.ok("POST", "/_node/etcd/_reset", { id: "second" });
  await first.ok("POST", "/_node/etcd/_restore", { id: "second", snapshot });
  await rebuildAround(first, cluster_uuid!);
  expect((await hot.request("GET", "/_template/after-the-alarm")).status).toBe(200);
});
