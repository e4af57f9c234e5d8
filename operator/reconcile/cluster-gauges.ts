import { X509Certificate } from "node:crypto";
import type { Secret } from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import type { CachedApi } from "../kube/cached-api.js";
import { BUILT_IN, keyOf } from "../kube/resource-types.js";
import type { Metrics, Sample } from "./metrics.js";

/** Exports each cluster's conditions, and when its certificates expire. */
export function addClusterGauges(metrics: Metrics, cache: CachedApi, clusters: () => readonly SearchCluster[]): void {
  metrics.gauge("cluster_condition", "1 while the condition is True.", ["namespace", "cluster", "condition"], () =>
    clusters().flatMap(({ metadata: { namespace, name }, status }) =>
      (status?.conditions ?? []).map((condition): Sample => [
        { namespace, cluster: name, condition: condition.type },
        +(condition.status === "True"),
      ]),
    ),
  );
  metrics.gauge(
    "certificate_expiry_timestamp_seconds",
    "When a certificate that the operator issued expires.",
    ["namespace", "cluster", "certificate"],
    () =>
      clusters().flatMap(({ metadata }) =>
        cache.ownedBy<Secret>(BUILT_IN.Secret, keyOf(metadata)).flatMap((secret): Sample[] => {
          const certificate = secret.metadata.name.slice(metadata.name.length + 1);
          const seconds = expirySeconds(secret);
          return seconds ? [[{ namespace: metadata.namespace, cluster: metadata.name, certificate }, seconds]] : [];
        }),
      ),
  );
}

/** Nothing for a Secret with no certificate, or a damaged one, which the next pass replaces. */
function expirySeconds({ data }: Secret): number | undefined {
  try {
    return Date.parse(new X509Certificate(atob(data?.["tls.crt"] ?? "")).validTo) / 1000;
  } catch {
    return undefined;
  }
}
