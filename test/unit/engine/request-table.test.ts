import type { Operation, RequestId, WriteRequest, WriteResult } from "../../../node/engine/operation.js";
import { RequestTable } from "../../../node/engine/request-table.js";
import { outcomeOf } from "../../support/shard-model.js";
import { catchUp, documentsOf, newReplica, replicatedShard } from "../../support/simulated-replica.js";
import { request, type SimulatedShard } from "../../support/simulated-shard.js";

const idOf = (number: number, more?: Partial<RequestId>): RequestId => ({
  session: "s",
  number,
  settledBelow: 0,
  ...more,
});

async function send(shard: SimulatedShard, requests: WriteRequest[], id: RequestId): Promise<WriteResult[]> {
  const written = shard.writer.write(requests, "false", false, { id, replicate: () => undefined });
  return (await shard.clock.until(written)).results;
}

/** Run twice, or out of order, each of these would end otherwise. */
const batch = (padding = ""): WriteRequest[] => [
  request("update", "a", { doc: { n: 1 } }),
  request("create", "a", { n: 0, padding }),
  request("create", "generated", { padding }, { generatedId: true }),
  request("create", "a", {}),
  request("update", "a", { doc: { n: 0 } }),
  request("delete", "a"),
  request("index", "b", { padding }),
  request("update", "b", { doc: { n: 2 } }, { returnSource: true }),
  request("update", "c", { doc: {} }),
];

describe("a batch that is sent again gets the same results, and changes nothing", () => {
  const ways: Record<string, (primary: SimulatedShard) => SimulatedShard | Promise<SimulatedShard>> = {
    "on the same primary": (primary) => primary,
    "after a power cut": async (primary) => primary.crash("power").then(() => primary.open()),
    "after a flush and a restart": async (primary) =>
      primary.clock.until(primary.writer.close()).then(() => primary.open()),
    "on a replica that followed the log": (primary) => promotedReplica(primary),
    "on a replica that was sent files": (primary) => (primary.writer.flush(), promotedReplica(primary)),
  };

  async function promotedReplica(primary: SimulatedShard): Promise<SimulatedShard> {
    const replica = await newReplica(primary, 2);
    await catchUp(primary, replica);
    replica.writer.lead(2);
    return replica;
  }

  test.each(Object.keys(ways))("%s", async (way) => {
    const primary = replicatedShard(1).open();
    const results = await send(primary, batch(), idOf(1));
    const documents = documentsOf(primary);
    const next = await ways[way](primary);
    expect(await send(next, batch(), idOf(1, { retries: 1 }))).toEqual(results);
    expect(documentsOf(next)).toEqual(documents);
  });
});

test.each([1, 2, 3])("a batch of which %i records reached the new primary is finished there", async (reads) => {
  const primary = replicatedShard(1).open();
  const replica = await newReplica(primary, 2);
  const requests = batch("x".repeat(600_000));
  const results = await send(primary, requests, idOf(1));
  await catchUp(primary, replica, reads);
  const received = replica.writer.maxSeqNo;
  expect(received).toBeLessThan(primary.writer.maxSeqNo);
  replica.writer.lead(2);
  const expected = results.map((result) =>
    outcomeOf(result.result !== "failed" && result.seqNo > received ? { ...result, primaryTerm: 2 } : result),
  );
  for (let i = 0; i < 2; i++) {
    expect((await send(replica, requests, idOf(1, { retries: 1 }))).map(outcomeOf)).toEqual(expected);
  }
  expect(documentsOf(replica).map(({ id }) => id)).toEqual(["generated", "b"]);
});

test("an attempt that arrives after its sender has moved on is not applied", async () => {
  const shard = replicatedShard(1).open();
  await send(shard, [request("index", "a", {})], idOf(1));
  await send(shard, [request("delete", "a")], idOf(2, { settledBelow: 2 }));
  expect(await send(shard, [request("index", "a", {})], idOf(1))).toMatchObject([{ error: { status: 503 } }]);
  expect(shard.get("a")).toBeUndefined();
});

describe("the table is bounded, and says so when it cannot tell", () => {
  const operation = (seqNo: number, version = 1): Operation => ({
    kind: "delete",
    id: "a",
    version,
    seqNo,
    primaryTerm: 1,
    replaces: true,
  });

  test("it holds only what is unsettled, and a bulk of like results as one run", () => {
    const table = new RequestTable();
    for (let number = 0; number < 50; number++) {
      const id = idOf(number, { settledBelow: number });
      for (let i = 0; i < 100; i++) table.record(id, operation(100 * number + i));
    }
    expect(table.save().sessions).toEqual([["s", 49, 49, [[49, [["deleted", 1, 1, 4900, 100]]]]]]);
  });

  test("too many results", () => {
    const table = new RequestTable();
    const id = idOf(5);
    for (let i = 0; i < 110_000; i++) table.record(id, operation(i, i));
    const reopened = new RequestTable(table.save());
    expect([reopened.recall(id), reopened.recall(idOf(4))]).toEqual([undefined, []]);
  });

  test("too many requests", () => {
    const table = new RequestTable();
    for (let number = 0; number < 17_000; number++) table.record(idOf(number), operation(number));
    expect([table.recall(idOf(0)), table.recall(idOf(16_999))?.length]).toEqual([undefined, 1]);
  });

  test("too many sessions", () => {
    const table = new RequestTable();
    for (let number = 0; number < 1100; number++)
      table.record(idOf(number, { session: `${number}` }), operation(number));
    const retry = (number: number): unknown => table.recall(idOf(number, { session: "0", retries: 1 }));
    expect([table.save().sessions.length, retry(0), retry(2000)]).toEqual([1024, undefined, []]);
  });
});
