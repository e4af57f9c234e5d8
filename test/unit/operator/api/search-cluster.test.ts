import { readdirSync, readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { durationMillis, parseQuantity } from "../../../../operator/api/quantity.js";
import { parseResource, type ResourceKind } from "../../../../operator/api/resource-kind.js";
import { SEARCH_CLUSTER, type SearchCluster } from "../../../../operator/api/search-cluster.js";
import { CONTENT_MODULES } from "../../../../operator/contents/modules.js";
import { specProblems } from "../../../../operator/resources/spec-problems.js";
import { generatedFiles } from "../../../support/generated-api.js";
import { sampleCluster } from "../resources/sample.js";

test("the CRDs and the generated pages are current: if not, run npm run generate:api", async () => {
  for (const [path, contents] of await generatedFiles()) expect(readFileSync(path, "utf8")).toBe(contents);
});

test("the smallest spec is a safe cluster", () => {
  expect(sampleCluster().spec).toMatchObject({
    masters: { replicas: 3, storage: { size: "10Gi" } },
    coordinators: { replicas: 2, service: { type: "ClusterIP" } },
    placement: { sameHost: "Forbid", replaceLostVolumes: false },
    volumesOnDelete: "Retain",
  });
});

const examples = readdirSync("examples")
  .filter((name) => name.endsWith(".yaml"))
  .filter((name) => /^apiVersion: trawl.dev/m.test(readFileSync(`examples/${name}`, "utf8")));

test.each(examples)("examples/%s is valid, and has no unknown field", (name) => {
  const kinds: ResourceKind[] = [SEARCH_CLUSTER, ...CONTENT_MODULES.map(({ kind }) => kind)];
  for (const document of parseAllDocuments(readFileSync(`examples/${name}`, "utf8"))) {
    const object = document.toJS();
    const parsed = parseResource(
      kinds.find(({ kind }) => kind === object.kind)!,
      object,
    );
    if ("problem" in parsed) throw new Error(parsed.problem);
    expect(parsed.resource.spec).toMatchObject(object.spec);
    if (object.kind === SEARCH_CLUSTER.kind) expect(specProblems(parsed.resource as SearchCluster)).toEqual([]);
  }
});

test("nested settings, which the CRD lets through, are refused by name", () => {
  const cluster = sampleCluster();
  const spec = { ...cluster.spec, settings: { search: { max_buckets: 5 } } };
  expect(parseResource(SEARCH_CLUSTER, { ...cluster, spec })).toEqual({
    problem: expect.stringMatching(/^spec\.settings\.search: .*dotted name$/),
  });
});

test("quantities and durations", () => {
  expect(["500m", 4, "0.5", "1536Mi", "1.5Gi", "2G", "1e3", "1E"].map(parseQuantity)).toEqual([
    0.5, 4, 0.5, 1610612736, 1610612736, 2e9, 1000, 1e18,
  ]);
  expect(() => parseQuantity("2GB")).toThrow("[2GB]");
  expect(["30s", "2m", "1h", "1d"].map(durationMillis)).toEqual([30_000, 120_000, 3_600_000, 86_400_000]);
});
