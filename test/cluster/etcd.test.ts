import { mkdtempSync, rmSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { systemClock } from "../../node/base/clock.js";
import { MIB } from "../../node/base/units.js";
import { campaign, readLeader, type Term } from "../../node/cluster/etcd/election.js";
import { EtcdConnection } from "../../node/cluster/etcd/etcd-connection.js";
import { EtcdGateway } from "../../node/cluster/etcd/etcd-gateway.js";
import { planEtcdLaunch, type EtcdSituation } from "../../node/cluster/etcd/etcd-launch.js";
import { EtcdStateStore } from "../../node/cluster/etcd/etcd-state-store.js";
import { changeMembers } from "../../node/cluster/etcd/member-admin.js";
import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { keyValueContract } from "../support/key-value-contract.js";
import { reservePorts } from "../support/port-range.js";
import { startTethered, type TetheredProcess } from "../support/tethered-process.js";

const directory = mkdtempSync(join(tmpdir(), "trawl-etcd-"));
const ports = await reservePorts();
const processes: TetheredProcess[] = [];
const url = (offset: number): string => `http://127.0.0.1:${ports.first + offset}`;
const clientUrl = (member: number): string => url(2 * member);
const peerUrl = (member: number): string => url(2 * member + 1);
const NOBODY = url(99);
const etcd = new EtcdGateway({ endpoints: [NOBODY, clientUrl(0)] });

function launch(member: number, situation: Partial<EtcdSituation>): TetheredProcess {
  const name = `master-${member}`;
  const urls = { peerUrl: peerUrl(member), clientUrl: clientUrl(member) };
  const plan = planEtcdLaunch({
    name,
    dataDirectory: join(directory, name),
    ...urls,
    hasData: false,
    members: undefined,
    ...situation,
  });
  if (plan.kind === "wait") throw new Error(plan.reason);
  processes.push(startTethered(["etcd", ...plan.flags], join(directory, `${name}.log`)));
  return processes.at(-1)!;
}

function elect(nodeId: string): Promise<Term | undefined> {
  return campaign(etcd, systemClock, { nodeId, address: `${nodeId}:9300` });
}

let founder: TetheredProcess;

beforeAll(async () => {
  founder = launch(0, { founding: { token: "test" } });
  await eventually(() => etcd.get("ready"));
});

afterAll(async () => {
  etcd.close();
  await Promise.all(processes.map((each) => each.release()));
  ports.release();
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
});

keyValueContract(() => ({
  store: etcd,
  maxOperations: 10_000,
  pass: (millis) => sleep(millis),
  async compact(revision) {
    const connection = new EtcdConnection({ endpoints: [clientUrl(0)] });
    await connection.post("kv/compaction", { revision }, 30_000);
    connection.close();
  },
}));

test("too many bytes are refused as too large, whichever layer of etcd notices", async () => {
  for (const bytes of [10 * MIB + 1000, 11 * MIB]) {
    const writes = [{ key: "big", value: Buffer.alloc(bytes) }];
    await expect(etcd.transact([], writes)).rejects.toMatchObject({ type: "etcd_too_large_exception" });
  }
});

test("a call fails as unavailable when no endpoint answers", async () => {
  await expect(new EtcdGateway({ endpoints: [NOBODY] }).get("a")).rejects.toMatchObject({
    type: "etcd_unavailable_exception",
    message: expect.stringContaining(NOBODY),
  });
});

test("a deposed master commits nothing, and its successor loads a state of many pages and transactions", async () => {
  const first = (await elect("a"))!;
  expect(await elect("b")).toBeUndefined();
  const old = new EtcdStateStore(etcd, first, systemClock);
  await old.load();
  const entries = new Map(Array.from({ length: 1200 }, (_, i) => [`index/${i}`, randomBytes(4000).toString("base64")]));
  await old.commit(0, entries);

  await etcd.revokeLease((await readLeader(etcd))!.lease);
  const second = (await elect("b"))!;
  await expect(old.commit(1, new Map([["late", "1"]]))).rejects.toMatchObject({ type: "not_master_exception" });
  const stored = await new EtcdStateStore(etcd, second, systemClock).load();
  expect(stored.version).toBe(1);
  expect([...stored.entries].sort()).toEqual([...entries].sort());
  await second.resign();
  expect(await readLeader(etcd)).toBeUndefined();
});

test("a member is added as a learner, promoted and removed, and a restart keeps the data", async () => {
  await etcd.transact([], [{ key: "kept", value: Buffer.from("1") }]);
  await expect(changeMembers(etcd, { kind: "remove", member: "master-0" })).rejects.toThrow("last voting member");
  const add = { kind: "add", peerUrl: peerUrl(1) } as const;
  await eventually(() => changeMembers(etcd, add));
  const members = await changeMembers(etcd, add);
  const learners = members.filter(({ isLearner }) => isLearner);
  expect(learners).toMatchObject([{ name: "", clientUrls: [] }]);
  const promote = { kind: "promote", member: learners[0].id } as const;
  await expect(changeMembers(etcd, promote)).rejects.toMatchObject({ status: 409 });

  launch(1, { members });
  await eventually(() => changeMembers(etcd, promote));
  const second = new EtcdGateway({ endpoints: [clientUrl(1)] });
  expect(await eventually(() => second.get("kept"))).toBeDefined();

  const voters = await etcd.listMembers();
  expect(await Promise.all(voters.map((voter) => etcd.isServing(voter)))).toEqual([true, true]);

  // One of two is no majority, so it may not even confirm what it holds.
  await founder.release();
  await expect(second.transact([{ key: "absent", modRevision: 0 }], [])).rejects.toMatchObject({
    type: "etcd_unavailable_exception",
  });
  expect(await Promise.all(voters.map((voter) => etcd.isServing(voter)))).toEqual([false, false]);
  second.close();
  founder = launch(0, { hasData: true });
  await eventually(() => changeMembers(etcd, { kind: "remove", member: "master-1" }));
  expect(await eventually(() => etcd.get("kept"))).toBeDefined();
  expect(await etcd.listMembers()).toMatchObject([{ name: "master-0", isLearner: false }]);
});

test("with certificates, a member serves only clients that show one of its authority", async () => {
  const authority = await createAuthority();
  const [certificateFile, keyFile, authorityFile] = Object.values(
    await authority.writeSettings(join(directory, "tls")),
  );
  const [client, peer] = [clientUrl(2), peerUrl(2)].map((plain) => plain.replace("http:", "https:"));
  const tls = { certificateFile, keyFile, authorityFile };
  launch(2, { clientUrl: client, peerUrl: peer, tls, founding: { token: "secure" } });
  const credentials = await authority.issue();
  const trusted = new EtcdGateway({ endpoints: [client], tls: () => credentials });
  const anonymous = new EtcdGateway({ endpoints: [client], tls: () => ({ ca: credentials.ca }) });
  expect(await trusted.renewLease(await eventually(() => trusted.grantLease(60)))).toBe(true);
  await expect(anonymous.get("a")).rejects.toMatchObject({ type: "etcd_unavailable_exception" });
  trusted.close();
});
