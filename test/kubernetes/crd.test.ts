/** The CRD's rules and the pods' security, as a real API server judges them. It starts no pod. */
import { spawnSync } from "node:child_process";
import { TIERS } from "../../operator/api/tier.js";
import { disruptionBudgets } from "../../operator/resources/disruption-budgets.js";
import { podTemplate } from "../../operator/resources/pod-template.js";
import { services } from "../../operator/resources/services.js";
import { statefulSet } from "../../operator/resources/stateful-set.js";
import { DATA_TIER, IMAGE, sampleCluster } from "../unit/operator/resources/sample.js";

const NAMESPACE = `trawl-crd-${process.pid}`;

function kubectl(args: string, ...objects: object[]): { stdout: string; stderr: string } {
  const input = objects.map((object) => JSON.stringify(object)).join("\n");
  const { stdout, stderr, error } = spawnSync("kubectl", ["-n", NAMESPACE, ...args.split(" ")], {
    input,
    encoding: "utf8",
  });
  if (error) throw error;
  return { stdout, stderr };
}

const tryOut = (...objects: object[]) => kubectl("apply --server-side --dry-run=server -o json -f -", ...objects);

function resource(spec: object, name = "logs"): object {
  const metadata = { name };
  return {
    apiVersion: "trawl.dev/v1alpha1",
    kind: "SearchCluster",
    metadata,
    spec: { data: { hot: DATA_TIER }, ...spec },
  };
}

const hot = (fields: object): object => ({ data: { hot: { ...DATA_TIER, ...fields } } });
const pod = (spec: object): object => hot({ podTemplate: { spec } });
const node = (fields: object): object => pod({ containers: [{ name: "trawl", ...fields }] });
const CONTAINER = "spec.data.hot.podTemplate.spec.containers[0]";

beforeAll(() => {
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, labels } };
  expect(kubectl("create -f -", namespace).stderr).toBe("");
});

afterAll(() => kubectl(`delete namespace ${NAMESPACE} --wait=false`));

test("the API server fills in the same defaults as the operator", () => {
  const data = { hot: DATA_TIER, warm: DATA_TIER };
  const spec = { version: "1.0.0", data, masters: { storage: { className: "fast" } } };
  expect(JSON.parse(tryOut(resource(spec)).stdout).spec).toEqual(sampleCluster(spec).spec);
});

test("what is allowed is stored as it was given", () => {
  const containers = [
    {
      name: "trawl",
      env: [{ name: "TZ", value: "UTC" }],
      volumeMounts: [{ name: "x", mountPath: "/var/lib/trawler" }],
    },
    {
      name: "shipper",
      image: "shipper:1",
      args: ["-v"],
      volumeMounts: [{ name: "data", mountPath: "/var/lib/trawl" }],
    },
  ];
  const spec = {
    ...hot({ resources: { cpu: 4, memory: "1.5Gi" }, podTemplate: { spec: { containers, nodeSelector: { a: "b" } } } }),
    coordinators: { resources: { cpu: "0.5" } },
    version: `_${"x".repeat(100)}.`,
    config: { "node.processors": 3, "node.attr.zones": "a", "etcd.quota": "4gb" },
    settings: { "action.auto_create_index": false, ratio: 0.5, list: ["a"] },
    security: { certificates: { leafLifetime: "30s" } },
  };
  const { stdout, stderr } = tryOut(resource(spec, "a".repeat(40)));
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).spec).toMatchObject(spec);
});

test.each<[string, object, string]>([
  ["spec.masters.replicas", { masters: { replicas: 2 } }, "1, 3 or 5"],
  ["spec.masters.restore.from", { masters: { restore: { id: "a", from: 3 } } }, "ordinal"],
  ["spec.masters.etcdSnapshots.interval", { masters: { etcdSnapshots: { interval: "5s" } } }, "at least 30s"],
  ["spec.data.hot", { data: {} }, "Required"],
  ["spec.data.hot.replicas", hot({ replicas: 0 }), "greater than or equal to 1"],
  ["spec.data.hot.storage.size", hot({ storage: { size: "50GB" } }), "quantity"],
  ["spec.data.hot.storage.size", hot({ storage: { size: "50" } }), "at least 64Mi"],
  ["spec.data.hot.resources.memory", hot({ resources: { memory: "512m" } }), "quantity"],
  ["spec.data.hot.resources.memory", hot({ resources: { memory: "128Mi" } }), "at least 256Mi"],
  ["spec.data.hot.resources.cpu", hot({ resources: { cpu: 0 } }), "cores"],
  ["spec.data.hot.resources.cpu", hot({ resources: { cpu: "0m" } }), "cores"],
  ["spec.data.hot.resources.cpu", hot({ resources: { cpu: "2Gi" } }), "cores"],
  ["spec.version", { version: "a:b" }, "should match"],
  ["spec.placement.sameHost", { placement: { sameHost: "Maybe" } }, "Forbid"],
  ["spec.security.certificates.caLifetime", { security: { certificates: { caLifetime: "1y" } } }, "should match"],
  ["spec.config", { config: { "transport.port": 1 } }, "the operator sets"],
  ["spec.config", { config: { "a=b": "c" } }, "dotted name"],
  ["spec.data.hot.config", hot({ config: { "path.data": "/x" } }), "the operator sets"],
  [
    "podTemplate.metadata.labels",
    hot({ podTemplate: { metadata: { labels: { "trawl.dev/tier": "x" } } } }),
    "operator's",
  ],
  ["podTemplate.spec.hostname", pod({ hostname: "x" }), "operator's"],
  ["podTemplate.spec.subdomain", pod({ subdomain: "x" }), "operator's"],
  ["podTemplate.spec.hostNetwork", pod({ hostNetwork: true }), "operator's"],
  ["podTemplate.spec.volumes[0].name", pod({ volumes: [{ name: "data" }] }), "operator's"],
  [`${CONTAINER}.image`, node({ image: "x" }), "spec.version"],
  [`${CONTAINER}.command`, node({ command: ["x"] }), "operator's"],
  [`${CONTAINER}.args`, node({ args: ["x"] }), "config"],
  [`${CONTAINER}.env`, node({ name: "etcd", env: [{ name: "ETCD_NAME" }] }), "operator's"],
  [`${CONTAINER}.env`, node({ env: [{ name: "POD_IP" }] }), "operator's"],
  [`${CONTAINER}.volumeMounts`, node({ volumeMounts: [{ name: "x", mountPath: "/var/lib/trawl" }] }), "mounted"],
])("%s is refused in %j", (field, spec, message) => {
  const { stderr } = tryOut(resource(spec));
  expect(stderr).toContain(`${field}: `);
  expect(stderr).toContain(message);
});

