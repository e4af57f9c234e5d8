import type { Secret } from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import { labels, ownedMetadata, secretName, type SecretRole } from "./names.js";

/** Empty if the Secret or the key is missing. */
export function secretText(secret: Secret | undefined, key: string): string {
  return Buffer.from(secret?.data?.[key] ?? "", "base64").toString();
}

export function findSecret(secrets: readonly Secret[], name: string): Secret | undefined {
  return secrets.find(({ metadata }) => metadata.name === name);
}

/** The Secrets that the spec names. They have none of our labels. */
export function userSecretNames({ spec: { security } }: SearchCluster): string[] {
  return [security.adminPasswordSecret, security.httpCertificateSecret].filter((name) => name !== undefined);
}

/** Keys without a value are left out. */
export function secretOf(cluster: SearchCluster, role: SecretRole, texts: Record<string, string | undefined>): Secret {
  const name = secretName(cluster, role);
  // Clients hold the password and the authority, so those two last as long as the volumes.
  const isKept = role === "admin" || role === "ca";
  const data = Object.entries(texts).flatMap(([key, text]) =>
    text ? [[key, Buffer.from(text).toString("base64")] as const] : [],
  );
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: isKept
      ? { name, namespace: cluster.metadata.namespace, labels: labels(cluster) }
      : ownedMetadata(cluster, name),
    data: Object.fromEntries(data),
  };
}
