import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadSettings } from "../../../../node/cli/settings/load-settings.js";
import { nodeRoles } from "../../../../node/cli/settings/node-roles.js";
import { scratchDirectory } from "../../../support/start-node.js";

function configFile(contents: string): string {
  const path = join(scratchDirectory(), "trawl.yml");
  writeFileSync(path, contents);
  return path;
}

test("options win over -E, which wins over the file", async () => {
  const config = configFile(
    "node:\n  name: 007\n  attr.zone: a\nhttp.port: 1\ncluster.name: file\nnode.roles: [master, data]\n",
  );
  const { settings } = await loadSettings({ config, setting: ["cluster.name=a=b", "http.port=2"], port: "3" });
  expect(settings).toMatchObject({
    "node.name": "007",
    "node.attr.zone": "a",
    "cluster.name": "a=b",
    "http.port": "3",
    "path.data": resolve("data"),
  });
});

test("a setting of old versions is accepted with a warning", async () => {
  const { warnings } = await loadSettings({ setting: ["discovery.zen.minimum_master_nodes=2"] });
  expect(warnings).toEqual([expect.stringContaining("[discovery.zen.minimum_master_nodes] has no effect")]);
});

test.each([
  ["clustr.name=a", "unknown setting [clustr.name] did you mean [cluster.name]?"],
  ["constructor=a", "unknown setting [constructor]"],
  ["http.port=70000", "[http.port] must be <= 65535"],
  ["discovery.seed_hosts=127.0.0.1", "[discovery.seed_hosts] must be like 127.0.0.1:9300"],
  ["etcd.endpoints=127.0.0.1:2379", "[etcd.endpoints] must be like http://"],
  ["node.roles=master,ml", "unknown role [ml]"],
  ["cluster.found=true", "needs [discovery.seed_hosts]"],
  ["action.destructive_requires_name=no", "[action.destructive_requires_name]"],
  ["node.data=false", "a single node must have the roles [master] and [data]"],
  ["node.name", "-E takes name=value"],
])("-E %s is refused", async (setting, reason) => {
  await expect(loadSettings({ setting: [setting] })).rejects.toThrow(reason);
});

test.each(["a: [", "http.port=9201"])("a file that holds %j is refused by name", async (contents) => {
  await expect(loadSettings({ config: configFile(contents) })).rejects.toThrow("trawl.yml");
});

describe("in a cluster", () => {
  const SEEDS = "discovery.seed_hosts=127.0.0.1:9300,[::1]:9301";
  const ETCD = "etcd.endpoints=http://127.0.0.1:2379";
  const DATA = "node.roles=data";
  const TLS = ["certificate", "key", "certificate_authorities"].map((name) => `transport.ssl.${name}=file`);

  test.each([
    [[ETCD], ["data", "master"]],
    [[ETCD, "node.data=false"], ["master"]],
    [["node.master=false"], ["data"]],
    [["node.master=false", "node.data=false"], []],
    [["node.roles=[]"], []],
    [["node.roles="], []],
    [["node.roles=[data_hot, ingest, data_content]"], ["data_content", "data_hot"]],
    [[ETCD, "node.roles=cluster_manager"], ["master"]],
    [[DATA, ...TLS, "network.host=0.0.0.0", "network.publish_host=a.test"], ["data"]],
  ])("%j gives the roles %j", async (setting, roles) => {
    expect(nodeRoles((await loadSettings({ setting: [SEEDS, ...setting] })).settings)).toEqual(roles);
  });

  test.each([
    [[], "a master needs [etcd.endpoints]"],
    [[DATA, ETCD], "[etcd.endpoints] is only for a node with the role [master]"],
    [[DATA, "node.data=false"], "[node.data] contradicts [node.roles]"],
    [[DATA, "discovery.type=single-node"], "rules out [discovery.seed_hosts]"],
    [[DATA, "network.host=0.0.0.0"], "[0.0.0.0] is not a loopback address, so nodes need mutual TLS"],
    [[DATA, "transport.host=127.example.test"], "need mutual TLS"],
    [[DATA, "discovery.seed_hosts=a.test:9300"], "need mutual TLS"],
    [["etcd.endpoints=http://a.test:2379"], "need mutual TLS"],
    [[ETCD, "etcd.listen_host=0.0.0.0"], "need mutual TLS"],
    [[DATA, TLS[0]], "also needs [transport.ssl.key], [transport.ssl.certificate_authorities]"],
    [[ETCD, ...TLS], "[etcd.endpoints] must use https"],
    [[DATA, ...TLS, "network.host=0.0.0.0"], "needs [network.publish_host]"],
  ])("%j is refused", async (setting, reason) => {
    await expect(loadSettings({ setting: [SEEDS, ...setting] })).rejects.toThrow(reason);
  });
});
