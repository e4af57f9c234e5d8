import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import { Workload } from "./harness/workload.js";

const MASTERS = ["master-0", "master-1", "master-2"];
let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({ masters: 3, hot: 2 });
});

beforeEach(() => cluster.etcdHealthy());

async function successorOf(master: string): Promise<string> {
  return eventually(async () => {
    const elected = await cluster.master();
    expect(elected).not.toBe(master);
    return elected;
  });
}

test("the elected master, its etcd and a primary's node are killed at once", async () => {
  const workload = await Workload.start(cluster, "killed");
  const master = await cluster.master();
  const victims = [cluster.node(master), cluster.etcd(master), cluster.node(await cluster.primaryNode("killed"))];
  await Promise.all(victims.map((victim) => victim.kill()));
  await successorOf(master);
  await workload.progress();
  await Promise.all(victims.map((victim) => victim.start()));
  await cluster.green();
  await workload.progress();
  await workload.verify();
  expect(workload.failures).toEqual([]);
});

test("a frozen master is replaced, and undoes nothing when it thaws", async () => {
  const workload = await Workload.start(cluster, "frozen");
  const master = await cluster.master();
  const victims = [cluster.node(master), cluster.etcd(master)];
  for (const victim of victims) victim.freeze();
  await successorOf(master);
  await cluster.ok("PUT", "/frozen/_alias/made-meanwhile");
  await workload.progress();
  for (const victim of victims) victim.thaw();
  await cluster.green();
  await workload.progress();
  await workload.verify();
  expect(await cluster.ok("GET", "/frozen/_alias")).toEqual({ frozen: { aliases: { "made-meanwhile": {} } } });
  expect(workload.failures).toEqual([]);
});

test("a minority of masters decides nothing: writes fail clearly and reads go on", async () => {
  await cluster.ok("PUT", "/books/_doc/1?refresh=true", { title: "Moby-Dick" });
  const workload = await Workload.start(cluster, "minority", { timeout: "1s" });
  const master = await cluster.master();
  const victims = MASTERS.filter((name) => name !== master).flatMap((name) => [cluster.node(name), cluster.etcd(name)]);
  await Promise.all(victims.map((victim) => victim.kill()));

  const refused = await eventually(async () => {
    const reply = await cluster.request("DELETE", "/books/_doc/absent?timeout=100ms");
    expect(reply.status).toBe(503);
    return reply;
  });
  expect(refused.body.error.reason).toMatch(/master/);
  expect((await cluster.request("PUT", "/undecided?master_timeout=1s")).status).toBe(503);
  expect((await cluster.ok("GET", "/books/_doc/1"))._source).toEqual({ title: "Moby-Dick" });
  expect((await cluster.ok("GET", "/books/_search?q=moby")).hits.total.value).toBe(1);

  await Promise.all(victims.map((victim) => victim.start()));
  await cluster.green();
  await workload.progress();
  await workload.verify();
  expect((await cluster.request("HEAD", "/undecided")).status).toBe(404);
  expect(workload.failures.filter((failure) => failure.includes("searches"))).toEqual([]);
});
