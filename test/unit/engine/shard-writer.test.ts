import { illegalArgument } from "../../../node/base/errors.js";
import type { WriteResult } from "../../../node/engine/operation.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

const summary = (results: WriteResult[]): string[] =>
  results.map((result) => (result.result === "failed" ? result.error.type : `${result.result} ${result.seqNo}`));
const visibleIds = (shard: SimulatedShard): string[] =>
  shard.visible().flatMap((segment) => segment.map(({ id }) => id));

describe("durability", () => {
  function countSyncs(shard: SimulatedShard): { count: number } {
    const syncs = { count: 0 };
    shard.disk.fault = (operation) => void (syncs.count += operation.startsWith("sync") ? 1 : 0);
    return syncs;
  }

  test("a lone write costs one sync, and writes that come together share theirs", async () => {
    const shard = new SimulatedShard().open();
    const syncs = countSyncs(shard);
    await shard.writer.write([request("index", "a", {})], "false", true);
    expect(syncs.count).toBe(1);
    const writes = Array.from({ length: 50 }, (_, i) => shard.writer.write([request("index", `${i}`, {})], "false"));
    await shard.clock.until(Promise.all(writes));
    expect(syncs.count).toBeLessThan(10);
  });

  test("a batch that cannot be read fails alone", async () => {
    const shard = new SimulatedShard().open();
    const unreadable = (): never => {
      throw illegalArgument("cut off");
    };
    const writes = [unreadable, () => [request("index", "a", {})]].map((batch) => shard.writer.write(batch, "false"));
    const outcomes = await shard.clock.until(Promise.allSettled(writes));
    expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  });

  test("with async durability a write is answered first, and synced within the interval", async () => {
    const shard = new SimulatedShard({ settings: { "index.translog.durability": "async" } }).open();
    const syncs = countSyncs(shard);
    await shard.write([request("index", "a", {})]);
    await shard.clock.advance(4900);
    expect(syncs.count).toBe(0);
    await shard.clock.advance(200);
    await shard.crash("power");
    expect([syncs.count, visibleIds(shard.open())]).toEqual([1, ["a"]]);
  });

  test.each(["write", "sync"])("a failed %s of the log fails the shard for good", async (failing) => {
    const shard = new SimulatedShard().open();
    shard.disk.fault = (operation) => (operation === failing ? "error" : undefined);
    await expect(shard.write([request("index", "a", {})])).rejects.toMatchObject({ status: 503 });
    shard.disk.fault = () => undefined;
    await expect(shard.write([request("index", "b", {})])).rejects.toThrow("the shard has failed");
    expect([shard.failure?.message, shard.disk.openFiles]).toEqual([expect.stringContaining("EIO"), 0]);
  });

  test("a shard that should hold data is never started empty", () => {
    expect(() => new SimulatedShard().open(false)).toThrow("there is no commit");
  });

  test("a log past its threshold is flushed, which shows nothing to searches", async () => {
    const settings = { "index.translog.flush_threshold_size": "1kb", "index.refresh_interval": "-1" };
    const shard = new SimulatedShard({ settings }).open();
    await shard.write([request("index", "a", { text: "x".repeat(2000) })]);
    expect(shard.writer.stats()).toMatchObject({ flush: { periodic: 1 }, translog: { operations: 0 } });
    expect([visibleIds(shard), shard.get("a")?.version]).toEqual([[], 1]);
  });

  test("the log is replayed with the mapping that accepted each document", async () => {
    const shard = new SimulatedShard({ mapping: { dynamic: false } }).open();
    await shard.write([request("index", "a", { size: "large", colour: "red" })]);
    shard.putMapping({ dynamic: "strict", properties: { size: { type: "long" } } });
    await shard.write([request("index", "b", { size: 1 })]);
    await shard.crash("power");
    expect(visibleIds(shard.open())).toEqual(["a", "b"]);
  });
});

