import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { eventually } from "../support/eventually.js";
import { startCluster } from "../support/start-cluster.js";

test("after etcd is restored from a backup, a shard waits for its most advanced copy to be chosen", async () => {
  const cluster = await startCluster({ masters: 1, hot: 2 });
  const config = parse(readFileSync(join(cluster.directory, "master-0", "config.yml"), "utf8"));
  const [backup, dataDirectory] = [join(cluster.directory, "backup.db"), join(config["path.data"], "etcd")];
  const etcdctl = (...args: string[]): unknown => execFileSync("etcdctl", args, { stdio: "pipe" });
  await cluster.ok("PUT", "/fish/_doc/1", { name: "cod" });
  await cluster.green();
  etcdctl(`--endpoints=${config["etcd.endpoints"][0]}`, "snapshot", "save", backup);

  const stale = await cluster.primaryNode("fish");
  await cluster.node(stale).kill();
  const late = await cluster.ok("PUT", "/fish/_doc/2", { name: "ling", depth: 300 });
  const current = await cluster.primaryNode("fish");
  await cluster.ok("PUT", "/boats/_doc/1", { name: "Maud" });
  const { uuid } = (await cluster.ok("GET", "/boats/_settings")).boats.settings.index;

  await cluster.etcd("master-0").kill();
  await cluster.node("master-0").kill();
  rmSync(dataDirectory, { recursive: true });
  const peerUrl = config["etcd.peer_url"];
  etcdctl(
    ...["snapshot", "restore", backup, "--name=master-0", `--data-dir=${dataDirectory}`],
    ...[`--initial-cluster=master-0=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`],
    "--initial-cluster-token=restore-1",
  );
  await Promise.all(
    [cluster.etcd("master-0"), cluster.node("master-0"), cluster.node(stale)].map((each) => each.start()),
  );
  await eventually(() => cluster.expectHealth());

  expect((await cluster.ok("GET", "/_cluster/health")).status).toBe("red");
  expect(await cluster.ok("GET", "/_cluster/allocation/explain")).toMatchObject({
    unassigned_info: { reason: "CLUSTER_RECOVERED" },
    can_allocate: "no_valid_shard_copy",
    allocate_explanation: expect.stringContaining("restored from a backup"),
  });
  const { stores } = (await cluster.ok("GET", "/_shard_stores")).indices.fish.shards[0];
  const nodes = stores.map((store: object) => Object.values(store)[0].name);
  expect(nodes).toEqual([current, stale]);
  expect(stores).toMatchObject([
    { primary_term: late._primary_term, max_seq_no: 1 },
    { primary_term: 1, max_seq_no: 0 },
  ]);

  await cluster.ok("PUT", "/fish/_mapping", { properties: { depth: { type: "long" } } });
  const command = { index: "fish", shard: 0, node: nodes[0], accept_data_loss: true };
  await cluster.ok("POST", "/_cluster/reroute", { commands: [{ allocate_stale_primary: command }] });
  await cluster.green();
  const next = await cluster.ok("PUT", "/fish/_doc/3?refresh=true", { name: "tusk", depth: 400 });
  expect(next._primary_term).toBeGreaterThan(late._primary_term);
  for (const node of nodes) {
    const { hits } = await cluster.ok("POST", `/fish/_search?preference=_only_nodes:${node}`, {
      query: { range: { depth: { gte: 300 } } },
      sort: "depth",
      seq_no_primary_term: true,
    });
    expect(hits.hits).toMatchObject([late, next].map(({ _id, _primary_term }) => ({ _id, _primary_term })));
  }
  expect((await cluster.request("GET", "/boats")).status).toBe(404);
  const { "path.data": dataPath } = parse(readFileSync(join(cluster.directory, current, "config.yml"), "utf8"));
  expect(existsSync(join(dataPath, "indices", uuid, "0", "commit"))).toBe(true);
});
