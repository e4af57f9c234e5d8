/** The Secret NAME-admin, which is all that a client needs. Coordinators read the password from it too. */
import type { Secret } from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import { trusted, type Authority } from "./authority.js";
import { secretName } from "./names.js";
import { joinPem } from "./pem.js";
import { findSecret, secretText } from "./secrets.js";

/** A value that is not to be had stays as it is, and is empty at first. */
export function adminTexts(
  cluster: SearchCluster,
  secrets: readonly Secret[],
  authority: Authority,
): Record<"username" | "password" | "ca.crt", string> {
  const { adminPasswordSecret, httpCertificateSecret } = cluster.spec.security;
  const own = secretName(cluster, "admin");
  const text = (name: string, key: string): string => secretText(findSecret(secrets, name), key);
  const isCopied = adminPasswordSecret !== undefined && adminPasswordSecret !== own;
  // A node ignores the byte order mark and line end that `--from-file` may leave, and a client would not.
  const copied = isCopied ? text(adminPasswordSecret, "password").replace(/^\uFEFF|[\r\n]+$/g, "") : "";
  const authorities = httpCertificateSecret
    ? text(httpCertificateSecret, "ca.crt") || text(httpCertificateSecret, "tls.crt")
    : joinPem(trusted(authority));
  return { username: "admin", password: copied || text(own, "password"), "ca.crt": authorities || text(own, "ca.crt") };
}

/** What is wrong with the Secrets that the spec names, if anything. */
export function userSecretProblem(cluster: SearchCluster, secrets: readonly Secret[]): string | undefined {
  const needs = [
    ["adminPasswordSecret", "password"],
    ["httpCertificateSecret", "tls.crt"],
    ["httpCertificateSecret", "tls.key"],
  ] as const;
  for (const [field, key] of needs) {
    const name = cluster.spec.security[field];
    if (name === undefined) continue;
    const secret = findSecret(secrets, name);
    if (secretText(secret, key).trim() !== "") continue;
    return `spec.security.${field} names the Secret ${name}, which ${secret ? `has no ${key}` : "does not exist"}`;
  }
  return undefined;
}
