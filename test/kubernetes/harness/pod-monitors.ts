import { parseAllDocuments } from "yaml";
import type { Pod } from "../../../operator/api/kubernetes.js";
import { execute, listPods } from "./kubernetes.js";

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

/** What Prometheus's discovery says of a pod. Debian's build leaves that discovery out. */
function targetsOf({ metadata, spec, status }: Pod): object[] {
  const podLabels = Object.entries(metadata.labels ?? {}).map(([key, value]) => [
    `__meta_kubernetes_pod_label_${key.replace(/\W/g, "_")}`,
    value,
  ]);
  return spec!.containers
    .flatMap(({ ports = [] }) => ports)
    .map(({ name, containerPort }) => ({
      targets: [`${status!.podIP}:${containerPort}`],
      labels: {
        ...Object.fromEntries(podLabels),
        __meta_kubernetes_namespace: metadata.namespace,
        __meta_kubernetes_pod_name: metadata.name,
        __meta_kubernetes_pod_container_port_name: name,
      },
    }));
}

async function scrapeConfigsOf({ metadata, spec: { selector, podMetricsEndpoints } }: PodMonitor): Promise<object[]> {
  const label = [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`),
    ...(selector.matchExpressions ?? []).map(({ key }) => key),
  ].join(",");
  const targets = (await listPods(label)).flatMap(targetsOf);
  return podMetricsEndpoints.map(({ port, honorLabels = false, relabelings }) => ({
    job_name: `${metadata.name}/${port}`,
    honor_labels: honorLabels,
    static_configs: targets,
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
  const monitors = parseAllDocuments(rendered).map((document): PodMonitor => document.toJS());
  return (await Promise.all(monitors.map(scrapeConfigsOf))).flat();
}
