import { execFileSync, spawnSync } from "node:child_process";
import { parseAllDocuments } from "yaml";
import { DASHBOARDS } from "../../monitoring/dashboards.js";
import { ALERTS } from "../support/alert-rules.js";
import type { Reply } from "../support/start-node.js";

const CHART = "charts/trawl";
const served = (kind: string): string => `--api-versions=monitoring.coreos.com/v1/${kind}`;

function rendered(kind: RegExp, ...options: string[]): Reply["body"][] {
  const text = execFileSync("helm", ["template", "trawl", CHART, ...options], { encoding: "utf8" });
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter((object) => kind.test(object?.kind));
}

test.each([[[]], [["--set=watchNamespace=search,replicas=2,image.pullSecrets={registry}"]]])(
  "helm lint passes with %j",
  (options: string[]) => {
    const { status, stdout } = spawnSync("helm", ["lint", "--strict", CHART, ...options], { encoding: "utf8" });
    expect([status, stdout]).toEqual([0, expect.stringContaining("0 chart(s) failed")]);
  },
);

test("PodMonitors and a PrometheusRule are made only where their CRDs exist", () => {
  const kinds = (...options: string[]) => rendered(/^(PodMonitor|PrometheusRule)$/, ...options).map(({ kind }) => kind);
  expect(kinds()).toEqual([]);
  expect(kinds(served("PodMonitor"))).toEqual(["PodMonitor", "PodMonitor"]);
  expect(kinds(served("PrometheusRule"))).toEqual(["PrometheusRule"]);
});

test("the PrometheusRule has every alert that is not disabled, with the runbook's address", () => {
  const [left, ...kept] = ALERTS;
  const values = `monitoring.alerts.disabled={${left.alert}},monitoring.alerts.runbookUrl=https://wiki.example/trawl`;
  const [{ spec }] = rendered(/^PrometheusRule$/, served("PrometheusRule"), `--set=${values}`);
  expect(spec.groups.flatMap(({ rules }: { rules: unknown[] }) => rules)).toMatchObject(
    kept.map(({ alert, expr }) => ({
      alert,
      expr,
      annotations: { runbook_url: `https://wiki.example/trawl#${alert.toLowerCase()}` },
    })),
  );
});

test("each dashboard is in a ConfigMap that Grafana's sidecar looks for", () => {
  const files = rendered(/^ConfigMap$/)
    .filter(({ metadata }) => metadata.labels.grafana_dashboard === "1")
    .flatMap(({ data }) => Object.entries<string>(data));
  expect(files.map(([name, text]) => [name, JSON.parse(text).panels.length > 0])).toEqual(
    DASHBOARDS.map(({ name }) => [`trawl-${name}.json`, true]).sort(),
  );
});

test("an operator of one namespace changes nothing outside it, and reads no Secret there", () => {
  const rules = rendered(/^ClusterRole$/, "--set=watchNamespace=search").flatMap((role) => role.rules);
  expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
  expect(rules.flatMap(({ resources }) => resources)).toEqual(["nodes", "persistentvolumes", "storageclasses"]);
});
