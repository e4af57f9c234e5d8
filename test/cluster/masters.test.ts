import { rmSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { startCluster } from "../support/start-cluster.js";

interface Member {
  readonly id: string;
  readonly name: string;
  readonly peer_urls: string[];
  readonly learner: boolean;
  readonly serving: boolean;
}

const cluster = await startCluster({ masters: 3, hot: 1 });

async function members(): Promise<Member[]> {
  const listed: Member[] = (await cluster.ok("GET", "/_cluster/masters")).members;
  return listed.sort((a, b) => a.name.localeCompare(b.name));
}

test("bad requests name their cause", async () => {
  const added = await cluster.request("POST", "/_cluster/masters", { peer_url: "master-3" });
  expect(added).toMatchObject({ status: 400, text: expect.stringContaining("[peer_url]") });
  const removed = await cluster.request("DELETE", "/_cluster/masters/master-9");
  expect(removed).toMatchObject({ status: 404, text: expect.stringContaining("[master-9]") });
});

test("the founder loses its volume, founds nothing, and is replaced as a new member", async () => {
  await cluster.ok("PUT", "/kept", { settings: { number_of_replicas: 0 } });
  const { cluster_uuid } = await cluster.ok("GET", "/");
  await Promise.all([cluster.node("master-0").kill(), cluster.etcd("master-0").kill()]);
  rmSync(join(cluster.directory, "master-0", "data"), { recursive: true });
  cluster.etcd("master-0").start();
  cluster.node("master-0").start();
  const lost = await eventually(async () => {
    const listed = await members();
    expect(listed.map(({ serving }) => serving)).toEqual([false, true, true]);
    return listed[0];
  });

  await eventually(() => cluster.ok("DELETE", "/_cluster/masters/master-0"));
  const added = await eventually(() => cluster.ok("POST", "/_cluster/masters", { peer_url: lost.peer_urls[0] }));
  const learner = added.members.find((member: Member) => member.learner);
  expect(learner.id).not.toBe(lost.id);
  await eventually(() => cluster.ok("POST", `/_cluster/masters/${learner.id}/_promote`));
  await cluster.green();

  // The majority now depends on the new member.
  await Promise.all([cluster.node("master-1").kill(), cluster.etcd("master-1").kill()]);
  await cluster.ok("DELETE", "/kept");
  expect(await cluster.ok("GET", "/")).toMatchObject({ cluster_uuid });
});
