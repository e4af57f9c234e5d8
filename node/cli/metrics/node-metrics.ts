/** Every metric of a node. See docs/monitoring.md. */
import type { NodeServices } from "../../coordinator/node-services.js";
import type { LocalMaster } from "../management/local-master.js";
import { holdsData, nodeRoles } from "../settings/node-roles.js";
import type { NodeTls } from "../settings/tls-files.js";
import { addAdmissionMetrics } from "./admission-metrics.js";
import { addClusterMetrics, addEtcdMetrics } from "./cluster-metrics.js";
import { addFollowMetrics } from "./follow-metrics.js";
import { MetricSet } from "./metric-set.js";
import { addCertificateMetrics, addProcessMetrics } from "./process-metrics.js";
import { addShardMetrics } from "./shard-metrics.js";

export function nodeMetrics(node: NodeServices, tls: NodeTls, master: LocalMaster | undefined): MetricSet {
  const metrics = new MetricSet();
  addProcessMetrics(metrics, node);
  addCertificateMetrics(metrics, tls);
  addClusterMetrics(metrics, node);
  if (node.settings["http.enabled"] !== "false") addAdmissionMetrics(metrics, node);
  if (holdsData(nodeRoles(node.settings))) {
    addShardMetrics(metrics, node);
    addFollowMetrics(metrics, node);
  }
  if (master) addEtcdMetrics(metrics, node.settings, master.member);
  return metrics;
}
