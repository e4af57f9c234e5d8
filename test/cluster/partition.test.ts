import { eventually } from "../support/eventually.js";
import { Network } from "./harness/network.js";
import { NetworkedCluster } from "./harness/networked-cluster.js";
import { Workload } from "./harness/workload.js";

const HOSTS = ["north", "east", "west"];
const ONLY_ON = "index.routing.allocation.require._name";
let network: Network;
let cluster: NetworkedCluster;

beforeAll(async () => {
  network = new Network(HOSTS);
  cluster = new NetworkedCluster(network);
  await cluster.start();
});

afterEach(() => network?.heal());

afterAll(async () => {
  await cluster?.close();
  await network?.remove();
});

/** One shard with a copy on every host. Clients use all hosts, and reach them through any partition. */
async function workloadWithPrimaryOn(host: string, index: string): Promise<Workload> {
  const settings = { number_of_shards: 1, number_of_replicas: 0, [ONLY_ON]: host };
  const workload = await Workload.start(cluster, index, { settings, timeout: "500ms" });
  await cluster.ok("PUT", `/${index}/_settings`, { number_of_replicas: 2, [ONLY_ON]: null });
  await cluster.green();
  await workload.progress();
  return workload;
}

test("off loopback, a request needs the password", async () => {
  const authorization = `Basic ${Buffer.from("admin:wrong").toString("base64")}`;
  expect((await cluster.request("GET", "/", undefined, { authorization })).status).toBe(401);
});

test("scenario 18: a host cut off with the master and a primary acknowledges nothing, and the others go on", async () => {
  const victim = await cluster.master();
  const minority = cluster.through(victim);
  const majority = cluster.through(HOSTS.find((host) => host !== victim)!);
  const workload = await workloadWithPrimaryOn(victim, "isolated");

  network.isolate(victim);
  // Sent before the victim can know, so it takes the write as the primary. An answer may have to wait for the repair.
  const orphan = minority.request("PUT", "/isolated/_doc/orphan?timeout=500ms", { serial: workload.newInsert() });
  let orphanStatus: number | undefined;
  void orphan.then(({ status }) => (orphanStatus = status));
  await majority.left(victim);
  expect(await majority.primaryNode("isolated")).not.toBe(victim);
  await majority.ok("PUT", "/isolated/_doc/successor", { serial: workload.newInsert() });
  await workload.progress();
  expect([undefined, 503]).toContain(orphanStatus);
  expect((await minority.request("PUT", "/undecided?master_timeout=500ms")).status).toBe(503);
  expect((await minority.ok("GET", "/isolated/_count")).count).toBeGreaterThan(0);

  network.heal();
  await cluster.green();
  await orphan;
  await workload.progress();
  await workload.verify();
  expect((await minority.ok("GET", "/isolated/_doc/successor?preference=_only_local")).found).toBe(true);
  expect((await cluster.request("HEAD", "/undecided")).status).toBe(404);
});

test("a primary and a replica that lose each other, while both see the master, end up identical", async () => {
  const master = await cluster.master();
  const [primary, replica] = HOSTS.filter((host) => host !== master);
  const workload = await workloadWithPrimaryOn(primary, "separated");

  network.separate(primary, replica);
  await eventually(async () => {
    const started = (await cluster.through(master).copies("separated")).filter(({ state }) => state === "STARTED");
    expect(started.length).toBe(2);
  });
  await workload.progress(2);

  network.heal();
  await cluster.green();
  await workload.progress();
  await workload.verify();
});
