import type { ReaderLease } from "../../../../node/shards/reader-lease.js";
import { Holds, type Hold } from "../../../../node/shards/search/holds.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

let clock: SimulatedClock;
let holds: Holds;
let released: string[];

beforeEach(() => {
  clock = new SimulatedClock();
  holds = new Holds(clock);
  released = [];
});

/** An entered scroll with a keep-alive of 100 ms, over one shard of each index. */
function scrollOver(id: string, ...indices: string[]): Hold {
  const hold = holds.create("scroll", id, 100);
  holds.enter(hold);
  indices.forEach((indexUuid, position) => {
    const lease = { shardId: { indexUuid, shard: 0 }, release: () => void released.push(`${id} ${indexUuid}`) };
    hold.snapshots.set(position, { lease: lease as ReaderLease, aliasFilter: undefined });
  });
  return hold;
}

test("a hold expires a keep-alive after its last use, and never while in use", async () => {
  const hold = scrollOver("s", "a");
  holds.leave(hold);
  await clock.advance(99);
  holds.enter(hold);
  await clock.advance(500);
  holds.leave(hold);
  await clock.advance(99);
  expect(released).toEqual([]);
  await clock.advance(1);
  expect([released, holds.count("scroll")]).toEqual([["s a"], 0]);
});

test("a hold that is released in use leaves no timer", () => {
  const hold = scrollOver("s", "a", "b");
  expect(holds.release("point_in_time")).toBe(0);
  expect(holds.release("scroll", ["s", "s", "unknown"])).toBe(2);
  holds.leave(hold);
  expect([released, clock.timerCount]).toEqual([["s a", "s b"], 0]);
});

test("an index that is gone takes only its own snapshots with it", () => {
  holds.leave(scrollOver("both", "a", "b"));
  holds.leave(scrollOver("one", "a"));
  holds.releaseIndices((uuid) => uuid === "a");
  expect([released, holds.count("scroll"), clock.timerCount]).toEqual([["both a", "one a"], 1, 1]);
});
