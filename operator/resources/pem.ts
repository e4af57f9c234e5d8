import { createHash, createPrivateKey, X509Certificate } from "node:crypto";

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

/** None if one is damaged, so that it is replaced like one that is missing. */
export function parseCertificates(text: string): Certificate[] {
  try {
    return (text.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []).map((block) => {
      const x509 = new X509Certificate(block);
      return { pem: `${block}\n`, x509, notAfter: Date.parse(x509.validTo) };
    });
  } catch {
    return [];
  }
}

/** The key with the certificate that it belongs to, if there is one. */
export function pairOf(certificates: readonly Certificate[], key: string): KeyPair | undefined {
  try {
    const privateKey = createPrivateKey(key);
    const certificate = certificates.find(({ x509 }) => x509.checkPrivateKey(privateKey));
    return certificate && { certificate, key };
  } catch {
    return undefined;
  }
}
