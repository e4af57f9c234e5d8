import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { kubectl, until } from "./harness/kubernetes.js";
import { ManagedCluster } from "./harness/search-cluster.js";

test.each(["laptop", "hot-warm", "three-zones", "catalog", "log-stream", "from-snapshot"])(
  "the API server accepts examples/%s.yaml",
  async (name) => {
    const file = `--filename=examples/${name}.yaml`;
    expect(await kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", file)).toContain("applied");
  },
);

test("the laptop example serves, stands still while paused, and takes its volumes with it", async () => {
  const laptop = new ManagedCluster("laptop");
  await laptop.create(parse(readFileSync("examples/laptop.yaml", "utf8")).spec);
  await laptop.green();

  const failures = await laptop.underLoad(async (load) => {
    const before = await laptop.incarnations("coordinator");
    await laptop.change({ paused: true, coordinators: { config: { "node.attr.roll": "1" } } });
    await until(async () => expect((await laptop.read())!.status!.phase).toBe("Paused"));
    await load.progress();
    expect(await laptop.incarnations("coordinator")).toEqual(before);

    // The only coordinator is replaced while a spare one serves.
    await laptop.change({ paused: false });
    await laptop.green();
    expect(await laptop.incarnations("coordinator")).not.toEqual(before);
  });
  expect(failures).toEqual([]);

  await kubectl("delete", "searchcluster", "laptop");
  await until(async () => expect(await kubectl("get", "pods,pvc,secrets", `--selector=${laptop.selector}`)).toBe(""));
});
