import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { connect, createServer, type TLSSocket } from "node:tls";
import fc from "fast-check";
import { ROTATE_CA_ANNOTATION } from "../../../../operator/api/search-cluster.js";
import { authorityTexts, readAuthority } from "../../../../operator/resources/authority.js";
import { parseCertificates } from "../../../../operator/resources/pem.js";
import { sampleCluster } from "./sample.js";
import { SecretWorld } from "./secret-world.js";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const SHORT = { security: { certificates: { leafLifetime: "3h", caLifetime: "6h" } } };

function askForRotation(world: SecretWorld, value: string): void {
  const annotations = { [ROTATE_CA_ANNOTATION]: value };
  world.cluster = { ...world.cluster, metadata: { ...world.cluster.metadata, annotations } };
}

const expectTrust = (world: SecretWorld) => (): void => expect(world.distrust()).toEqual([]);
const authorities = (world: SecretWorld): number => parseCertificates(world.text("transport", "ca.crt")).length;

/** Whether the server accepted the client's certificate. It rejects if the client refuses the server's. */
async function handshake(world: SecretWorld, server: string, client: string, servername: string, ca?: string) {
  const files = (role: string) => ({
    cert: world.text(role, "tls.crt"),
    key: world.text(role, "tls.key"),
    ca: world.text(role, "ca.crt"),
  });
  const listener = createServer({ ...files(server), requestCert: true, rejectUnauthorized: false });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address() as AddressInfo;
  const socket = connect({ ...files(client), ...(ca && { ca }), host: "127.0.0.1", port, servername });
  try {
    const [[accepted]] = await Promise.all([once(listener, "secureConnection"), once(socket, "secureConnect")]);
    return (accepted as TLSSocket).destroy().authorized;
  } finally {
    socket.destroy();
    listener.close();
  }
}

test("a new cluster gets certificates that TLS accepts for their own uses only, and then nothing is written", async () => {
  const world = await new SecretWorld().start();
  const master = "logs-master-4.logs-master.shop.svc";
  expect(await handshake(world, "transport", "operator", master)).toBe(true);
  expect(await handshake(world, "transport", "transport", "localhost")).toBe(true);
  expect(await handshake(world, "transport", "http", master)).toBe(false);
  await handshake(world, "http", "operator", "logs.shop.svc", world.text("admin", "ca.crt"));
  await expect(handshake(world, "http", "operator", "logs.other.svc")).rejects.toThrow("does not match");
  expect([world.text("admin", "username"), world.text("admin", "password").length]).toEqual(["admin", 36]);
  expect(await world.settle()).toEqual([]);
});

test("leaves are renewed with a third of their life left, and etcd is not restarted for that", async () => {
  const world = await new SecretWorld().start();
  world.now += 59 * DAY;
  expect(await world.settle()).toEqual([]);
  world.now += 2 * DAY;
  const steps = await world.settle(expectTrust(world));
  expect(steps.map(({ kind }) => kind)).toEqual([...Array(3).fill("write-secret"), ...Array(4).fill("refresh-pod")]);
});

test("new names, a shorter lifetime and a resource made again each reissue, and keep the password", async () => {
  const world = await new SecretWorld().start();
  const password = world.text("admin", "password");
  const written = async (spec: object, metadata = {}): Promise<string[]> => {
    world.cluster = sampleCluster(spec, metadata);
    return (await world.settle(expectTrust(world))).flatMap((step) => ("secret" in step ? [step.secret] : []));
  };
  expect(await written({ security: { certificates: { extraNames: ["*.a.example", "10.1.2.3"] } } })).toEqual(["http"]);
  expect(await written({}, { uid: "uid-2" })).toEqual(["operator", "transport", "http"]);
  expect(await written(SHORT, { uid: "uid-2" })).toContain("ca");
  expect(world.text("admin", "password")).toBe(password);
});

test("a client with the first ca.crt still connects after two changes of authority, but no node does", async () => {
  const world = await new SecretWorld().start();
  const first = world.text("admin", "ca.crt");
  for (const value of ["one", "two"]) {
    askForRotation(world, value);
    expect(await world.settle(expectTrust(world))).not.toContainEqual(expect.objectContaining({ urgent: true }));
  }
  expect(world.text("admin", "ca.crt")).not.toContain(first);
  expect(world.pods[0].etcdAuthorities).toBe(world.text("admin", "ca.crt"));
  await handshake(world, "http", "operator", "logs.shop.svc", first);
  await handshake(world, "http", "operator", "logs.shop.svc", world.text("admin", "ca.crt"));
  await expect(handshake(world, "transport", "operator", "localhost", first)).rejects.toThrow();
});

