/** The certificates that the authority signs, and when each is replaced. */
import { isIPv4 } from "node:net";
import type { Secret } from "../api/kubernetes.js";
import { durationMillis } from "../api/quantity.js";
import type { SearchCluster } from "../api/search-cluster.js";
import { podHost, serviceHost } from "./names.js";
import { masterHosts } from "./node-settings.js";
import { pairOf, parseCertificates, type Certificate, type KeyPair } from "./pem.js";
import { secretText } from "./secrets.js";

export type LeafRole = "transport" | "operator" | "http";

export interface LeafProfile {
  readonly names: readonly string[];
  readonly usages: readonly ("serverAuth" | "clientAuth")[];
}

/** What the clocks of two operators, or of an operator and a node, may differ by. */
export const CLOCK_SKEW_MILLIS = 300_000;

const LOOPBACK = ["localhost", "127.0.0.1"];

export function leafRoles(cluster: SearchCluster): LeafRole[] {
  return cluster.spec.security.httpCertificateSecret ? ["operator", "transport"] : ["operator", "transport", "http"];
}

export function leafProfile(cluster: SearchCluster, role: LeafRole): LeafProfile {
  const { name, namespace } = cluster.metadata;
  switch (role) {
    case "operator":
      return { names: ["trawl-operator"], usages: ["clientAuth"] };
    case "transport":
      // etcd's JSON gateway is a client of its own member with this certificate. There is no wildcard, which etcd
      // would check by reverse lookup, and so against the cluster's domain.
      return { names: [...masterHosts(cluster), ...LOOPBACK], usages: ["serverAuth", "clientAuth"] };
    case "http": {
      const own = [serviceHost(cluster), `${serviceHost(cluster)}.cluster.local`, `${name}.${namespace}`, name];
      const extra = cluster.spec.security.certificates.extraNames ?? [];
      const names = new Set([...own, podHost(cluster, "coordinator", "*"), ...LOOPBACK, ...extra]);
      return { names: [...names], usages: ["serverAuth"] };
    }
  }
}

export function readLeaf(secret: Secret | undefined): Certificate | undefined {
  const first = parseCertificates(secretText(secret, "tls.crt")).slice(0, 1);
  return pairOf(first, secretText(secret, "tls.key"))?.certificate;
}

/** Why a certificate's time is up, if it is. */
export function whyDue({ notAfter }: Certificate, lifetime: string, now: number): string | undefined {
  const left = notAfter - now;
  if (left <= 0) return "has expired";
  if (left < durationMillis(lifetime) / 3) return `has less than a third of ${lifetime} left`;
  return left > durationMillis(lifetime) + CLOCK_SKEW_MILLIS ? `would last longer than ${lifetime}` : undefined;
}

export function whyReissue(
  cluster: SearchCluster,
  role: LeafRole,
  secret: Secret | undefined,
  signer: KeyPair,
  now: number,
): string | undefined {
  const leaf = readLeaf(secret);
  if (!leaf) return "is missing";
  if (!leaf.x509.checkIssued(signer.certificate.x509)) return "is from another authority";
  const names = leafProfile(cluster, role).names.map((name) => `${isIPv4(name) ? "IP Address" : "DNS"}:${name}`);
  if (leaf.x509.subjectAltName !== names.join(", ")) return "has other names than the spec";
  if (!secret?.metadata.ownerReferences?.some(({ uid }) => uid === cluster.metadata.uid)) {
    return "belongs to a resource that was deleted";
  }
  const { leafLifetime } = cluster.spec.security.certificates;
  // No leaf outlasts its authority, so a new one might end no later than this.
  const isCapped = leaf.notAfter >= signer.certificate.notAfter && leaf.notAfter - now < durationMillis(leafLifetime);
  return isCapped ? undefined : whyDue(leaf, leafLifetime, now);
}
