/** Makes the Secret that `planSecrets` asked for. */
import { randomBytes } from "node:crypto";
import type { Secret } from "../api/kubernetes.js";
import { durationMillis } from "../api/quantity.js";
import { ROTATE_CA_ANNOTATION, type SearchCluster } from "../api/search-cluster.js";
import { adminTexts } from "./admin-secret.js";
import { authorityTexts, readAuthority, signerOf, trusted, type Authority } from "./authority.js";
import { issueAuthority, issueBridge, issueLeaf } from "./issue.js";
import { leafProfile, type LeafRole } from "./leaves.js";
import { secretName, type SecretRole } from "./names.js";
import { digest, joinPem, parseCertificates } from "./pem.js";
import type { SecretWrite } from "./secret-plan.js";
import { findSecret, secretOf, secretText } from "./secrets.js";

const MAX_BRIDGES = 3;
const PASSWORD_BYTES = 18;

type Texts = Record<string, string | undefined>;

/** `inUse` is what nodes trust, which is all that is left of an authority whose Secret was lost. */
async function renew(
  cluster: SearchCluster,
  old: Authority | undefined,
  inUse: string,
  now: number,
): Promise<Authority> {
  const notAfter = now + durationMillis(cluster.spec.security.certificates.caLifetime);
  const newest = await issueAuthority(cluster.metadata.name, { now, notAfter });
  const previous = (old ? trusted(old) : parseCertificates(inUse)).filter((each) => each.notAfter > now);
  const signer = old && signerOf(old, now);
  return {
    newest,
    phase: previous.length > 0 ? "trusting" : undefined,
    previous,
    previousKey: signer?.key,
    bridges: signer ? [await issueBridge(newest, signer, now), ...old.bridges].slice(0, MAX_BRIDGES) : [],
    rotation: cluster.metadata.annotations?.[ROTATE_CA_ANNOTATION] ?? "",
  };
}

async function issue(cluster: SearchCluster, role: LeafRole, authority: Authority, now: number): Promise<Texts> {
  const signer = signerOf(authority, now);
  if (!signer) throw new Error("the authority has expired since the step was planned");
  const notAfter = now + durationMillis(cluster.spec.security.certificates.leafLifetime);
  const leaf = await issueLeaf(secretName(cluster, role), leafProfile(cluster, role), signer, { now, notAfter });
  const chain = [leaf.certificate];
  for (const bridge of role === "http" ? authority.bridges : []) {
    if (bridge.notAfter > now && chain[chain.length - 1].x509.checkIssued(bridge.x509)) chain.push(bridge);
  }
  return { "tls.crt": joinPem(chain), "tls.key": leaf.key };
}

async function textsOf(
  cluster: SearchCluster,
  step: SecretWrite,
  secrets: readonly Secret[],
  now: number,
): Promise<Texts> {
  const own = (role: SecretRole): Secret | undefined => findSecret(secrets, secretName(cluster, role));
  const authority = readAuthority(own("ca"));
  if (step.action === "renew") {
    return authorityTexts(await renew(cluster, authority, secretText(own("transport"), "ca.crt"), now));
  }
  if (!authority) throw new Error(`${secretName(cluster, "ca")} has no authority`);
  const authorities = joinPem(trusted(authority));
  switch (step.action) {
    case "switch":
      return authorityTexts({ ...authority, phase: "switching", previousKey: undefined });
    case "drop-previous":
      return authorityTexts({ ...authority, phase: undefined, previous: [], overlap: digest(authorities) });
    case "issue":
    case "trust": {
      const kept = (key: string): string => secretText(own(step.secret), key);
      const pair =
        step.action === "issue"
          ? await issue(cluster, step.secret, authority, now)
          : { "tls.crt": kept("tls.crt"), "tls.key": kept("tls.key") };
      return { ...pair, "ca.crt": authorities };
    }
    case "update": {
      const texts = adminTexts(cluster, secrets, authority);
      return { ...texts, password: texts.password || randomBytes(PASSWORD_BYTES).toString("hex") };
    }
  }
}

/** Give it the `secrets` that the step was planned from. */
export async function buildSecret(
  cluster: SearchCluster,
  step: SecretWrite,
  secrets: readonly Secret[],
  now: number,
): Promise<Secret> {
  return secretOf(cluster, step.secret, await textsOf(cluster, step, secrets, now));
}
