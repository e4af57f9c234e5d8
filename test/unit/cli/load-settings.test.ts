import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadSettings } from "../../../node/cli/load-settings.js";
import { scratchDirectory } from "../../support/start-node.js";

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
  ["network.host=0.0.0.0", "[network.host] must be a loopback address"],
  ["network.host=127.example.test", "[network.host] must be a loopback address"],
  ["action.destructive_requires_name=no", "[action.destructive_requires_name]"],
  ["node.data=false", "[node.data] must be true"],
  ["node.name", "-E takes name=value"],
])("-E %s is refused", async (setting, reason) => {
  await expect(loadSettings({ setting: [setting] })).rejects.toThrow(reason);
});

test.each(["a: [", "http.port=9201"])("a file that holds %j is refused by name", async (contents) => {
  await expect(loadSettings({ config: configFile(contents) })).rejects.toThrow("trawl.yml");
});
