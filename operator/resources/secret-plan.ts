/**
 * Decides the next thing to do about a cluster's certificates and password. While nothing has expired, every holder
 * trusts every other at every moment, because a new authority goes through these steps:
 *
 *   trust both -> every node and member of etcd has loaded that -> new leaves -> all have loaded them -> drop the old
 */
import type { NodeStatus } from "../../node/http/admin-api.js";
import type { Secret } from "../api/kubernetes.js";
import { ROTATE_CA_ANNOTATION, type SearchCluster, type TierName } from "../api/search-cluster.js";
import { adminTexts, userSecretProblem } from "./admin-secret.js";
import { readAuthority, signerOf, trusted, type Authority } from "./authority.js";
import { leafRoles, readLeaf, whyDue, whyReissue, type LeafRole } from "./leaves.js";
import { secretName, type SecretRole } from "./names.js";
import { digest, joinPem } from "./pem.js";
import { findSecret, secretText } from "./secrets.js";

/** A pod that has started. */
export interface Holder {
  readonly pod: string;
  readonly tier: TierName;
  /** Its `SECRETS_ANNOTATION`. */
  readonly annotation?: string;
  /** Absent if it did not answer. */
  readonly status?: Pick<NodeStatus, "tls" | "etcd">;
}

export type SecretWrite = { readonly kind: "write-secret"; readonly reason: string } & (
  | { readonly secret: "ca"; readonly action: "renew" | "switch" | "drop-previous" }
  | { readonly secret: LeafRole; readonly action: "issue" | "trust" }
  | { readonly secret: "admin"; readonly action: "update" }
);

export type SecretStep =
  | SecretWrite
  /** Set the pod's `SECRETS_ANNOTATION` to `value`. */
  | { readonly kind: "refresh-pod"; readonly pod: string; readonly value: string; readonly reason: string }
  /** If `urgent`, the member cannot verify its peers, so no quorum is lost by restarting it. */
  | { readonly kind: "restart-etcd"; readonly pod: string; readonly urgent: boolean; readonly reason: string }
  /** If `blocking`, it takes a person. */
  | { readonly kind: "wait"; readonly blocking: boolean; readonly reason: string };

interface Situation {
  readonly cluster: SearchCluster;
  readonly secrets: readonly Secret[];
  readonly holders: readonly Holder[];
  readonly now: number;
  readonly authority: Authority;
  readonly own: (role: SecretRole) => Secret | undefined;
  /** What holders should have loaded. */
  readonly digests: Required<NodeStatus["tls"]>;
}

/** A kubelet may be told of the annotation before it is told of the Secret. After these it refreshes by itself. */
const REFRESH_ATTEMPTS = 3;
const REFRESH_RETRY_MILLIS = 3000;

function changeAuthority(action: "renew" | "switch" | "drop-previous", reason: string): SecretWrite {
  return { kind: "write-secret", secret: "ca", action, reason };
}

function writeLeaves({ cluster, authority, own, now }: Situation): SecretStep | undefined {
  const signer = signerOf(authority, now);
  for (const secret of leafRoles(cluster)) {
    const name = secretName(cluster, secret);
    if (!signer && (readLeaf(own(secret))?.notAfter ?? now) <= now) {
      return changeAuthority("switch", `${name} needs a certificate, which the previous authority cannot sign`);
    }
    const why = signer && whyReissue(cluster, secret, own(secret), signer, now);
    if (why) return { kind: "write-secret", secret, action: "issue", reason: `the certificate in ${name} ${why}` };
    if (secretText(own(secret), "ca.crt") !== joinPem(trusted(authority))) {
      return { kind: "write-secret", secret, action: "trust", reason: `the authorities in ${name} have changed` };
    }
  }
  return undefined;
}

function writeAdmin({ cluster, secrets, authority, own }: Situation): SecretStep | undefined {
  const texts = adminTexts(cluster, secrets, authority);
  if (texts.password === "" && cluster.spec.security.adminPasswordSecret) return undefined;
  const changed = Object.entries(texts).find(([key, text]) => text !== secretText(own("admin"), key));
  if (!changed && texts.password !== "") return undefined;
  const reason = `${secretName(cluster, "admin")} needs its ${changed?.[0] ?? "password"}`;
  return { kind: "write-secret", secret: "admin", action: "update", reason };
}

