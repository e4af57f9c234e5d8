import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { Secret } from "../../operator/api/kubernetes.js";
import { BUILT_IN } from "../../operator/kube/resource-types.js";
import { Workload } from "../cluster/harness/workload.js";
import type { Endpoint } from "../support/cluster-client.js";
import { encode } from "../support/start-node.js";
import { api, apply, kubectl, namespace, report, setup, timed, until } from "./harness/kubernetes.js";
import { LogStream } from "./harness/log-stream.js";
import { operatorMetrics } from "./harness/operator.js";
import { labS3 } from "./harness/s3.js";
import { ManagedCluster, manifest } from "./harness/search-cluster.js";

const example = (name: string): string => `--filename=examples/${name}.yaml`;
const specOf = (name: string) => parse(readFileSync(`examples/${name}.yaml`, "utf8")).spec;
const ready = (...what: string[]) => kubectl("wait", "--for=condition=Ready", "--timeout=10m", ...what);
const statusOf = async (resource: string) => JSON.parse(await kubectl("get", resource, "--output=json")).status;

async function loginFrom(cluster: ManagedCluster, name: string): Promise<Endpoint["request"]> {
  const { data } = (await api.get<Secret>(BUILT_IN.Secret, { namespace, name }))!;
  const [username, password, url, ca] = ["username", "password", "url", "ca.crt"].map((key) => atob(data![key]));
  return (method, path, body) => {
    const content = body !== undefined && {
      "content-type": "application/json",
      "content-length": Buffer.byteLength(encode(body)),
    };
    const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}`, ...content };
    return cluster.send(method, path, body, { url: url + path, ca, headers });
  };
}

afterEach(async () => {
  await kubectl("delete", "trawl-all", "--all", "--timeout=2m");
  await new ManagedCluster("none").makeRoom();
});

test("scenario 20: an index, its templates and its cluster converge in any order, and its data outlasts it", async () => {
  const laptop = new ManagedCluster("laptop");
  await laptop.makeRoom();
  await apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "words" }, data: { "same.txt": "tv, telly" } });
  await kubectl("apply", example("catalog"));
  await apply(manifest("laptop", { ...specOf("laptop"), wordLists: { configMap: "words" } }));
  await timed("all are ready", () => ready(example("catalog")));
  await laptop.green();

  await laptop.ok("POST", "/products/_doc?refresh=true", { title: "Crème" });
  const storefront = await loginFrom(laptop, "storefront-credentials");
  expect((await storefront("GET", "/products/_count?q=title:creme")).body.count).toBe(1);
  expect((await storefront("POST", "/products/_doc", {})).status).toBe(403);
  const filter = [{ type: "synonym", synonyms_path: "same.txt" }];
  expect((await laptop.ok("POST", "/_analyze", { tokenizer: "standard", filter, text: "tv" })).tokens).toHaveLength(2);

  // Each kind has been looked at again, and nothing was written.
  const before = await operatorMetrics();
  const after = await until(async () => {
    const now = await operatorMetrics();
    for (const kind of ["SearchIndex", "IndexTemplate", "ComponentTemplate", "SearchUser"])
      expect(now("reconciles_total", `"${kind}"`)).toBeGreaterThan(before("reconciles_total", `"${kind}"`));
    return now;
  });
  for (const [name, holding] of [
    ["api_requests_total", "PATCH"],
    ["reconciles_total", "acted"],
  ])
    expect(after(name, holding)).toBe(before(name, holding));

  await laptop.ok("DELETE", "/products-v1/_alias/products");
  await until(async () =>
    expect((await statusOf("searchindex/products-v1")).lastDrift.message).toContain("aliases.products"),
  );
  await kubectl(
    "patch",
    "searchindex/products-v1",
    "--type=merge",
    '--patch={"spec":{"settings":{"number_of_shards":4}}}',
  );
  await until(async () =>
    expect(await kubectl("get", "searchindices", "--output=wide")).toMatch(/Refused.*from 2 to 4/),
  );

  await kubectl("delete", example("catalog"));
  expect((await laptop.ok("GET", "/products/_count")).count).toBe(1);
  expect((await laptop.request("GET", "/_index_template/products")).status).toBe(404);
  expect((await storefront("GET", "/products/_count")).status).toBe(401);
  await kubectl("delete", "configmap", "words");
});

(setup.kubelab ? describe : describe.skip)("with S3", () => {
  const s3 = labS3();

  test("one apply gives a log stream that rolls over, goes from hot to warm to the archive, and is deleted", async () => {
    const cluster = new ManagedCluster("stream");
    await cluster.makeRoom();
    await kubectl("apply", example("log-stream"));
    await timed("all are ready", () => ready(example("log-stream")));
    await ready("snapshotrepository/stream-snapshots");
    const disks = Object.values<{ fs: { data: object[] } }>(
      (await cluster.ok("GET", "/_nodes/stream-hot-0/stats/fs")).nodes,
    );
    expect(disks[0].fs.data).toHaveLength(2);

    const shipper = await loginFrom(cluster, "shipper-credentials");
    const stream = new LogStream("logs-app-default", shipper, (method, path, body) => cluster.send(method, path, body));
    const reaches = (generation: number, stage: string) =>
      until(async () => stream.faults.length > 0 || expect(stream.stages.get(generation)).toContain(stage));
    await stream.start();
    try {
      await reaches(1, "archived on warm");
      expect(await s3.storedBytes("stream/blobs/")).toBeGreaterThan(0);
      expect(await kubectl("exec", "stream-warm-0", "--", "ls", "/var/cache/trawl/archive-cache")).not.toBe("");
      await reaches(2, "deleted");
    } finally {
      await stream.stop();
    }
    report(`${stream.written} lines in ${stream.stages.size} generations; ${stream.searches} searches audited`);
    expect(stream.faults).toEqual([]);
    const life = ["hot", "warm", "archived on warm", "deleted"];
    expect([stream.stages.get(1), stream.stages.get(2)]).toEqual([life, life]);
    for (const stages of stream.stages.values()) expect(stages).toEqual(life.slice(0, stages.length));
    await until(async () =>
      expect((await cluster.request("GET", "/_cat/snapshots/snapshots")).text).not.toContain("-000001"),
    );
  });

  test("a new cluster starts from a snapshot that was taken under writes, after the old one's volumes are gone", async () => {
    const cluster = new ManagedCluster("orders");
    await cluster.create({ ...specOf("from-snapshot"), startFrom: undefined });
    await cluster.green();
    await ready("snapshotrepository/orders-snapshots");
    await cluster.ok("PUT", "/_index_template/by-hand", { index_patterns: ["by-hand-*"] });
    const oldId = await cluster.id();

    const load = await Workload.start(cluster, "orders", { timeout: "20s", pauseMillis: 100 });
    await load.progress(20);
    const acknowledged = [...load.ledger.inserts].filter(([, { stored }]) => stored);
    const marks = structuredClone(load.ledger.marks);
    const { snapshot_name: snapshot } = await cluster.ok("POST", "/_slm/policy/snapshots/_execute");
    await until(async () =>
      expect((await statusOf("snapshotrepository/orders-snapshots")).lastSnapshot).toBe(snapshot),
    );
    await load.stop();

    await cluster.makeRoom();
    expect(await cluster.claims()).toEqual([]);
    await kubectl("apply", example("from-snapshot"));
    await timed("started from the snapshot", () => cluster.green());
    expect(await cluster.id()).not.toBe(oldId);

    const { hits } = (await cluster.ok("GET", "/orders/_search?size=1000000")).hits;
    const sources = new Map<string, { serial?: number; marks?: object }>(
      hits.map((hit: Record<string, unknown>) => [hit._id, hit._source]),
    );
    const promised = acknowledged.filter(([, { deletion }]) => !deletion);
    report(
      `${promised.length} inserts were acknowledged before the snapshot began; ${sources.size} documents are restored`,
    );
    expect(promised.filter(([serial, { stored }]) => sources.get(stored!.id)?.serial !== serial)).toEqual([]);
    for (const [id, each] of marks)
      expect(Object.keys(sources.get(id)?.marks ?? {})).toEqual(expect.arrayContaining([...each]));
    await cluster.ok("GET", "/_index_template/by-hand");
    await until(async () => expect(await kubectl("get", "snapshotrestores")).toBe(""));
  });
});
