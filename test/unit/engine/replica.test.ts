import type { WriteRequest } from "../../../node/engine/operation.js";
import { IDLE_MILLIS } from "../../../node/engine/shard-writer.js";
import { agrees } from "../../../node/engine/terms.js";
import { Random } from "../../support/random.js";
import { catchUp, documentsOf, newReplica, replicatedShard } from "../../support/simulated-replica.js";
import { DIRECTORY, request, SimulatedShard, type PlainDocument } from "../../support/simulated-shard.js";

const SEEDS = Array.from({ length: Number(process.env.TRAWL_TEST_SEEDS ?? 8) }, (_, i) => i + 1);
const index = (id: string, n = 0): WriteRequest => request("index", id, { n });
const idsOf = (shard: SimulatedShard): string[] => documentsOf(shard).map(({ id }) => id);
const logsOf = (shard: SimulatedShard): string[] => shard.files().filter((name) => name.startsWith("translog"));

test.each(SEEDS)("copies converge through failovers, and keep all below the checkpoint (seed %i)", async (seed) => {
  const random = new Random(seed);
  const settings = { "index.merge.policy.segments_per_tier": "2" };
  let primary = replicatedShard(seed, settings).open();
  const copies = [primary, await newReplica(primary, seed + 100), await newReplica(primary, seed + 200)];
  const replicas = (): SimulatedShard[] => copies.filter((copy) => copy !== primary);
  /** The obvious twin of a log: what the shard held after each batch. */
  const held = new Map<number, (PlainDocument | undefined)[]>();
  const ids = ["a", "b", "c", "d", "e", "f"];
  const look = (shard: SimulatedShard): (PlainDocument | undefined)[] => ids.map((id) => shard.get(id));
  held.set(-1, look(primary));
  let checkpoint = -1;
  let term = 1;

  for (let step = 0; step < 80; step++) {
    const copy = random.pick(copies);
    const roll = random.int(0, 9);
    if (roll < 4) {
      const write = (id: string): WriteRequest => (random.chance(0.25) ? request("delete", id) : index(id, step));
      await primary.write(Array.from({ length: random.int(1, 3) }, () => write(random.pick(ids))));
      held.set(primary.writer.maxSeqNo, look(primary));
    } else if (roll < 6) {
      await catchUp(primary, random.pick(replicas()), random.int(1, 3));
    } else if (roll < 7) {
      checkpoint = Math.min(...copies.map(({ writer }) => writer.storage.localCheckpoint));
      copy.writer.setPeers({ checkpoint, wantedFrom: checkpoint + 1 });
    } else if (roll < 9) {
      copy.writer.flush();
      await copy.clock.advance(50);
    } else {
      await primary.crash("power");
      primary.openAsReplica(primary.writer.storage.terms);
      (primary = copy).writer.lead(++term);
      const { terms } = primary.writer.storage;
      for (const replica of replicas().filter(({ writer }) => !agrees(writer.storage, terms))) {
        await replica.crash("process");
        replica.openAsReplica(terms);
      }
    }
    for (const each of copies) {
      expect(each.writer.maxSeqNo).toBeGreaterThanOrEqual(checkpoint);
      expect(look(each)).toEqual(held.get(each.writer.maxSeqNo));
    }
  }
  for (const replica of replicas()) {
    await catchUp(primary, replica);
    expect(documentsOf(replica)).toEqual(documentsOf(primary));
  }
});

describe("a rollback", () => {
  /** The old primary has committed two operations that its successor never got. */
  async function diverged(seed: number): Promise<{ old: SimulatedShard; successor: SimulatedShard }> {
    const old = replicatedShard(seed).open();
    const successor = await newReplica(old, seed);
    await old.write([index("safe"), index("kept")]);
    await catchUp(old, successor);
    old.writer.setPeers({ checkpoint: 1, wantedFrom: 2 });
    old.writer.flush();
    await old.write([index("acknowledged")]);
    await catchUp(old, successor);
    await old.write([index("orphan"), request("delete", "kept")]);
    old.writer.flush();
    await old.write([index("later")]);
    successor.writer.lead(2);
    await old.crash("process");
    return { old, successor };
  }

  test("goes to the point of divergence, not to the global checkpoint", async () => {
    const { old, successor } = await diverged(1);
    await successor.write([index("new")]);
    expect(idsOf(old.openAsReplica(successor.writer.storage.terms))).toEqual(["safe", "kept", "acknowledged"]);
    await catchUp(successor, old);
    expect(documentsOf(old)).toEqual(documentsOf(successor));
  });

  test("happens wholly or not at all, whenever the power fails", async () => {
    const outcomes = new Set<string>();
    for (let nth = 1, isCut = true; isCut; nth++) {
      const { old, successor } = await diverged(nth);
      const at = old.disk.operations + nth;
      old.disk.fault = () => (old.disk.operations === at ? "crash" : undefined);
      try {
        old.openAsReplica(successor.writer.storage.terms);
        isCut = false;
      } catch (error) {
        expect(String(error)).toMatch(/EIO|crashed/);
      }
      await old.crash("power");
      outcomes.add(idsOf(old.open(false)).join());
      await old.crash("power");
      expect(idsOf(old.openAsReplica(successor.writer.storage.terms))).toEqual(["safe", "kept", "acknowledged"]);
    }
    expect([...outcomes]).toEqual(["safe,acknowledged,orphan,later", "safe,kept,acknowledged"]);
  });

  test("is refused, and harms nothing, if even the safe point has diverged", async () => {
    const { old } = await diverged(1);
    expect(() => old.openAsReplica([[5, 0]])).toThrow("no commit of this copy agrees");
    expect(idsOf(old.open(false))).toEqual(["safe", "acknowledged", "orphan", "later"]);
  });
});

