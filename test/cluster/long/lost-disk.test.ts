import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { eventually } from "../../support/eventually.js";
import { startCluster } from "../../support/start-cluster.js";

test("the shards of a lost disk recover from their peers, and its old copies are not trusted when it returns", async () => {
  const cluster = await startCluster();
  const [node, peer] = [cluster.node("hot-0"), cluster.node("hot-1")];
  const home = join(cluster.directory, "hot-0");
  const [first, second, config] = ["data", "second", "config.yml"].map((name) => join(home, name));
  await node.stop();
  writeFileSync(config, stringify({ ...parse(readFileSync(config, "utf8")), "path.data": [first, second] }));
  await node.start();
  await cluster.green();
  await cluster.ok("PUT", "/books", { settings: { number_of_shards: 2, number_of_replicas: 1 } });
  await cluster.green();
  const add = () => cluster.ok("POST", "/books/_bulk?refresh=true", '{"index":{}}\n{}\n'.repeat(40));
  await add();
  const [uuid] = readdirSync(join(first, "indices"));
  const shardsOn = (disk: string) => readdirSync(join(disk, "indices", uuid)).filter((name) => /^\d$/.test(name));
  const [[lost], [spared]] = [shardsOn(first), shardsOn(second)];
  const failures = () => cluster.log("hot-0").filter((line) => line.includes("a shard failed"));

  renameSync(first, `${first}.away`);
  writeFileSync(first, "");
  await eventually(() => expect(shardsOn(second)).toEqual(["0", "1"]));
  await cluster.green();
  expect(new Set(failures().map((line) => String(JSON.parse(line).shard)))).toEqual(new Set([lost]));
  await add();
  expect((await cluster.ok("GET", "/books/_count?preference=_only_nodes:hot-0")).count).toBe(80);

  // The node is in sync, but on the disk that is now away. The one that is back lacks the last 40 documents.
  await Promise.all([peer.kill(), node.kill()]);
  rmSync(first);
  renameSync(`${first}.away`, first);
  renameSync(second, `${second}.away`);
  const earlier = failures().length;
  await node.start();
  for (const shard of [lost, spared]) {
    const isRefusal = (line: string) => line.includes(`"shard":${shard}`) && line.includes("in-sync copy");
    await eventually(() => expect(failures().slice(earlier).some(isRefusal)).toBe(true));
  }
  await peer.start();
  await cluster.green();
  expect((await cluster.ok("GET", "/books/_count?preference=_only_nodes:hot-0")).count).toBe(80);
});
