import { eventually } from "../support/eventually.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import type { Reply } from "../support/start-node.js";

const STREAM = "logs-app-default";
const BATCH = Array.from({ length: 5 }, () => [{ create: {} }, { "@timestamp": 0, message: "a line" }]).flat();
const PHASES = {
  hot: { actions: { rollover: { max_docs: 1 } } },
  warm: {
    actions: {
      allocate: { number_of_replicas: 0 },
      shrink: { number_of_shards: 1 },
      forcemerge: { max_num_segments: 1, index_codec: "best_compression" },
    },
  },
};
let cluster: TestCluster;

const explain = async (): Promise<Reply["body"][]> =>
  Object.values((await cluster.ok("GET", `/${STREAM}/_ilm/explain`)).indices);
const putPolicy = (name: string, phases: object): Promise<unknown> =>
  cluster.ok("PUT", `/_ilm/policy/${name}`, { policy: { phases } });
const allocate = (which: string | null): Promise<unknown> =>
  cluster.ok("PUT", "/_cluster/settings", { persistent: { "cluster.routing.allocation.enable": which } });
const useForNewIndices = (policy: string): Promise<unknown> =>
  cluster.ok("PUT", "/_component_template/logs@custom", {
    template: { settings: { number_of_shards: 2, "lifecycle.name": policy } },
  });

beforeAll(async () => {
  cluster = await startCluster({
    masters: 3,
    hot: 2,
    warm: 1,
    settings: { "indices.lifecycle.poll_interval": "200ms" },
  });
});

test("a policy goes on under the next master, and every count is right meanwhile", async () => {
  await putPolicy("ages", PHASES);
  await useForNewIndices("ages");
  await cluster.ok("PUT", `/_data_stream/${STREAM}`);
  // Only the first index ages. The one that follows it takes the writes to the end.
  await useForNewIndices("logs");
  await cluster.green();
  // Nothing may move for now, so that the master is certain to die in the middle of the policy.
  await allocate("new_primaries");

  const problems: string[] = [];
  let [sent, acknowledged, reads, isRunning] = [0, 0, 0, true];
  const write = async (): Promise<void> => {
    sent += BATCH.length / 2;
    const { status, body, text } = await cluster.request("POST", `/${STREAM}/_bulk?refresh`, BATCH);
    if (status === 200 && !body.errors) acknowledged = sent;
    else problems.push(text);
  };
  const read = async (): Promise<void> => {
    const least = acknowledged;
    const { body, text } = await cluster.request("GET", `/${reads++ % 2 === 0 ? STREAM : "logs-*"}/_count`);
    if (!(body.count >= least && body.count <= sent && body._shards.failed === 0)) {
      problems.push(`expected ${least} to ${sent}: ${text}`);
    }
  };
  const loops = [write, read].map(async (work) => {
    while (isRunning) await work();
  });

  try {
    await eventually(async () => expect((await explain())[0].phase).toBe("warm"), 20);
    const master = await cluster.master();
    await allocate(null);
    await cluster.node(master).kill();
    const done = { index: expect.stringMatching(/^shrink-/), phase: "warm", action: "complete" };
    await eventually(async () => expect(await explain()).toContainEqual(expect.objectContaining(done)));
  } finally {
    isRunning = false;
    await Promise.all(loops);
  }
  expect(problems).toEqual([]);
  expect((await cluster.ok("GET", `/${STREAM}/_count`)).count).toBe(acknowledged);

  const [shrunk, writer] = (await cluster.ok("GET", `/_resolve/index/${STREAM}`)).data_streams[0].backing_indices;
  expect(await cluster.copies(shrunk)).toMatchObject([{ node: "warm-0" }]);
  expect((await cluster.copies(writer)).filter(({ node }) => node === "warm-0")).toEqual([]);
  await putPolicy("ages", { ...PHASES, delete: { actions: { delete: {} } } });
  await eventually(async () => {
    expect(await cluster.ok("GET", "/_cat/indices?expand_wildcards=all&format=json&h=index")).toEqual([
      { index: writer },
    ]);
  });
});
