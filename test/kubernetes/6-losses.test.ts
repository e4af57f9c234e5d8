import type { Masters } from "../../node/http/admin-api.js";
import type { Reply } from "../support/start-node.js";
import { CLIENT_POD } from "./harness/client-pod.js";
import { apply, execute, kubectl, listPods, setup, timed, until } from "./harness/kubernetes.js";
import { operatorPod } from "./harness/operator.js";
import { manifest, sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();

async function members(): Promise<Masters["members"]> {
  return ((await logs.ok("GET", "/_cluster/masters")) as Masters).members;
}

async function loseVolumes(...pods: string[]): Promise<void> {
  await kubectl("delete", "pvc", ...pods.map((pod) => `data-${pod}`), "--wait=false");
  await kubectl("delete", "pods", ...pods, "--grace-period=1");
}

/** Runs `job` under load. It must be the same cluster afterwards, with three voting masters. */
async function expectToOutlive(job: (index: string) => Promise<void>, settings = {}): Promise<void> {
  const id = await logs.id();
  await logs.underLoad(({ index }) => job(index), settings);
  expect([await logs.id(), (await logs.read())!.status!.clusterId]).toEqual([id, id]);
  expect((await members()).map(({ learner, serving }) => !learner && serving)).toEqual([true, true, true]);
}

test("scenario 6: after every pod is deleted at once, the same cluster returns green", async () => {
  await expectToOutlive(async () => {
    await kubectl("delete", "pods", `--selector=${logs.selector}`, "--grace-period=1");
    await timed("from a full stop to green", () => logs.green());
  });
});

test("scenario 7: master 0 loses its volume, and joins as a new member", async () => {
  const memberId = async () => (await members()).find(({ name }) => name === "logs-master-0")!.id;
  const old = await memberId();
  await expectToOutlive(async () => {
    await loseVolumes("logs-master-0");
    await timed("replacing the member", () => logs.green());
  });
  expect(await memberId()).not.toBe(old);
});

test("scenario 10: a resource that is deleted and applied again has its documents and its password", async () => {
  const [{ spec }, { password }] = [(await logs.read())!, await logs.secret("admin")];
  await expectToOutlive(async () => {
    await kubectl("delete", "searchcluster", "logs");
    await until(async () => expect((await logs.pods()).length).toBe(0));
    await apply(manifest("logs", spec));
    await timed("from apply to green", () => logs.green());
  });
  expect((await logs.secret("admin")).password).toBe(password);
});

test("after two of three masters lose their volumes, the documented restore loses no acknowledged write", async () => {
  await expectToOutlive(async (index) => {
    await loseVolumes("logs-master-1", "logs-master-2");
    await until(async () => expect(await logs.condition("QuorumAvailable")).toMatchObject({ status: "False" }));
    await logs.change({ masters: { restore: { id: `test-${Date.now()}`, from: 0 } } });

    await timed("restoring etcd", () =>
      until(async () => {
        const health = await logs.ok("GET", "/_cluster/health?timeout=1s&wait_for_nodes=8");
        expect([health.status, (await members()).length]).toEqual(["red", 3]);
      }),
    );
    const { shards } = (await logs.ok("GET", `/${index}/_shard_stores`)).indices[index];
    const commands = Object.entries<Reply["body"]>(shards).map(([shard, { stores }]) => {
      const node = Object.keys(stores[0]).find((key) => stores[0][key].name);
      return { allocate_stale_primary: { index, shard: Number(shard), node, accept_data_loss: true } };
    });
    await logs.ok("POST", "/_cluster/reroute", { commands });
  });
  await logs.change({ masters: { restore: null } });
});

const labTest = setup.kubelab ? test : test.skip;

labTest("scenario 15: a Kubernetes node is deleted with its disks, and on request its pods get new ones", async () => {
  const ours = [CLIENT_POD, (await operatorPod()).metadata.name];
  const spared = (await listPods("")).filter(({ metadata }) => ours.includes(metadata.name));
  const { metadata, spec } = (await logs.pods("hot")).find((pod) =>
    spared.every((other) => other.spec!.nodeName !== pod.spec!.nodeName),
  )!;
  const host = spec!.nodeName!;
  const claimIds = async () => (await logs.claims()).map((claim) => claim.metadata.uid);
  const before = await claimIds();

  async function loseHost(): Promise<void> {
    await execute(setup.kubelab!, ["stop-node", host]);
    await kubectl("delete", "node", host);
    await until(async () => expect((await logs.condition("Degraded"))!.message).toMatch(/cannot be scheduled/));
    expect(await claimIds()).toEqual(before);
    await logs.change({ placement: { replaceLostVolumes: true } });
    await timed("replacing its volumes", () => logs.green());
    expect((await logs.pods("hot")).find((pod) => pod.metadata.name === metadata.name)!.spec!.nodeName).not.toBe(host);
  }
  await expectToOutlive(() => loseHost().finally(() => execute(setup.kubelab!, ["start-node", host])), {
    "unassigned.node_left.delayed_timeout": "10s",
  });
  // Its pods now crowd two machines, which other tests do not expect.
  await kubectl("delete", "searchcluster", "logs");
});
