import { MIB } from "../../../../node/base/units.js";
import { defragmentMembers } from "../../../../node/cluster/etcd/defragment.js";
import type { MemberCondition, MemberMaintenance } from "../../../../node/cluster/etcd/etcd-maintenance.js";

type State = Partial<MemberCondition> | "away";

const TIDY = { isLeader: false, hasLeader: true, revision: 9, sizeBytes: MIB, usedBytes: MIB, isOutOfSpace: false };
const wasteful = { sizeBytes: 200 * MIB };
const leader = { isLeader: true };
const full = { isOutOfSpace: true };

test.each<[string, State[], string[]]>([
  ["leaves tidy members alone", [leader, {}, { sizeBytes: 200 * MIB, usedBytes: 150 * MIB }], []],
  ["is the leader's job", [wasteful, { ...leader, ...wasteful }], []],
  ["takes the leader last", [{ ...leader, ...wasteful }, {}, wasteful], ["defragment 2", "defragment 0"]],
  ["waits while a member is away", [{ ...leader, ...wasteful }, "away", wasteful], []],
  [
    "frees a full etcd even so",
    [{ ...leader, ...full }, "away", full],
    ["compact 0", "defragment 2", "defragment 0", "clear 0"],
  ],
])("defragmenting %s", async (_, states, expected) => {
  const calls: string[] = [];
  const [own, ...others] = states.map((state, i): MemberMaintenance => {
    const note = (call: string) => async () => void calls.push(`${call} ${i}`);
    return {
      condition: () => (state === "away" ? Promise.reject(new Error("away")) : Promise.resolve({ ...TIDY, ...state })),
      compact: note("compact"),
      defragment: note("defragment"),
      clearSpaceAlarms: note("clear"),
      close: () => undefined,
    };
  });
  await defragmentMembers(own, others);
  expect(calls).toEqual(expected);
});