function hasLoaded({ tier, status }: Holder, { digests, cluster }: Situation): boolean {
  if (status?.tls.authorities !== digests.authorities || status.tls.certificate !== digests.certificate) return false;
  // One that mounts another Secret than the spec now names gets the new one by its restart.
  const servesOurs = tier === "coordinator" && !cluster.spec.security.httpCertificateSecret;
  return !servesOurs || status.tls.http_certificate === digests.http_certificate;
}

function refreshPods(situation: Situation): SecretStep | undefined {
  const { holders, digests, now } = situation;
  const wanted = digest(Object.values(digests).join()).slice(0, 12);
  for (const holder of holders) {
    if (!holder.status || hasLoaded(holder, situation)) continue;
    const [sent, count, at] = (holder.annotation ?? "").split("/");
    const attempts = sent === wanted ? Number(count) : 0;
    if (attempts >= REFRESH_ATTEMPTS || (attempts > 0 && now - Number(at) < REFRESH_RETRY_MILLIS)) continue;
    const value = `${wanted}/${attempts + 1}/${now}`;
    return { kind: "refresh-pod", pod: holder.pod, value, reason: `${holder.pod} has older certificates` };
  }
  return undefined;
}

/** etcd rereads its own certificate, but not its authorities. */
function restartEtcd({ holders, digests, authority }: Situation): SecretStep | undefined {
  const steps = holders.flatMap(({ pod, status }) => {
    const loaded = status?.etcd?.authorities;
    if (!loaded || loaded === digests.authorities || status.tls.authorities !== digests.authorities) return [];
    const urgent = authority.phase !== "trusting" && loaded !== authority.overlap;
    return [{ kind: "restart-etcd", pod, urgent, reason: `etcd in ${pod} must load the new authorities` } as const];
  });
  return steps.find(({ urgent }) => urgent) ?? steps.at(0);
}

function advanceAuthority(situation: Situation): SecretStep | undefined {
  const { cluster, authority, holders, now } = situation;
  if (!authority.phase) {
    const asked = cluster.metadata.annotations?.[ROTATE_CA_ANNOTATION];
    if (asked && asked !== authority.rotation) return changeAuthority("renew", `${ROTATE_CA_ANNOTATION} has changed`);
    const why = whyDue(authority.newest.certificate, cluster.spec.security.certificates.caLifetime, now);
    return why === undefined ? undefined : changeAuthority("renew", `the authority ${why}`);
  }
  if (!holders.every((holder) => hasLoaded(holder, situation))) return undefined;
  return authority.phase === "trusting"
    ? changeAuthority("switch", "every node trusts the new authority")
    : changeAuthority("drop-previous", "every node has a certificate from the new authority");
}

function explainWait(situation: Situation): SecretStep | undefined {
  const { cluster, secrets, holders, authority } = situation;
  const problem = userSecretProblem(cluster, secrets);
  if (problem) return { kind: "wait", blocking: true, reason: problem };
  const late = holders.find((holder) => (holder.status ?? authority.phase) && !hasLoaded(holder, situation));
  if (!late) return undefined;
  const state = late.status ? "has not loaded the new certificates" : "does not answer, so the old authority must stay";
  return { kind: "wait", blocking: false, reason: `${late.pod} ${state}` };
}

/** Each relies on those before it having nothing to do. */
const RULES = [writeLeaves, writeAdmin, refreshPods, restartEtcd, advanceAuthority, explainWait];

/** `secrets` are the cluster's own, and those of `userSecretNames` that exist. */
export function planSecrets(
  cluster: SearchCluster,
  secrets: readonly Secret[],
  holders: readonly Holder[],
  now: number,
): SecretStep | undefined {
  const own = (role: SecretRole): Secret | undefined => findSecret(secrets, secretName(cluster, role));
  const authority = readAuthority(own("ca"));
  if (!authority) return changeAuthority("renew", "there is no authority");
  if (authority.newest.certificate.notAfter <= now) return changeAuthority("renew", "the authority has expired");
  const digests = {
    certificate: digest(secretText(own("transport"), "tls.crt")),
    authorities: digest(joinPem(trusted(authority))),
    http_certificate: digest(secretText(own("http"), "tls.crt")),
  };
  const situation = { cluster, secrets, holders, now, authority, own, digests };
  for (const rule of RULES) {
    const step = rule(situation);
    if (step) return step;
  }
  return undefined;
}
