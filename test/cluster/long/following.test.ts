import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../support/eventually.js";
import { documentsOf, expectIdentical, mixedBulk, startLink } from "../../support/following.js";
import type { Requester } from "../../support/secured-node.js";
import { startCluster, type TestCluster } from "../../support/start-cluster.js";

const PACE_MILLIS = 100;
const SHAPE = { masters: 1, hot: 2, warm: 0, coordinators: 1 };

const asking =
  (cluster: TestCluster): Requester =>
  (...request) =>
    cluster.request(...request);

test("a follower is identical to its leader after updates, deletes, a partition and a failover on each side", async () => {
  const [leader, follower] = await Promise.all([startCluster(SHAPE), startCluster(SHAPE)]);
  const link = await startLink(Number(new URL(leader.url).port));
  let round = 0;
  let isWriting = true;
  const rounds = (count: number): Promise<void> => {
    const target = round + count;
    return eventually(() => expect(round).toBeGreaterThanOrEqual(target), 20);
  };
  const stats = async () => (await follower.ok("GET", "/books/_ccr/stats")).indices[0];
  const uuid = async (): Promise<string> => (await follower.ok("GET", "/books")).books.settings.index.uuid;

  await leader.ok("PUT", "/books?wait_for_active_shards=all", { settings: { number_of_shards: 2 } });
  const writing = (async () => {
    while (isWriting) {
      await leader.ok("POST", "/books/_bulk", mixedBulk(round++));
      await sleep(PACE_MILLIS);
    }
  })();
  try {
    await rounds(5);
    await follower.ok("PUT", "/_cluster/settings", {
      persistent: { "cluster.remote.east.url": `http://127.0.0.1:${link.port}` },
    });
    await follower.ok("PUT", "/books/_ccr/follow", { remote_cluster: "east", leader_index: "books" });
    await follower.green();
    const first = await uuid();
    await rounds(10);

    // The leader's replica must have kept the history, since its primary is lost during the partition.
    link.cut();
    await eventually(async () => expect((await stats()).shards[0].read_exceptions).toHaveLength(1));
    await rounds(10);
    await leader.ok("POST", "/books/_flush");
    const lost = await leader.primaryNode("books");
    await leader.node(lost).kill();
    await rounds(10);
    expect(await leader.primaryNode("books")).not.toBe(lost);
    link.heal();

    const lostHere = await follower.primaryNode("books");
    await rounds(10);
    await follower.node(lostHere).kill();
    await rounds(10);
    await Promise.all([leader.node(lost).start(), follower.node(lostHere).start()]);
    await leader.green();
    await follower.green();

    // This time the follower is reading, and no write comes after to move the global checkpoint.
    await rounds(10);
    isWriting = false;
    await writing;
    await leader.node(await leader.primaryNode("books")).kill();

    const documents = await expectIdentical(asking(leader), asking(follower), "books");
    expect(documents.length).toBeGreaterThan(100);
    await eventually(async () => expect((await stats()).total_global_checkpoint_lag).toBe(0));
    for (const name of ["hot-0", "hot-1"]) {
      expect(await documentsOf(asking(follower), "books", `_only_nodes:${name}`)).toEqual(documents);
    }
    expect(await uuid()).toBe(first);

    // A fresh copy takes the follower's place only with its replicas.
    await leader.ok("DELETE", "/books");
    await leader.ok("POST", "/books/_bulk", mixedBulk(0));
    await expectIdentical(asking(leader), asking(follower), "books");
    expect((await follower.copies("books")).map(({ state }) => state)).toEqual(["STARTED", "STARTED"]);
    expect(await documentsOf(asking(follower), ".superseded-*")).toEqual(documents);
  } finally {
    isWriting = false;
    link.close();
  }
}, 300_000);

test("following and auto-follow go on through a change of master on each side", async () => {
  const shape = { ...SHAPE, masters: 3, hot: 1 };
  const [leader, follower] = [await startCluster(shape), await startCluster(shape)];
  await leader.ok("POST", "/books/_bulk", mixedBulk(0));
  await follower.ok("PUT", "/_cluster/settings", { persistent: { "cluster.remote.east.url": leader.url } });
  await follower.ok("PUT", "/books/_ccr/follow", { remote_cluster: "east", leader_index: "books" });
  await follower.ok("PUT", "/_ccr/auto_follow/new", { remote_cluster: "east", leader_index_patterns: ["new-*"] });
  await expectIdentical(asking(leader), asking(follower), "books");
  const before = (await follower.ok("GET", "/books")).books.settings.index.uuid;

  for (const [at, cluster] of [follower, leader].entries()) {
    await cluster.node(await cluster.master()).kill();
    // Each round has a new field, which both masters must put into the mapping.
    await leader.ok("POST", "/books/_bulk", mixedBulk(1 + at));
    await leader.ok("POST", `/new-${at}/_bulk`, mixedBulk(0));
    for (const index of ["books", `new-${at}`]) await expectIdentical(asking(leader), asking(follower), index);
  }
  const { settings, mappings } = (await follower.ok("GET", "/books")).books;
  expect([settings.index.uuid, mappings]).toEqual([before, (await leader.ok("GET", "/books")).books.mappings]);
}, 300_000);
