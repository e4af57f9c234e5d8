import type { Node, StatefulSet, StorageClass } from "../../operator/api/kubernetes.js";
import { BUILT_IN } from "../../operator/kube/resource-types.js";
import { CLIENT_POD } from "./harness/client-pod.js";
import {
  api,
  apply,
  execute,
  kubectl,
  listPods,
  namespace,
  report,
  setup,
  timed,
  until,
} from "./harness/kubernetes.js";
import { operatorPod } from "./harness/operator.js";
import { sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();

async function scaleTo(replicas: number): Promise<void> {
  await logs.change({ data: { hot: { replicas } } });
  await logs.green();
}

test("scenario 19: copies are spread over zones, and outlive the loss of one", async () => {
  // Some pods now share a machine and may, so only the zones keep two copies apart.
  await logs.change({ placement: { sameHost: "Allow" } });
  await scaleTo(5);
  const { items: hosts } = await api.list<Node>(BUILT_IN.Node, {});
  const zoneOfHost = new Map(
    hosts.map(({ metadata }) => [metadata.name, metadata.labels!["topology.kubernetes.io/zone"]]),
  );
  const pods = await listPods("");
  const zoneOf = new Map(pods.map(({ metadata, spec }) => [metadata.name, zoneOfHost.get(spec!.nodeName!)]));
  const spared = [zoneOf.get(CLIENT_POD), zoneOf.get((await operatorPod()).metadata.name)];
  const zone = (await logs.pods("hot"))
    .map((pod) => zoneOf.get(pod.metadata.name))
    .find((each) => !spared.includes(each));
  if (!zone) throw new Error("this test needs nodes in three zones");
  const lost = (await logs.pods()).map((pod) => pod.metadata.name).filter((name) => zoneOf.get(name) === zone);

  await logs.underLoad(
    async (load) => {
      const copies = await logs.copies(load.index);
      expect(new Set(copies.map(({ shard, node }) => `${shard} ${zoneOf.get(node!)}`)).size).toBe(20);
      if (!setup.kubelab) {
        report("outside the lab, the zone's pods are deleted in place of a power cut");
        return void (await kubectl("delete", "pods", ...lost, "--grace-period=1"));
      }
      const [host] = [...zoneOfHost].find(([, each]) => each === zone)!;
      await execute(setup.kubelab, ["stop-node", host]);
      try {
        await until(async () => {
          const started = (await logs.copies(load.index)).filter(({ state }) => state === "STARTED");
          expect(started.filter(({ node }) => lost.includes(node!))).toEqual([]);
          expect(new Set(started.map(({ shard }) => shard)).size).toBe(10);
        });
        await until(() => load.progress());
      } finally {
        await execute(setup.kubelab, ["start-node", host]);
      }
    },
    { number_of_shards: 10 },
  );
  await logs.change({ placement: null });
});

test("scaling down drains each node first, and removes its volume", async () => {
  await scaleTo(5);
  const failures = await logs.underLoad(
    async ({ index }) => {
      expect((await logs.copies(index)).map(({ node }) => node)).toContain("logs-hot-4");
      await timed("from 5 nodes to 3", () => scaleTo(3));
    },
    // Any copy that was not moved in time would be lost.
    { number_of_shards: 10, number_of_replicas: 0 },
  );
  expect(failures).toEqual([]);
  expect((await logs.claims("hot")).map(({ metadata }) => metadata.name)).toEqual(
    [0, 1, 2].map((ordinal) => `data-logs-hot-${ordinal}`),
  );
});

/** Makes a class like the present one, which allows expansion. Resolves to the present size in GiB. */
async function makeOwnClass(): Promise<number> {
  const [claim] = await logs.claims("hot");
  const present = await api.get<StorageClass>(BUILT_IN.StorageClass, { name: claim.spec!.storageClassName! });
  await apply({ ...present, metadata: { name: namespace }, allowVolumeExpansion: true });
  return parseInt(claim.spec!.resources!.requests!.storage);
}

async function storeOn(size: string): Promise<void> {
  await logs.change({ data: { hot: { storage: { size, className: namespace } } } });
  await logs.green();
  const volumes = (await logs.claims("hot")).map(({ spec }) => [spec!.storageClassName, spec!.resources!.requests]);
  expect(volumes).toEqual(Array(3).fill([namespace, { storage: size }]));
}

test("scenario 16: a smaller size in another class replaces the volumes one by one", async () => {
  const gib = await makeOwnClass();
  const failures = await logs.underLoad(async () => {
    await timed("replacing 3 volumes", () => storeOn(`${gib - 1}Gi`));
  });
  expect(failures).toEqual([]);
});

test("scenario 16: a larger size grows each claim in place, and restarts no pod", async () => {
  const gib = await makeOwnClass();
  await storeOn(`${gib}Gi`);
  const claimIds = async () => (await logs.claims("hot")).map(({ metadata }) => metadata.uid);
  const before = [await logs.incarnations(), await claimIds()];
  await storeOn(`${gib + 10}Gi`);
  expect([await logs.incarnations(), await claimIds()]).toEqual(before);
  const set = await api.get<StatefulSet>(BUILT_IN.StatefulSet, { namespace, name: "logs-hot" });
  expect(set!.spec!.volumeClaimTemplates![0].spec!.resources!.requests).toEqual({ storage: `${gib + 10}Gi` });
  const owners = (await logs.pods("hot")).map(({ metadata }) => metadata.ownerReferences![0].uid);
  expect(owners).toEqual(Array(3).fill(set!.metadata.uid));
});
