import { IDLE_MILLIS } from "../../../../node/engine/shard-writer.js";
import { DIRECTORY, request, SimulatedShard } from "../../../support/simulated-shard.js";

/** One segment for each id, with a twin that keeps the segment alive once that id is deleted. */
async function addSegments(shard: SimulatedShard, ...ids: string[]): Promise<void> {
  for (const id of ids) await shard.write([request("index", id, {}), request("index", `${id}'`, {})], "true");
}

function visibleIds(shard: SimulatedShard): string[] {
  return shard.visible().map((documents) => documents.map(({ id }) => id).join(""));
}

test("a delete made during a merge carries over to its result", async () => {
  const shard = new SimulatedShard().open();
  shard.mergeMillis = () => 1000;
  await addSegments(shard, "a", "b", "c", "d");
  expect(shard.writer.stats().merges).toMatchObject({ current: 1, current_docs: 8, total: 0 });
  await shard.write([request("delete", "b"), request("index", "c", {})], "true");
  await shard.clock.advance(1000);
  expect(visibleIds(shard)).toEqual(["aa'b'c'dd'", "c"]);
  expect(shard.writer.stats()).toMatchObject({ merges: { current: 0, total: 1 }, docs: { count: 7, deleted: 2 } });
});

test("merged segments stay on disk for a reader, and no longer", async () => {
  const shard = new SimulatedShard().open();
  shard.holdsSnapshots = true;
  await addSegments(shard, "a", "b");
  const old = shard.snapshot;
  await shard.write([request("delete", "a")]);
  await shard.clock.until(shard.writer.forceMerge({ maxSegments: 1 }));
  expect(shard.visible(old).flat()).toHaveLength(4);
  expect(visibleIds(shard)).toEqual(["a'bb'"]);
  shard.writer.release(old.segments.map(({ path }) => path));
  expect(shard.files(".seg")).toHaveLength(1);
});

test("a merge that ends after the last flush is committed, so that its sources go", async () => {
  const shard = new SimulatedShard().open();
  shard.mergeMillis = () => 1000;
  await addSegments(shard, "a", "b", "c", "d");
  shard.writer.flush();
  await shard.clock.advance(1001);
  const [file, ...others] = shard.files(".seg");
  expect(others).toEqual([]);
  expect(shard.writer.stats().store.size_in_bytes).toBe(shard.disk.contents(`${DIRECTORY}/${file}`).length);
});

test("five minutes after its last write a shard is flushed and tidied, and then keeps no timer", async () => {
  const shard = new SimulatedShard().open();
  await addSegments(shard, "a", "b");
  await shard.clock.advance(IDLE_MILLIS - 1000);
  await addSegments(shard, "c");
  await shard.clock.advance(IDLE_MILLIS - 1000);
  expect(visibleIds(shard)).toHaveLength(3);
  await shard.clock.advance(2000);
  expect(visibleIds(shard)).toEqual(["aa'bb'cc'"]);
  expect([shard.writer.stats().translog.operations, shard.clock.timerCount]).toEqual([0, 0]);
});

test("only_expunge_deletes rewrites only segments with deletes", async () => {
  const shard = new SimulatedShard().open();
  await addSegments(shard, "a", "b");
  await shard.write([request("delete", "b")]);
  const untouched = shard.snapshot.segments[0].path;
  await shard.clock.until(shard.writer.forceMerge({ onlyExpungeDeletes: true }));
  expect(shard.snapshot.segments).toMatchObject([{ path: untouched }, { deletedRoots: 0 }]);
});

test("a forced merge ends though writes and deletes go on", async () => {
  const shard = new SimulatedShard().open();
  shard.mergeMillis = () => 1000;
  await addSegments(shard, "a", "b");
  const forced = shard.writer.forceMerge({ maxSegments: 1 });
  await shard.write([request("delete", "a"), request("index", "c", {})], "true");
  await shard.clock.until(forced);
  expect([shard.writer.stats().merges.total, visibleIds(shard)]).toEqual([1, ["a'bb'", "c"]]);
});

test("writes wait while merges are far behind", async () => {
  const shard = new SimulatedShard().open();
  shard.mergeMillis = () => 10_000;
  for (let i = 0; i < 44; i++) await addSegments(shard, `id${i}`);
  const written = shard.writer.write([request("index", "late", {})], "false");
  await shard.clock.advance(1000);
  expect([shard.writer.stats().indexing.is_throttled, shard.get("late")]).toEqual([true, undefined]);
  expect((await shard.clock.until(written)).results[0].result).toBe("created");
  expect(shard.writer.stats().indexing.throttle_time_in_millis).toBeGreaterThan(1000);
});

test("closing aborts a merge and leaves none of it behind", async () => {
  const shard = new SimulatedShard().open();
  shard.mergeMillis = () => 1000;
  await addSegments(shard, "a", "b");
  const forced = shard.writer.forceMerge({ maxSegments: 1 }).catch((error: Error) => error.message);
  await shard.clock.until(shard.writer.close());
  expect([await forced, shard.files(".seg").length, shard.disk.openFiles]).toEqual(["the shard is closed", 2, 0]);
});

test("a merge that cannot write its result is given up, and the shard goes on", async () => {
  const shard = new SimulatedShard().open();
  await addSegments(shard, "a", "b");
  shard.disk.fault = (operation, path) => (operation === "write" && path.endsWith(".seg") ? "error" : undefined);
  await expect(shard.clock.until(shard.writer.forceMerge({ maxSegments: 1 }))).rejects.toThrow("EIO");
  expect([shard.failure, shard.files(".seg").length, shard.mergeErrors.length]).toEqual([undefined, 2, 1]);
  shard.disk.fault = () => undefined;
  await shard.clock.until(shard.writer.forceMerge({ maxSegments: 1 }));
  expect(visibleIds(shard)).toEqual(["aa'bb'"]);
});
