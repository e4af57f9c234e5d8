import type { StatefulSet } from "../../../../operator/api/kubernetes.js";
import { changeTo } from "../../../../operator/plan/differs.js";

function setWith(container: object, spec: object = {}): StatefulSet {
  const template = { spec: { containers: [{ name: "trawl", ...container }], ...spec } };
  return { apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "s" }, spec: { selector: {}, template } };
}

const CONTAINER = {
  args: ["a", "b"],
  resources: { requests: { cpu: "0.5", memory: "1.5Gi" } },
  env: [{ name: "A", value: "" }],
};
const wanted = setWith(CONTAINER, { hostNetwork: false, tolerations: [] });
const stored = (container: object): StatefulSet => ({
  ...setWith({ ...CONTAINER, ...container }),
  metadata: changeTo(wanted, undefined)!.metadata,
});

test("what the API server and others add, leave out or rewrite is no difference", () => {
  const resources = { requests: { cpu: "500m", memory: "1536Mi" } };
  const env = [{ name: "INJECTED", value: "1" }, { name: "A" }];
  expect(changeTo(wanted, stored({ resources, env, imagePullPolicy: "IfNotPresent" }))).toBeUndefined();
});

test.each([
  { args: ["b", "a"] },
  { args: ["a", "b", "c"] },
  { env: [] },
  { env: [{ name: "A", value: "1" }] },
  { resources: { requests: { cpu: "501m", memory: "1536Mi" } } },
])("drift to %j is", (drift) => {
  expect(changeTo(wanted, stored(drift))).toBeDefined();
});

test("so is a field that is no longer wanted", () => {
  expect(changeTo(setWith({ args: CONTAINER.args }), stored({}))).toBeDefined();
});
