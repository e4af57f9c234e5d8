import { X509Certificate } from "node:crypto";
import { kubectl, timed, until } from "./harness/kubernetes.js";
import { withoutOperator } from "./harness/operator.js";
import { sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();
const setLifetime = (leafLifetime: string | null) => logs.change({ security: { certificates: { leafLifetime } } });
const millisLeft = (certificate: X509Certificate) => Date.parse(certificate.validTo) - Date.now();

async function served(): Promise<X509Certificate> {
  return new X509Certificate((await logs.send("GET", "/", undefined, { newConnection: true })).certificate!);
}

function servedWith(isWanted: (certificate: X509Certificate) => boolean): Promise<X509Certificate> {
  return until(async () => {
    const certificate = await served();
    if (!isWanted(certificate)) throw new Error(`still served: ${certificate.serialNumber}, to ${certificate.validTo}`);
    return certificate;
  });
}

afterEach(() => setLifetime(null));

test("scenario 11: short-lived certificates and the authority are replaced under load, with no restart", async () => {
  const before = await logs.incarnations();
  const failures = await logs.underLoad(async () => {
    await setLifetime("60s");
    const first = await servedWith((certificate) => millisLeft(certificate) <= 60_000);
    await servedWith((certificate) => millisLeft(certificate) > millisLeft(first) + 10_000);
    await setLifetime(null);

    const old = (await logs.secret("admin"))["ca.crt"];
    await timed("replacing the authority", async () => {
      await kubectl("annotate", "--overwrite", "searchcluster/logs", `trawl.dev/rotate-ca=${Date.now()}`);
      await until(async () => expect((await logs.secret("admin"))["ca.crt"]).not.toContain(old.trim()));
      await logs.green();
    });
    // The served chain also leads to the old authority, for clients that have not read the Secret again.
    expect((await logs.send("GET", "/", undefined, { ca: old, newConnection: true })).status).toBe(200);
    expect((await served()).verify(new X509Certificate((await logs.secret("admin"))["ca.crt"]).publicKey)).toBe(true);
  });
  expect(failures).toEqual([]);
  expect(await logs.incarnations()).toEqual(before);
});

test("scenario 11: a cluster whose certificates expired while the operator was away heals", async () => {
  await logs.underLoad(async () => {
    await setLifetime("30s");
    await servedWith((certificate) => millisLeft(certificate) <= 30_000);
    await withoutOperator(async () => {
      await until(() => expect(served()).rejects.toThrow("CERT_HAS_EXPIRED"));
      const transport = new X509Certificate((await logs.secret("transport"))["tls.crt"]);
      await until(async () => expect(millisLeft(transport)).toBeLessThan(0));
      // Connections outlive their certificates, but these pods need new ones.
      await kubectl("delete", "pod", "logs-master-1", "logs-hot-1");
      await setLifetime(null);
    });
    await timed("healing", () => logs.green());
  });
});
