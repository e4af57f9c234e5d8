import { homedir } from "node:os";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { execute, namespace } from "./kubernetes.js";

interface Relabeling {
  readonly action: string;
  readonly sourceLabels?: readonly string[];
  readonly targetLabel?: string;
  readonly replacement?: string;
}

interface PodMonitor {
  readonly metadata: { readonly name: string };
  readonly spec: {
    readonly selector: {
      readonly matchLabels?: Readonly<Record<string, string>>;
      readonly matchExpressions?: readonly { readonly key: string; readonly operator: "Exists" }[];
    };
    readonly podMetricsEndpoints: readonly { port: string; honorLabels?: boolean; relabelings: Relabeling[] }[];
  };
}

function scrapeConfigsOf({ metadata, spec: { selector, podMetricsEndpoints } }: PodMonitor): object[] {
  const label = [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`),
    ...(selector.matchExpressions ?? []).map(({ key }) => key),
  ].join(",");
  const discovery = {
    role: "pod",
    kubeconfig_file: process.env.KUBECONFIG ?? join(homedir(), ".kube", "config"),
    namespaces: { names: [namespace] },
    selectors: [{ role: "pod", label }],
  };
  return podMetricsEndpoints.map(({ port, honorLabels = false, relabelings }) => ({
    job_name: `${metadata.name}/${port}`,
    honor_labels: honorLabels,
    kubernetes_sd_configs: [discovery],
    relabel_configs: [
      { action: "keep", source_labels: ["__meta_kubernetes_pod_container_port_name"], regex: port },
      { source_labels: ["__meta_kubernetes_namespace"], target_label: "namespace" },
      { source_labels: ["__meta_kubernetes_pod_name"], target_label: "pod" },
      ...relabelings.map(({ sourceLabels, targetLabel, ...rest }) => ({
        ...rest,
        source_labels: sourceLabels,
        target_label: targetLabel,
      })),
    ],
  }));
}

/** Stands in for the Prometheus operator, which would turn the chart's PodMonitors into these. */
export async function scrapeConfigs(): Promise<object[]> {
  const options = ["--api-versions=monitoring.coreos.com/v1/PodMonitor", "--show-only=templates/pod-monitors.yaml"];
  const rendered = await execute("helm", ["template", "trawl", "charts/trawl", ...options]);
  return parseAllDocuments(rendered).flatMap((document) => scrapeConfigsOf(document.toJS()));
}
