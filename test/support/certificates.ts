import "reflect-metadata";
import { KeyObject, randomUUID, webcrypto } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import type { TlsCredentials } from "../../node/transport/web-sockets.js";

export interface Authority {
  /** For either end of a connection. */
  issue(hosts?: readonly string[], notAfter?: Date): Promise<TlsCredentials>;
  /** Issues a certificate into a directory, and returns the settings that name its files. */
  writeSettings(directory: string, hosts?: readonly string[]): Promise<Record<string, string>>;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const HOUR_MILLIS = 3_600_000;

const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
  webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);

/** A certificate authority that lasts a day. */
export async function createAuthority(): Promise<Authority> {
  const common = {
    notBefore: new Date(Date.now() - HOUR_MILLIS),
    notAfter: new Date(Date.now() + 24 * HOUR_MILLIS),
    signingAlgorithm: ALGORITHM,
  };
  const rootKeys = await newKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: `CN=test authority ${randomUUID()}`,
    keys: rootKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });

  async function issue(hosts: readonly string[] = ["127.0.0.1"], notAfter = common.notAfter): Promise<TlsCredentials> {
    const keys = await newKeys();
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      notAfter,
      subject: "CN=test node",
      issuer: root.subject,
      publicKey: keys.publicKey,
      signingKey: rootKeys.privateKey,
      extensions: [
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
        new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }))),
      ],
    });
    return {
      cert: Buffer.from(certificate.toString("pem")),
      key: Buffer.from(KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" })),
      ca: Buffer.from(root.toString("pem")),
    };
  }

  return {
    issue,
    async writeSettings(directory, hosts) {
      const { cert, key, ca } = await issue(hosts);
      mkdirSync(directory, { recursive: true });
      const write = (name: string, pem: Buffer): string => {
        writeFileSync(join(directory, name), pem, { mode: 0o600 });
        return join(directory, name);
      };
      return {
        "transport.ssl.certificate": write("tls.crt", cert),
        "transport.ssl.key": write("tls.key", key),
        "transport.ssl.certificate_authorities": write("ca.crt", ca),
      };
    },
  };
}
