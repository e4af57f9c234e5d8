import { createHash, createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { LRUCache } from "lru-cache";

export interface Certificate {
  readonly pem: string;
  readonly x509: X509Certificate;
  /** Milliseconds since 1970. */
  readonly notAfter: number;
}

export interface KeyPair {
  readonly certificate: Certificate;
  /** PKCS #8, in PEM. */
  readonly key: string;
}

/** As a node reports the files that it has loaded. */
export const digest = (text: string): string => createHash("sha256").update(text).digest("hex");

export const joinPem = (certificates: readonly Certificate[]): string => certificates.map(({ pem }) => pem).join("");

// Every pass over every cluster reads the same few texts, and OpenSSL takes a millisecond for each.
const CACHED = 2000;
const certificates = new LRUCache<string, Certificate>({
  max: CACHED,
  memoMethod(pem) {
    const x509 = new X509Certificate(pem);
    return { pem, x509, notAfter: Date.parse(x509.validTo) };
  },
});
const keys = new LRUCache<string, KeyObject>({ max: CACHED, memoMethod: (pem) => createPrivateKey(pem) });

/** None if one is damaged, so that it is replaced like one that is missing. */
export function parseCertificates(text: string): Certificate[] {
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  try {
    return blocks.map((block) => certificates.memo(`${block}\n`));
  } catch {
    return [];
  }
}

/** The key with the certificate that it belongs to, if there is one. */
export function pairOf(candidates: readonly Certificate[], key: string): KeyPair | undefined {
  try {
    const certificate = candidates.find(({ x509 }) => x509.checkPrivateKey(keys.memo(key)));
    return certificate && { certificate, key };
  } catch {
    return undefined;
  }
}
