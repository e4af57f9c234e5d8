/** Makes keys and signs certificates. Keys are P-256, which takes a millisecond where RSA takes hundreds. */
import "reflect-metadata";
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from "node:crypto";
import { isIPv4 } from "node:net";
import * as x509 from "@peculiar/x509";
import { CLOCK_SKEW_MILLIS, type LeafProfile } from "./leaves.js";
import { parseCertificates, type Certificate, type KeyPair } from "./pem.js";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface Validity {
  readonly now: number;
  readonly notAfter: number;
}

interface Party {
  readonly name: string;
  readonly publicKey: webcrypto.CryptoKey | x509.PublicKey;
  readonly key: string;
}

async function newParty(commonName: string): Promise<Party> {
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const key = KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { name: `CN=${commonName}`, publicKey, key };
}

function partyOf({ certificate, key }: KeyPair): Party {
  const { subject, publicKey } = new x509.X509Certificate(certificate.pem);
  return { name: subject, publicKey, key };
}

async function sign(subject: Party, issuer: Party, validity: Validity, uses: x509.Extension[]): Promise<KeyPair> {
  const der = createPrivateKey(issuer.key).export({ type: "pkcs8", format: "der" });
  const signed = await x509.X509CertificateGenerator.create({
    subject: subject.name,
    issuer: issuer.name,
    publicKey: subject.publicKey,
    signingKey: await webcrypto.subtle.importKey("pkcs8", der, ALGORITHM, false, ["sign"]),
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(validity.now - CLOCK_SKEW_MILLIS),
    notAfter: new Date(validity.notAfter),
    extensions: [
      ...uses,
      // Strict clients, such as Python's, insist on both.
      await x509.SubjectKeyIdentifierExtension.create(subject.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return { certificate: parseCertificates(signed.toString("pem"))[0], key: subject.key };
}

const authorityUses = (): x509.Extension[] => [
  new x509.BasicConstraintsExtension(true, undefined, true),
  new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
];

/** Each has a name of its own, so that no verifier mistakes it for the one before. */
export async function issueAuthority(clusterName: string, validity: Validity): Promise<KeyPair> {
  const party = await newParty(`${clusterName} authority ${randomBytes(6).toString("hex")}`);
  return sign(party, party, validity, authorityUses());
}

/** Lets those who trust only `previous` accept what `next` signs, for as long as `previous` lasts. */
export async function issueBridge(next: KeyPair, previous: KeyPair, now: number): Promise<Certificate> {
  const validity = { now, notAfter: Math.min(previous.certificate.notAfter, next.certificate.notAfter) };
  return (await sign(partyOf(next), partyOf(previous), validity, authorityUses())).certificate;
}

export async function issueLeaf(
  name: string,
  profile: LeafProfile,
  signer: KeyPair,
  validity: Validity,
): Promise<KeyPair> {
  const notAfter = Math.min(validity.notAfter, signer.certificate.notAfter);
  return sign(await newParty(name), partyOf(signer), { now: validity.now, notAfter }, [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension(profile.usages.map((usage) => x509.ExtendedKeyUsage[usage])),
    new x509.SubjectAlternativeNameExtension(
      profile.names.map((value) => ({ type: isIPv4(value) ? "ip" : "dns", value })),
    ),
  ]);
}
