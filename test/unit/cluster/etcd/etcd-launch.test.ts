import { planEtcdLaunch, type EtcdSituation } from "../../../../node/cluster/etcd/etcd-launch.js";
import type { EtcdMember } from "../../../../node/cluster/etcd/etcd-members.js";

const EMPTY: EtcdSituation = {
  name: "m1",
  peerUrl: "https://m1:2380",
  clientUrl: "https://m1:2379",
  dataDirectory: "/data/etcd",
  hasData: false,
  members: undefined,
};
const founding = { token: "t" };
const other: EtcdMember = { id: "a", name: "m0", peerUrls: ["https://m0:2380"], clientUrls: ["x"], isLearner: false };
const added: EtcdMember = { id: "b", name: "", peerUrls: [EMPTY.peerUrl], clientUrls: [], isLearner: true };

test.each<[string, Partial<EtcdSituation>, string]>([
  ["is empty and alone", {}, "wait"],
  ["is empty and alone, with permission", { founding }, "found"],
  ["has data, with permission", { hasData: true, founding }, "restart"],
  ["has permission, but finds a cluster", { founding, members: [other] }, "wait"],
  ["was added", { founding, members: [other, added] }, "join"],
  ["has lost its volume", { founding, members: [other, { ...added, name: "m1", clientUrls: ["y"] }] }, "wait"],
])("a member that %s", (_, situation, kind) => {
  const plan = planEtcdLaunch({ ...EMPTY, ...situation });
  expect(plan.kind).toBe(kind);
  expect("flags" in plan && plan.flags.includes("--initial-cluster-state=new")).toBe(kind === "found");
});

test("a member that joins names every member, itself included", () => {
  expect(planEtcdLaunch({ ...EMPTY, members: [other, added] })).toMatchObject({
    flags: expect.arrayContaining(["--initial-cluster=m0=https://m0:2380,m1=https://m1:2380"]),
  });
});

test("with certificates, both clients and peers must show one", () => {
  const tls = { certificateFile: "c", keyFile: "k", authorityFile: "a" };
  expect(planEtcdLaunch({ ...EMPTY, hasData: true, tls })).toMatchObject({
    flags: expect.arrayContaining(["--client-cert-auth=true", "--peer-client-cert-auth=true", "--peer-key-file=k"]),
  });
});
