import { TrawlError } from "../../../node/base/errors.js";
import type { GroupPlan } from "../../../node/shards/replication/group-plan.js";
import { ReplicationGroup } from "../../../node/shards/replication/replication-group.js";
import { replicatedShard } from "../../support/simulated-replica.js";
import { request } from "../../support/simulated-shard.js";

const PLAN: GroupPlan = {
  shardId: { indexUuid: "uuid", shard: 0 },
  allocationId: "primary",
  primaryTerm: 1,
  stateVersion: 1,
  inSync: [],
  replicas: [],
  expectsReturn: false,
  handOverTo: undefined,
};

/** A primary that reaches no other data node, and a master that answers as `master` does. */
function lonePrimary(plan: Partial<GroupPlan>, master: (group: ReplicationGroup) => void = () => {}) {
  const { disk, clock, writer } = replicatedShard(1).open();
  const asked: string[] = [];
  const group: ReplicationGroup = new ReplicationGroup(
    {
      disk,
      clock,
      send: () => Promise.reject(new TrawlError(503, "node_not_connected_exception", "refused")),
      askMaster: async ({ name }) => {
        asked.push(name);
        await new Promise<void>((resolve) => clock.after(50, resolve));
        master(group);
      },
      foundDamage: () => {},
    },
    writer,
    { ...PLAN, ...plan },
  );
  const write = (kind: "create" | "delete", number: number, retries?: number) => {
    const id = { session: "s", number, settledBelow: 0, retries };
    return clock.until(group.write([request(kind, "a", {})], "false", false, id));
  };
  return { group, clock, writer, asked, write };
}

const UNREACHABLE = { inSync: ["replica"], replicas: [{ allocationId: "replica", nodeId: "n" }] };

test("an attempt that its own retry has overtaken is not applied, though the retry left nothing in the log", async () => {
  const { write, writer } = lonePrimary({});
  await write("create", 1);
  expect((await write("create", 2, 1)).results).toMatchObject([{ error: { status: 409 } }]);
  await write("delete", 3);
  await expect(write("create", 2)).rejects.toThrow("a later attempt");
  expect(writer.get("a")).toBeUndefined();
});

test("a copy that is absent stays in sync until a write has to do without it", async () => {
  const { clock, asked, write } = lonePrimary({ inSync: ["absent"] }, (group) => group.follow(PLAN));
  await clock.advance(60_000);
  expect(asked).toEqual([]);
  expect((await write("create", 1)).copies).toEqual({ successful: 1, failed: 0 });
  expect(asked).toEqual(["master/drop-copies"]);
});

test("an unreachable replica is tried for a moment, and the write waits until it has been dropped", async () => {
  const { clock, write } = lonePrimary(UNREACHABLE, (group) => group.follow(PLAN));
  expect((await write("create", 1)).copies).toEqual({ successful: 1, failed: 1 });
  expect(clock.elapsed()).toBe(1400 + 50);
});

test.each([
  ["master_not_discovered_exception", "retry_on_primary_exception"],
  ["stale_primary_exception", "no_shard_available_action_exception"],
])("if dropping it ends in %s, nothing is acknowledged, and later writes get %s", async (refusal, later) => {
  const { write, writer } = lonePrimary(UNREACHABLE, () => {
    throw new TrawlError(503, refusal, "refused");
  });
  await expect(write("create", 1)).rejects.toMatchObject({ type: "retry_on_primary_exception" });
  await expect(write("create", 1, 1)).rejects.toMatchObject({ type: later });
  expect(writer.storage.globalCheckpoint).toBe(-1);
});

test("a primary takes no writes during a hand-over, and resumes if that is cancelled", async () => {
  const { group, clock, asked, write } = lonePrimary({ handOverTo: "target" });
  await expect(write("create", 1)).rejects.toMatchObject({ type: "no_shard_available_action_exception" });
  await clock.advance(10);
  group.follow(PLAN);
  expect((await write("create", 1)).results).toMatchObject([{ result: "created" }]);
  await clock.advance(1000);
  expect(asked).toEqual(["master/primary-drained"]);
});
