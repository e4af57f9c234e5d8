import { parseDuration } from "../../../node/base/units.js";
import { IDLE_MILLIS } from "../../../node/engine/shard-writer.js";
import { ShardWorkload } from "../../support/shard-workload.js";

const SEEDS = Array.from({ length: Number(process.env.TRAWL_TEST_SEEDS ?? 12) }, (_, i) => i + 1);

test.each(SEEDS)("a shard agrees with its model through writes, merges and restarts (seed %i)", async (seed) => {
  const workload = new ShardWorkload(seed);
  const { shard, random } = workload;
  workload.open();
  for (let round = 0; round < 14; round++) {
    for (let steps = random.int(1, 25); steps > 0; steps--) await workload.step();
    workload.checkSnapshot();
    expect(shard.failure).toBeUndefined();
    const ending = random.pick(["none", "none", "none", "close", "process", "power"] as const);
    if (ending === "close") await shard.clock.until(shard.writer.close());
    else if (ending !== "none") await shard.crash(ending);
    await workload.settle();
    if (ending !== "none") workload.open();
    workload.checkGets();
  }

  shard.writer.refresh();
  await shard.clock.advance(2 * IDLE_MILLIS);
  workload.checkSnapshot();
  expect(shard.snapshot.maxSeqNo).toBe(workload.model.maxSeqNo);
  expect(shard.files(".seg")).toHaveLength(shard.snapshot.segments.length);
  expect(shard.files(".del")).toHaveLength(shard.snapshot.segments.filter(({ deleted }) => deleted).length);
  // An idle shard wakes only to forget its tombstones, and not at all once they have expired.
  expect(shard.clock.timerCount).toBe(shard.writer.tombstoneBytes > 0 ? 1 : 0);
  await shard.clock.advance(parseDuration("1500d", "span"));
  expect([shard.writer.tombstoneBytes, shard.clock.timerCount]).toEqual([0, 0]);
  await shard.clock.until(shard.writer.close());
  expect([shard.failure, shard.mergeErrors, shard.disk.openFiles]).toEqual([undefined, [], 0]);
});
