import type { Content } from "../../../../operator/api/contents/content-kind.js";
import type { Observed } from "../../../../operator/plan/observed.js";
import { plan } from "../../../../operator/plan/plan.js";
import { World } from "./model/world.js";

const SPEC = {
  masters: { replicas: 1 },
  data: { hot: { replicas: 2, storage: { size: "20Gi" } } },
  snapshots: { s3: { bucket: "backups", region: "eu-north-1" }, schedule: "0 2 * * *" },
};

async function start(spec: object): Promise<World> {
  const world = new World();
  for (const host of ["a", "b"]) world.kubernetes.addHost(host);
  world.edit({ ...SPEC, ...spec });
  await world.settle(5);
  return world;
}

const serves = ({ store }: World): boolean => store.get("StatefulSet", "logs-coordinator") !== undefined;

function report(world: World, phase: string, clusterId = world.cluster!.status!.clusterId): Promise<unknown> {
  world.children.restore = { ...world.children.restore!, status: { phase, clusterId } };
  return world.settle(5);
}

test("a new cluster serves no client and takes no snapshot before its own is restored, and restores only once", async () => {
  const world = await start({ startFrom: {} });
  expect(world.children.restore!.spec).toEqual({ cluster: "logs", repository: "snapshots", includeGlobalState: true });
  for (const [phase, clusterId] of [["Restoring"], ["Refused"], ["Ready", "an-earlier-cluster"]]) {
    await report(world, phase, clusterId);
    expect(serves(world)).toBe(false);
    expect(world.children.repository!.spec).not.toHaveProperty("schedule");
    expect(world.cluster!.status!.conditions![0]).toMatchObject({ status: "False", reason: "RestoringSnapshot" });
  }
  await report(world, "Ready");
  expect([serves(world), world.children.restore]).toEqual([true, undefined]);
  expect(world.children.repository!.spec).toMatchObject({ schedule: "0 2 * * *" });

  world.kubernetes.deleteResource("logs");
  world.children.repository = undefined;
  world.edit({ ...SPEC, startFrom: {} });
  await world.settle(35);
  expect([serves(world), world.children.restore]).toEqual([true, undefined]);
});

test("a cluster that exists ignores startFrom, and one that waits starts empty once it is removed", async () => {
  const old = await start({});
  old.edit({ startFrom: {} });
  await old.settle(5);
  expect(old.children.restore).toBeUndefined();

  const waiting = await start({ startFrom: {} });
  waiting.edit({ startFrom: null, snapshots: null });
  await waiting.settle(5);
  expect([serves(waiting), waiting.children]).toEqual([true, {}]);
});

test("a repository of someone else's is left alone, and missing CRDs are named", async () => {
  const observed = (await start({})).observe();
  const { repository } = observed.children as { repository: Content };
  const planFor = (children: Observed["children"]) => plan({ ...observed, children });
  const theirs = { ...repository, metadata: { ...repository.metadata, ownerReferences: [], annotations: {} } };
  expect(planFor({ repository })).toEqual({ steps: [], waits: [] });
  expect(planFor({ repository: theirs })).toMatchObject({ steps: [], waits: [{ reason: "NameTaken" }] });
  expect(planFor("unknown")).toMatchObject({ steps: [], waits: [{ reason: "CannotWatch" }] });
});
