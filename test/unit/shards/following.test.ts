import type { WriteRequest } from "../../../node/engine/operation.js";
import { termAt } from "../../../node/engine/terms.js";
import { adoptRecords } from "../../../node/shards/following/adopt-records.js";
import { LeaderSession } from "../../../node/shards/following/leader-session.js";
import type { ReplicationGroup } from "../../../node/shards/replication/replication-group.js";
import { Random } from "../../support/random.js";
import { replicatedShard } from "../../support/simulated-replica.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

const SEEDS = Array.from({ length: Number(process.env.TRAWL_TEST_SEEDS ?? 6) }, (_, i) => i + 1);
const IDS = ["a", "b", "c", "d", "e"];
const FOLLOWED = { "index.followed": "true" };

const look = (shard: SimulatedShard): unknown[] => IDS.map((id) => ({ ...shard.get(id), primaryTerm: undefined }));

function sessionOf({ writer, clock, disk, primaryTerm }: SimulatedShard): LeaderSession {
  const plan = { primaryTerm, shardId: { indexUuid: "uuid", shard: 0 } };
  const group = { writer, plan, host: { clock, disk }, write: () => Promise.resolve() };
  return new LeaderSession(group as unknown as ReplicationGroup);
}

test.each(SEEDS)("a follower is always its leader as of some global checkpoint (seed %i)", async (seed) => {
  const random = new Random(seed);
  const leader = replicatedShard(seed, FOLLOWED).open();
  const follower = new SimulatedShard({ seed: seed + 100 }).open();
  /** The obvious twin of a log: what the leader held after each batch. */
  const held = new Map([[-1, look(leader)]]);
  let session = sessionOf(leader);
  let schema = -1;
  const confirm = (checkpoint: number): void => leader.writer.setPeers({ checkpoint, wantedFrom: Infinity });
  async function pull(): Promise<void> {
    const seqNo = follower.writer.maxSeqNo;
    const term = termAt(leader.writer.storage.terms, seqNo) ?? 0;
    const bytes = session.changes({ kind: "changes", seqNo, term, schema });
    const adopted = adoptRecords(bytes, seqNo + 1, follower.primaryTerm, schema);
    ({ schema } = adopted);
    await follower.clock.until(follower.writer.append(adopted.records));
  }

  for (let step = 0; step < 80; step++) {
    const roll = random.int(0, 11);
    if (roll < 4) {
      const write = (id: string): WriteRequest =>
        random.chance(0.25) ? request("delete", id) : request("index", id, { step });
      await leader.write(Array.from({ length: random.int(1, 3) }, () => write(random.pick(IDS))));
      held.set(leader.writer.maxSeqNo, look(leader));
    } else if (roll < 6) {
      confirm(random.pick([...held.keys()].slice(-4)));
    } else if (roll < 9) {
      await pull();
    } else if (roll < 10) {
      leader.putMapping({ properties: { [`field${step}`]: { type: "long" } } });
      if (random.chance(0.5)) leader.writer.flush();
    } else if (roll < 11) {
      await follower.crash("power");
      follower.open();
      schema = -1;
    } else {
      session.close();
      if (random.chance(0.5)) leader.writer.lead(++leader.primaryTerm);
      session = sessionOf(leader);
    }
    expect(follower.writer.maxSeqNo).toBeLessThanOrEqual(leader.writer.storage.globalCheckpoint);
    expect(look(follower)).toEqual(held.get(follower.writer.maxSeqNo));
  }
  confirm(leader.writer.maxSeqNo);
  for (let reads = 0; reads < 80 && follower.writer.maxSeqNo < leader.writer.maxSeqNo; reads++) await pull();
  expect(look(follower)).toEqual(look(leader));
});

test("a position or records that do not fit are refused, and harm neither side", async () => {
  const leader = new SimulatedShard({ settings: FOLLOWED, mapping: { dynamic: false } }).open();
  await leader.write(IDS.map((id) => request("index", id, {})));
  const read = (seqNo: number, term: number): Uint8Array =>
    sessionOf(leader).changes({ kind: "changes", seqNo, term, schema: -1 });
  expect(() => read(9, 1)).toThrow("has no operation [9]");
  expect(() => read(4, 0)).toThrow("of term [0]");
  expect(() => read(2, 1)).toThrow("no longer has the operations from [3]");
  expect(() => adoptRecords(read(-1, 0), 1, 1, -1)).toThrow("operation 0 in place of 1");
  expect(() => adoptRecords(read(-1, 0).subarray(0, -1), 0, 1, -1)).toThrow("cut off");
  expect(() => adoptRecords(read(-1, 0).fill(7, 20, 24), 0, 1, -1)).toThrow("damaged");
});