test.each(["a".repeat(41), "1logs", "my.logs", "logs-hot"])("the name %s is refused", (name) => {
  expect(tryOut(resource({}, name)).stderr).toContain("metadata.name must");
});

test("masters cannot return to 1", () => {
  const apply = (replicas: number): string =>
    kubectl("apply --server-side -f -", resource({ paused: true, masters: { replicas } }, "paused")).stderr;
  expect([1, 1, 3, 5, 3].map(apply).join("")).toBe("");
  expect(apply(1)).toMatch(/spec\.masters\.replicas: .*cannot return to 1/);
});

const content = (kind: string, spec: object): object => ({
  apiVersion: "trawl.dev/v1alpha1",
  kind,
  metadata: { name: "some" },
  spec: { cluster: "absent", ...spec },
});
const BUCKET = { bucket: "backups", endpoint: "http://s3:8333" };

test.each<[string, object, string]>([
  ["SearchIndex", { name: "logs-*" }, "spec.name"],
  ["SearchIndex", { name: ".." }, "spec.name"],
  ["SearchIndex", { cluster: "other/logs" }, "spec.cluster"],
  ["IndexTemplate", { indexPatterns: [] }, "spec.indexPatterns"],
  ["SnapshotRepository", {}, "needs one of s3 and fs"],
  ["SnapshotRepository", { s3: { bucket: "backups" } }, "needs an endpoint or a region"],
  ["SnapshotRepository", { s3: BUCKET, readOnly: true, schedule: "6h" }, "readOnly"],
  ["SnapshotRepository", { s3: BUCKET, keep: 1, keepAtLeast: 2 }, "keepAtLeast"],
  ["SnapshotRestore", { repository: "a", renamePattern: "a" }, "go together"],
])("a %s with %j is refused", (kind, spec, message) => {
  expect(tryOut(content(kind, spec)).stderr).toContain(message);
});

test("a resource keeps its cluster and its name, and a tier its number of volumes", () => {
  const apply = (object: object): string => kubectl("apply --server-side -f -", object).stderr;
  expect(apply(content("SearchIndex", {}))).toBe("");
  expect(apply(content("SearchIndex", { cluster: "another" }))).toMatch(/spec\.cluster: .*cannot be changed/);
  expect(apply(content("SearchIndex", { name: "another" }))).toContain("spec.name cannot be added or removed");
  const withVolumes = (count?: number) =>
    resource({ paused: true, ...hot({ storage: { size: "1Gi", count } }) }, "disks");
  expect(apply(withVolumes())).toBe("");
  expect(apply(withVolumes(2))).toMatch(/storage\.count: .*cannot be changed/);
});

test("every object is valid under the longest name, and its pods are restricted", () => {
  const cluster = sampleCluster(
    {
      data: { hot: DATA_TIER, warm: { ...DATA_TIER, archiveCache: { size: "1Gi", className: "fast" } } },
      s3Clients: { near: { credentialsSecret: "keys" }, ["f".repeat(32)]: { webIdentity: { roleArn: "role" } } },
      wordLists: { configMap: "words" },
    },
    { name: "a".repeat(40), namespace: NAMESPACE },
  );
  const pods = TIERS.map((tier) => {
    const { metadata, spec } = podTemplate(cluster, tier, IMAGE);
    const volumes = tier === "coordinator" ? spec!.volumes : [{ name: "data", emptyDir: {} }, ...spec!.volumes!];
    return { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name: tier }, spec: { ...spec, volumes } };
  });
  const { stderr } = tryOut(
    ...pods,
    ...TIERS.map((tier) => statefulSet(cluster, tier, { replicas: 1, image: IMAGE })),
    ...services(cluster),
    ...disruptionBudgets(cluster, { replicas: { master: 3, hot: 3, warm: 0, coordinator: 2 }, held: [], labelled: [] }),
  );
  expect(stderr).toBe("");
});
