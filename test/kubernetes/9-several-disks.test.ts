import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { kubectl, until } from "./harness/kubernetes.js";
import { ManagedCluster } from "./harness/search-cluster.js";

test("several disks: a node's volumes are replaced together when one is given up", async () => {
  const { spec } = parse(readFileSync("examples/laptop.yaml", "utf8"));
  spec.data.hot.storage.count = 2;
  const laptop = new ManagedCluster("laptop");
  await laptop.create(spec);
  await laptop.green();
  const uids = async () => (await laptop.claims("hot")).map(({ metadata }) => metadata.uid);
  const before = await uids();
  expect(before).toHaveLength(4);

  const failures = await laptop.underLoad(
    async () => {
      expect(await kubectl("exec", "laptop-hot-1", "--", "ls", "/var/lib/trawl-1/indices")).not.toBe("");
      await kubectl("delete", "pvc", "data1-laptop-hot-1", "--wait=false");
      await until(async () => expect((await uids()).filter((uid) => !before.includes(uid))).toHaveLength(2));
    },
    { "unassigned.node_left.delayed_timeout": "1s" },
  );
  expect(failures).toEqual([]);

  await kubectl("delete", "searchcluster", "laptop");
  await until(async () => expect(await kubectl("get", "pods,pvc", `--selector=${laptop.selector}`)).toBe(""));
});
