import type { KubernetesObject } from "../../operator/api/kubernetes.js";
import { BUILT_IN } from "../../operator/kube/resource-types.js";
import { api, execute, list, namespace, setup, until } from "./harness/kubernetes.js";
import { operatorMetrics, operatorPod } from "./harness/operator.js";
import { sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();

/** Each change of the resource causes a pass. */
async function causePasses(count: number): Promise<void> {
  const type = { apiVersion: "trawl.dev/v1alpha1", kind: "SearchCluster", plural: "searchclusters" };
  const passes = async () => (await operatorMetrics())("reconciles_total", 'result="done"');
  const before = await passes();
  await until(async () => {
    for (let left = before + count - (await passes()); left > 0; left--) {
      await api.patch(
        type,
        { namespace, name: "logs" },
        { metadata: { annotations: { poke: String(Math.random()) } } },
      );
      await passes();
    }
    expect(await passes()).toBeGreaterThanOrEqual(before + count);
  });
}

async function versionsOfObjects(): Promise<string[]> {
  const types = [BUILT_IN.StatefulSet, BUILT_IN.Service, BUILT_IN.Secret, BUILT_IN.PersistentVolumeClaim];
  const lists = await Promise.all(types.map((type) => list<KubernetesObject>(type, logs.selector)));
  return lists.flat().map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.resourceVersion}`);
}

test("[short] scenario 12: a hundred passes over a settled cluster write nothing", async () => {
  async function writes(): Promise<unknown> {
    const total = await operatorMetrics();
    // Only the Lease is written with PUT.
    const requests = ["POST", "PATCH", "DELETE"].map((method) => total("api_requests_total", `"${method}"`));
    return { requests, steps: total("steps_total"), objects: await versionsOfObjects() };
  }
  // A master that a busy machine has made late is news, and is written to the status. A hot loop spoils every attempt.
  const failures = await logs.underLoad(() =>
    until(async () => {
      await causePasses(3);
      const before = await writes();
      await causePasses(100);
      expect(await writes()).toEqual(before);
    }),
  );
  expect(failures).toEqual([]);

  const total = await operatorMetrics();
  expect([total("leader"), total("cluster_condition", 'condition="Ready"')]).toEqual([1, 1]);
  expect(total("certificate_expiry_timestamp_seconds", '"transport"')).toBeGreaterThan(Date.now() / 1000);
});

// The tests after this one therefore run with the rights of one namespace.
test("scenario 13: a new operator, which watches one namespace, takes over and restarts nothing", async () => {
  const [before, old] = [await logs.incarnations(), await operatorPod()];
  const values = [`watchNamespace=${namespace}`, `podAnnotations.upgraded=${Date.now()}`];
  if (setup.nextTag) values.push(`image.tag=${setup.nextTag}`);
  const options = [`--namespace=${namespace}`, "--reuse-values", `--set-string=${values.join(",")}`, "--wait"];
  await execute("helm", ["upgrade", "trawl", "charts/trawl", ...options]);
  await until(async () => {
    expect((await operatorPod()).metadata.uid).not.toBe(old.metadata.uid);
    expect((await operatorMetrics())("leader")).toBe(1);
  });
  await causePasses(3);
  expect((await operatorMetrics())("steps_total")).toBe(0);
  expect(await logs.incarnations()).toEqual(before);
});