describe("refresh", () => {
  test("a write is seen after the interval, and wait_for is answered then", async () => {
    const shard = new SimulatedShard().open();
    await shard.write([request("index", "a", {})]);
    expect(visibleIds(shard)).toEqual([]);
    const { forcedRefresh } = await shard.clock.until(shard.writer.write([request("index", "b", {})], "wait_for"));
    expect([forcedRefresh, shard.clock.elapsed(), visibleIds(shard)]).toEqual([false, 1000, ["a", "b"]]);
  });

  test("turning the interval on shows what was waiting", async () => {
    const shard = new SimulatedShard({ settings: { "index.refresh_interval": "-1" } }).open();
    await shard.write([request("index", "a", {})]);
    await shard.clock.advance(10_000);
    expect(visibleIds(shard)).toEqual([]);
    shard.putSettings({ "index.refresh_interval": "1s" });
    await shard.clock.advance(1000);
    expect(visibleIds(shard)).toEqual(["a"]);
  });

  test("too many waiting writes force a refresh", async () => {
    const settings = { "index.refresh_interval": "-1", "index.max_refresh_listeners": "2" };
    const shard = new SimulatedShard({ settings }).open();
    const writes = ["a", "b", "c"].map((id) => shard.writer.write([request("index", id, {})], "wait_for"));
    const outcomes = await shard.clock.until(Promise.all(writes));
    expect(outcomes.map(({ forcedRefresh }) => forcedRefresh)).toEqual([false, false, true]);
  });

  test("a buffer past the limit is written out in the middle of a batch, unseen", async () => {
    const shard = new SimulatedShard({ mapping: { dynamic: false } });
    shard.bufferLimitBytes = 1;
    shard.open();
    await shard.write(["a", "b"].map((id) => request("index", id, { text: "x".repeat(2 ** 20) })));
    expect([shard.files(".seg").length, shard.writer.bufferBytes, visibleIds(shard)]).toEqual([2, 0, []]);
    // Now a refresh is about to come, and the full buffer takes its place.
    await shard.write([request("index", "c", { text: "x".repeat(2 ** 20) })]);
    expect(visibleIds(shard)).toEqual(["a", "b", "c"]);
  });
});

test("a tombstone refuses older external versions until index.gc_deletes has passed", async () => {
  const shard = new SimulatedShard().open();
  const at = (version: number) => ({ conditions: { version, versionType: "external" } }) as const;
  await shard.write([request("delete", "a", undefined, at(9))]);
  await shard.clock.advance(59_000);
  expect(await shard.write([request("index", "a", {}, at(5))])).toMatchObject([
    {
      error: {
        status: 409,
        reason: "[a]: version conflict, current version [9] is higher or equal to the one provided [5]",
      },
    },
  ]);
  await shard.clock.advance(2000);
  expect(await shard.write([request("index", "a", {}, at(5))])).toMatchObject([{ result: "created", version: 5 }]);
});

describe("new fields", () => {
  test("a batch asks once, later batches keep their turn, and a misfit fails alone", async () => {
    const shard = new SimulatedShard().open();
    const documents = [{}, { a: 1 }, { a: "x", c: 1 }, { a: "2", b: { c: true } }, { b: { d: 1.5 } }];
    const first = shard.write(documents.map((document, i) => request("index", `${i}`, document)));
    const second = shard.writer.write([request("delete", "4")], "false");
    expect(summary(await first)).toEqual([
      "created 0",
      "created 1",
      "document_parsing_exception",
      "created 2",
      "created 3",
    ]);
    expect(summary((await shard.clock.until(second)).results)).toEqual(["deleted 4"]);
    expect(shard.additions).toHaveLength(1);
    expect(shard.schema.mapping).toEqual({
      properties: { a: { type: "long" }, b: { properties: { c: { type: "boolean" }, d: { type: "float" } } } },
    });
  });

  test("if another shard maps a field first, documents are judged by that type", async () => {
    const shard = new SimulatedShard().open();
    shard.beforeAddingFields = () => shard.putMapping({ properties: { a: { type: "keyword" } } });
    expect(summary(await shard.write([request("index", "1", { a: 1, b: 1 })]))).toEqual(["created 0"]);
    expect(shard.schema.mapping).toEqual({ properties: { a: { type: "keyword" }, b: { type: "long" } } });
  });

  test("a field that the master refuses fails only its own documents", async () => {
    const shard = new SimulatedShard().open();
    shard.beforeAddingFields = (addition) => {
      if (JSON.stringify(addition).includes("bad")) throw illegalArgument("refused");
    };
    const results = await shard.write(
      [{ a: 1 }, { bad: 1 }, { b: 1 }].map((body, i) => request("index", `${i}`, body)),
    );
    expect(summary(results)).toEqual(["created 0", "illegal_argument_exception", "created 1"]);
  });

  test("documents past the limit of fields fail without asking the master", async () => {
    const shard = new SimulatedShard({ settings: { "index.mapping.total_fields.limit": "2" } }).open();
    const results = await shard.write(["a", "b", "c", "a"].map((name, i) => request("index", `${i}`, { [name]: 1 })));
    expect(results.map(({ result }) => result)).toEqual(["created", "created", "failed", "created"]);
    expect(shard.additions).toHaveLength(1);
  });
});