test("a replica indexes with the mapping that the primary used", async () => {
  const primary = replicatedShard(1).open();
  const replica = await newReplica(primary, 2);
  await primary.write([request("index", "a", { size: "large" })]);
  for (const copy of [primary, replica]) copy.putMapping({ properties: { size: { type: "long" } } });
  await primary.write([request("index", "b", { size: 1 })]);
  await catchUp(primary, replica);
  expect(idsOf(replica)).toEqual(["a", "b"]);
});

test("a replica that was sent the tombstones refuses the same old versions once it is promoted", async () => {
  const at = (version: number) => ({ conditions: { version, versionType: "external" } }) as const;
  const primary = replicatedShard(1).open();
  await primary.write([request("delete", "🐟", undefined, at(9))]);
  primary.writer.flush();
  await primary.clock.advance(50_000);
  const replica = await newReplica(primary, 2);
  for (const piece of primary.writer.storage.contents.tombstones.export(primary.clock.elapsed())) {
    replica.writer.storage.contents.tombstones.import(piece, replica.clock.elapsed());
  }
  replica.writer.lead(2);
  expect(await replica.write([request("index", "🐟", {}, at(5))])).toMatchObject([{ error: { status: 409 } }]);
  await replica.clock.advance(11_000);
  expect(await replica.write([request("index", "🐟", {}, at(5))])).toMatchObject([{ result: "created" }]);
});

describe("history", () => {
  async function withClosedLogs(shard: SimulatedShard, count: number): Promise<SimulatedShard> {
    for (let i = 0; i < count; i++) {
      await shard.write([index(`${i}`)]);
      shard.writer.flush();
    }
    return shard;
  }

  test("is not kept by an only copy", async () => {
    const shard = await withClosedLogs(new SimulatedShard().open(), 2);
    expect([logsOf(shard).length, shard.writer.storage.commit.safe]).toEqual([1, undefined]);
    expect(shard.writer.stats().seq_no).toEqual({ max_seq_no: 1, local_checkpoint: 1, global_checkpoint: 1 });
  });

  test("goes once the other copies have it, except what a cursor has yet to read", async () => {
    const shard = await withClosedLogs(replicatedShard(1).open(), 3);
    const { storage } = shard.writer;
    const cursor = storage.openCursor(2)!;
    shard.writer.setPeers({ checkpoint: 2, wantedFrom: 3 });
    expect([logsOf(shard).length, storage.commit.safe, storage.openCursor(1)]).toEqual([2, undefined, undefined]);
    cursor.close();
    storage.trim();
    expect(logsOf(shard)).toHaveLength(1);
  });

  test("for an absent copy survives a restart, and is bounded by size and age", async () => {
    const settings = { "index.translog.retention.size": "400b", "index.translog.retention.age": "1h" };
    const shard = replicatedShard(1, settings).open();
    shard.writer.setPeers({ checkpoint: Infinity, wantedFrom: 0 });
    await withClosedLogs(shard, 5);
    await shard.crash("power");
    expect(shard.open().writer.storage.history.logs.map(({ firstSeqNo }) => firstSeqNo)).toEqual([3, 4]);
    await shard.clock.advance(3_600_000 + IDLE_MILLIS);
    expect([logsOf(shard).length, shard.clock.timerCount]).toEqual([1, 0]);
  });

  test("is read from any batch of a long log", async () => {
    const shard = replicatedShard(1).open();
    for (let i = 0; i < 5; i++)
      await shard.write([request("index", `${i}`, { text: "x".repeat(i === 2 ? 1.2e6 : 4e5) })]);
    const replica = await newReplica(shard, 2);
    while (replica.writer.maxSeqNo < 4) await catchUp(shard, replica, 1);
    expect(shard.writer.storage.translog.landmarks).not.toHaveLength(0);
    expect(idsOf(replica)).toEqual(["0", "1", "2", "3", "4"]);
  });

  test("that is damaged is never read out, and does not keep the shard from opening", async () => {
    const shard = await withClosedLogs(replicatedShard(1).open(), 1);
    const path = `${DIRECTORY}/translog-1`;
    const { sizeBytes } = shard.writer.storage.history.logs[0];
    shard.disk.setContents(path, shard.disk.contents(path).with(sizeBytes - 1, 0));
    await shard.crash("process");
    const { writer } = shard.open();
    expect(() => writer.storage.openCursor(0)!.read()).toThrow("a damaged record");
    writer.disownHistory();
    expect(writer.storage.openCursor(0)).toBeUndefined();
  });
});
