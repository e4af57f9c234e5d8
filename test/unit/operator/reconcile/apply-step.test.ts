import { CLUSTER_LABEL } from "../../../../operator/resources/names.js";
import type { Action, Step } from "../../../../operator/plan/step.js";
import { applyStep, type StepContext } from "../../../../operator/reconcile/apply-step.js";

/** Applies the action where the cache is empty and the API server has `stored`. Resolves to what was written. */
async function written(action: object, stored?: object): Promise<unknown[]> {
  let sent: unknown[] = [];
  const write = async (_owner: string, _type: unknown, ...rest: unknown[]) => void (sent = rest);
  const context = {
    owner: "n/logs",
    observed: { cluster: { metadata: { namespace: "n", name: "logs" } } },
    api: { get: async () => stored },
    cache: { get: () => undefined, apply: write, patch: write, delete: write },
  };
  await applyStep({ ...(action as Action), reason: "Test", message: "" } as Step, context as unknown as StepContext);
  return sent;
}

const service = (labels: object) => ({ kind: "Service", metadata: { namespace: "n", name: "logs", labels } });
const ours = service({ [CLUSTER_LABEL]: "logs" });

test("an object is created only where its name is free", async () => {
  const step = { kind: "apply", object: ours };
  expect(await written(step)).toEqual([ours]);
  await expect(written(step, service({ app: "other" }))).rejects.toThrow("exists, and is not this cluster's");
  await expect(written(step, ours)).rejects.toMatchObject({ status: 409 });
});

test("deletes and patches name the very object that was planned for", async () => {
  const preconditions = { uid: "u", resourceVersion: "7" };
  const target = { kind: "Pod", name: "logs-hot-0", ...preconditions };
  const name = { namespace: "n", name: "logs-hot-0" };
  expect(await written({ kind: "delete", target })).toEqual([name, { preconditions, propagationPolicy: "Background" }]);
  expect(await written({ kind: "patch", target, patch: { metadata: { annotations: { a: null } } } })).toEqual([
    name,
    { metadata: { annotations: { a: null }, ...preconditions } },
  ]);
});
