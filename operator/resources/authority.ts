/**
 * The Secret NAME-ca, version 1.
 *
 *   tls.crt, tls.key   the newest authority
 *   phase              while it takes over: "trusting" as holders learn of it, then "switching" as it signs their leaves
 *   previous.crt       in both phases, the authorities before it
 *   previous.key       while trusting, the key that still signs; absent if it was lost or has expired
 *   bridge.crt         each authority signed by the one before, newest first, for HTTP clients with an older ca.crt
 *   rotation           the value of the rotate-ca annotation that was last obeyed
 *   overlap            the digest of the trusted authorities before the previous ones were dropped
 */
import type { Secret } from "../api/kubernetes.js";
import { joinPem, pairOf, parseCertificates, type Certificate, type KeyPair } from "./pem.js";
import { secretText } from "./secrets.js";

export interface Authority {
  readonly newest: KeyPair;
  readonly phase?: "trusting" | "switching";
  readonly previous: readonly Certificate[];
  readonly previousKey?: string;
  readonly bridges: readonly Certificate[];
  readonly rotation: string;
  readonly overlap?: string;
}

export function readAuthority(secret: Secret | undefined): Authority | undefined {
  const text = (key: string): string => secretText(secret, key);
  const newest = pairOf(parseCertificates(text("tls.crt")), text("tls.key"));
  return (
    newest && {
      newest,
      phase: (["trusting", "switching"] as const).find((phase) => phase === text("phase")),
      previous: parseCertificates(text("previous.crt")),
      previousKey: text("previous.key"),
      bridges: parseCertificates(text("bridge.crt")),
      rotation: text("rotation"),
      overlap: text("overlap"),
    }
  );
}

export function authorityTexts(authority: Authority): Record<string, string | undefined> {
  return {
    version: "1",
    "tls.crt": authority.newest.certificate.pem,
    "tls.key": authority.newest.key,
    phase: authority.phase,
    "previous.crt": joinPem(authority.previous),
    "previous.key": authority.previousKey,
    "bridge.crt": joinPem(authority.bridges),
    rotation: authority.rotation,
    overlap: authority.overlap,
  };
}

/** What every holder's `ca.crt` should have. */
export function trusted({ previous, newest }: Authority): Certificate[] {
  return [...previous, newest.certificate];
}

/** The authority that every holder trusts, unless it cannot sign. */
export function signerOf(authority: Authority, now: number): KeyPair | undefined {
  const { phase, previous, previousKey = "", newest } = authority;
  const signer = phase === "trusting" ? pairOf(previous, previousKey) : newest;
  return signer && signer.certificate.notAfter > now ? signer : undefined;
}
