import { execute, isReady, namespace, report, setup, timed, until, watching } from "./harness/kubernetes.js";
import { sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();
const newConfig = () => ({ config: { "node.attr.roll": String(Date.now()) } });

async function podsDown(tier?: string): Promise<string[]> {
  return (await logs.pods(tier)).filter((pod) => !isReady(pod)).map(({ metadata }) => metadata.name);
}

/** Runs `job`, and resolves to the most pods that were seen down at once. */
async function mostDown(job: () => Promise<unknown>): Promise<number> {
  const wanted = (await logs.pods()).length;
  let most = 0;
  await watching(async () => void (most = Math.max(most, wanted - (await logs.pods()).filter(isReady).length)), job);
  return most;
}

/** The change must replace each pod of the tier, one at a time, with no failed request and no shard moved. */
async function expectCleanRoll(change: object, tier?: string): Promise<void> {
  const failures = await logs.underLoad(async ({ index }) => {
    const places = async () =>
      (await logs.copies(index)).flatMap(({ shard, node }) => (node ? `${shard} ${node}` : []));
    const [before, pods] = [await places(), await logs.incarnations(tier)];
    const seen = new Set<string>();
    async function roll(): Promise<void> {
      const seconds = await timed(`rolling ${pods.length} pods`, () => logs.change(change).then(() => logs.green()));
      report(`per pod: ${(seconds / pods.length).toFixed(1)} s`);
    }
    const look = async () => (await places()).forEach((place) => seen.add(place));
    expect(await mostDown(() => watching(look, roll))).toBe(1);
    expect([...seen].sort()).toEqual(before.sort());
    expect((await logs.incarnations(tier)).filter((pod) => pods.includes(pod))).toEqual([]);
  });
  expect(failures).toEqual([]);
}

const REFUSED = /disruption budget/;

function evict(name: string): Promise<string> {
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
  const path = `/api/v1/namespaces/${namespace}/pods/${name}/eviction`;
  return execute("kubectl", ["create", `--raw=${path}`, "--filename=-"], JSON.stringify(eviction));
}

test("[short] a change to the coordinators' settings restarts only them, and fails no request", async () => {
  const others = [await logs.incarnations("master"), await logs.incarnations("hot")];
  await expectCleanRoll({ coordinators: newConfig() }, "coordinator");
  expect([await logs.incarnations("master"), await logs.incarnations("hot")]).toEqual(others);
});

test("scenario 4: a rolling upgrade under load fails no request and moves no shard", async () => {
  if (!setup.nextTag) {
    report("without --next-tag, a setting changes in place of the version");
    return expectCleanRoll(newConfig());
  }
  const version = (await logs.read())!.spec.version === setup.nextTag ? setup.image.split(":").at(-1) : setup.nextTag;
  await expectCleanRoll({ version });
  expect((await logs.read())!.status!.version).toBe(version);
});

test("scenario 1: a template that cannot be scheduled takes down one pod, and its correction brings it back", async () => {
  const failures = await logs.underLoad(async (load) => {
    const most = await mostDown(async () => {
      await logs.change({ data: { hot: { podTemplate: { spec: { nodeSelector: { disk: "none-such" } } } } } });
      await until(async () => expect((await logs.condition("Progressing"))!.message).toMatch(/logs-hot-\d.*match/));
      await load.progress(20);
      await logs.change({ data: { hot: { podTemplate: null } } });
      await logs.green();
    });
    expect(most).toBe(1);
  });
  expect(failures).toEqual([]);
});

test("scenario 17: a yellow cluster lets a coordinator and a sick pod be evicted, but not a last copy", async () => {
  async function evictFromYellow(index: string): Promise<void> {
    const sick = await until(async () => {
      const crashing = (await logs.pods("hot")).filter(({ status }) => status?.containerStatuses?.[0].restartCount);
      return crashing.find((pod) => !isReady(pod))!.metadata.name;
    });
    const copies = await logs.copies(index);
    const { shard } = copies.find(({ state }) => state === "UNASSIGNED")!;
    const holder = copies.find((copy) => copy.shard === shard && copy.primary)!.node!;
    await expect(evict(holder)).rejects.toThrow(REFUSED);
    await until(() => evict("logs-coordinator-0"));
    await evict(sick);
    await expect(evict(holder)).rejects.toThrow(REFUSED);
    expect(await podsDown("hot")).not.toContain(holder);
  }
  const failures = await logs.underLoad(async ({ index }) => {
    await logs.change({ data: { hot: { config: { "no.such.setting": "x" } } } });
    await evictFromYellow(index).finally(() => logs.change({ data: { hot: { config: null } } }));
  });
  expect(failures).toEqual([]);
});
