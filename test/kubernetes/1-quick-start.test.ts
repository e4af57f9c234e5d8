import { apply, kubectl, timed, until } from "./harness/kubernetes.js";
import { ManagedCluster, manifest, MINIMAL_SPEC } from "./harness/search-cluster.js";

const logs = new ManagedCluster("logs");

test("[short] the six-line resource gives a Ready cluster that asks for its password", async () => {
  await logs.create(MINIMAL_SPEC);
  await timed("from apply to Ready", () =>
    kubectl("wait", "--for=condition=Ready", "searchcluster/logs", "--timeout=10m"),
  );

  // kube-proxy learns of the Service's pods in its own time.
  expect((await until(() => logs.send("GET", "/", undefined, { headers: {} }))).status).toBe(401);
  await logs.ok("PUT", "/fish/_doc/1?refresh=true", { name: "atlantic cod" });
  expect((await logs.ok("GET", "/fish/_search?q=name:cod")).hits.total.value).toBe(1);
  await until(async () => {
    expect(await kubectl("get", "searchcluster", "logs")).toMatch(
      /HEALTH +NODES +VERSION +PHASE.*\nlogs +green +8\/8 /,
    );
  });
  await logs.ok("DELETE", "/fish");
});

test("[short] an index starts on hot nodes, and moves to a new warm tier by its box_type", async () => {
  const places = async () => (await logs.copies("old")).map(({ state, node }) => `${state} ${node?.split("-")[1]}`);
  await logs.ensure(MINIMAL_SPEC);
  await logs.change({ data: { warm: { replicas: 1, storage: { size: "10Gi" } } } });
  await logs.green();
  await logs.ok("PUT", "/old", { settings: { number_of_shards: 2, number_of_replicas: 0 } });
  await logs.ok("PUT", "/old/_doc/1?refresh=true", { name: "herring" });
  await until(async () => expect(await places()).toEqual(["STARTED hot", "STARTED hot"]));

  await logs.ok("PUT", "/old/_settings", { "index.routing.allocation.require.box_type": "warm" });
  await until(async () => expect(await places()).toEqual(["STARTED warm", "STARTED warm"]));
  expect((await logs.ok("GET", "/old/_count")).count).toBe(1);

  await logs.ok("DELETE", "/old");
  await logs.change({ data: { warm: null } });
  await logs.green();
  expect([await logs.pods("warm"), await logs.claims("warm")]).toEqual([[], []]);
});

test("[short] a bad spec is refused at apply, naming the field", async () => {
  const hot = (fields: object) => ({ data: { hot: { ...MINIMAL_SPEC.data.hot, ...fields } } });
  const refusals: [object, string][] = [
    [{}, "spec.data"],
    [{ masters: { replicas: 2 }, ...MINIMAL_SPEC }, "spec.masters.replicas"],
    [{ config: { "cluster.name": "other" }, ...MINIMAL_SPEC }, "spec.config"],
    [hot({ storage: { size: "lots" } }), "spec.data.hot.storage.size"],
    [hot({ replica: 3 }), "spec.data.hot.replica"],
    [hot({ podTemplate: { spec: { containers: [{ name: "trawl", args: [] }] } } }), "containers[0].args"],
  ];
  for (const [spec, field] of refusals) await expect(apply(manifest("bad", spec))).rejects.toThrow(field);

  await logs.ensure(MINIMAL_SPEC);
  await expect(logs.change({ masters: { replicas: 1 } })).rejects.toThrow("cannot return to 1");
});