test("a pod that does not answer holds up a change of authority, but no renewal", async () => {
  const world = await new SecretWorld().start();
  world.pods[2].isSilent = true;
  askForRotation(world, "now");
  expect((await world.settle(expectTrust(world))).at(-1)?.reason).toMatch(/^hot-2 does not answer/);
  world.now += 61 * DAY;
  expect(await world.settle(expectTrust(world))).toContainEqual(expect.objectContaining({ action: "issue" }));
  expect(authorities(world)).toBe(2);
});

test("a kubelet that takes no notice is asked three times", async () => {
  const world = await new SecretWorld().start();
  world.now += 61 * DAY;
  let asked = 0;
  for (let pass = 0; pass < 50; pass++, world.now += 1000) {
    if ((await world.step(false))?.kind === "refresh-pod") asked++;
  }
  expect(asked).toBe(3 * world.pods.length);
});

test.each([1, 12, 20, 100])("what expires %d steps into a change of authority heals", async (steps) => {
  const world = await new SecretWorld(sampleCluster(SHORT)).start();
  askForRotation(world, "now");
  for (let done = 0; done < steps && (await world.step());) done++;
  world.now += DAY;
  expect(world.distrust()).not.toEqual([]);
  const restarts = (await world.settle()).filter(({ kind }) => kind === "restart-etcd");
  expect(restarts).toMatchObject([{ urgent: true }, { urgent: true }]);
  expectTrust(world)();
});

test.each([
  ["lost", (world: SecretWorld) => void world.secrets.delete("logs-ca")],
  ["damaged", (world: SecretWorld) => world.put("logs-ca", { "tls.crt": world.text("ca", "tls.crt"), "tls.key": "x" })],
])("an authority that is %s is replaced with no break in trust", async (_, harm) => {
  const world = await new SecretWorld().start();
  const first = world.text("ca", "tls.crt");
  harm(world);
  await world.settle(expectTrust(world));
  expect(world.text("transport", "ca.crt")).not.toContain(first);
});

test("the user's password and certificate are awaited, and then copied for clients", async () => {
  const security = { adminPasswordSecret: "word", httpCertificateSecret: "tls" };
  const world = new SecretWorld(sampleCluster({ security }));
  const reason = "spec.security.adminPasswordSecret names the Secret word, which does not exist";
  expect((await world.settle()).at(-1)).toEqual({ kind: "wait", blocking: true, reason });
  expect([...world.secrets.keys()]).toEqual(["logs-ca", "logs-operator", "logs-transport"]);
  world.put("word", { password: "\uFEFFsesame\r\n" });
  world.put("tls", { "tls.crt": "chain", "ca.crt": "root" });
  expect((await world.settle()).at(-1)?.reason).toMatch(/tls, which has no tls\.key$/);
  world.secrets.delete("word");
  await world.settle();
  expect([world.text("admin", "password"), world.text("admin", "ca.crt")]).toEqual(["sesame", "root"]);
});

test("an authority stored in version 1 is read and written back unchanged", () => {
  const texts = JSON.parse(readFileSync("test/fixtures/authority-secret-v1.json", "utf8"));
  const world = new SecretWorld();
  world.put("logs-ca", texts);
  expect(authorityTexts(readAuthority(world.secrets.get("logs-ca"))!)).toEqual(texts);
});

test("every holder trusts every other at every moment, however late each one loads", async () => {
  const events = ["step", "step", "step", "slow step", "mount", "mount http", "restart", "silence", "rotate"] as const;
  const event = fc.tuple(fc.constantFrom(...events), fc.nat(3), fc.boolean());
  const property = fc.asyncProperty(fc.array(event, { minLength: 150, maxLength: 150 }), async (history) => {
    const world = await new SecretWorld(sampleCluster(SHORT)).start();
    // Renewal falls due during the history, and nothing expires.
    world.now += 110 * MINUTE;
    for (const [at, [kind, index, flag]] of history.entries()) {
      const pod = world.pods[index];
      world.now += 20_000;
      if (kind === "step" || kind === "slow step") await world.step(kind === "step");
      else if (kind === "restart") world.restart(pod);
      else if (kind === "silence") pod.isSilent = flag && !pod.isSilent;
      else if (kind === "rotate") askForRotation(world, String(at));
      else world.mount(pod, kind === "mount" ? "transport" : "http");
      // The operator goes on at once after a write.
      while (flag && (await world.step(false))?.kind === "write-secret") expectTrust(world)();
      expectTrust(world)();
    }
    for (const pod of world.pods) {
      pod.isSilent = false;
      world.restart(pod);
    }
    await world.settle(expectTrust(world));
    expect(authorities(world)).toBe(1);
  });
  await fc.assert(property, { seed: 11, numRuns: Number(process.env.TRAWL_TRUST_RUNS ?? 3), endOnFailure: true });
});
