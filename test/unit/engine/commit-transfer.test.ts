import { CommitImport, readChunks } from "../../../node/engine/commit-transfer.js";
import { filesOf } from "../../../node/engine/commit.js";
import { markDamaged } from "../../../node/engine/recovery.js";
import { copyFiles, documentsOf, newReplica, replicatedShard } from "../../support/simulated-replica.js";
import { DIRECTORY, request, type SimulatedShard } from "../../support/simulated-shard.js";

/** Two segments and a delete file. */
async function source(): Promise<SimulatedShard> {
  const shard = replicatedShard(1).open();
  await shard.write(
    ["a", "b", "c"].map((id) => request("index", id, { id })),
    "true",
  );
  await shard.write([request("delete", "a"), request("index", "d", {})]);
  shard.writer.flush();
  return shard;
}

function flip(shard: SimulatedShard, file: string, at: number): void {
  const bytes = shard.disk.contents(`${DIRECTORY}/${file}`);
  shard.disk.setContents(`${DIRECTORY}/${file}`, bytes.with(at, bytes[at] ^ 4));
}

test("only the files that are missing or damaged are copied", async () => {
  const primary = await source();
  const replica = await newReplica(primary, 2);
  const { terms } = primary.writer.storage;
  const [damaged] = replica.files(".seg");
  await replica.crash("process");
  flip(replica, damaged, 10);
  markDamaged(replica.disk, DIRECTORY);
  expect(() => replica.openAsReplica(terms)).toThrow("damage was found earlier");
  const before = primary.files();
  await primary.write([request("index", "e", {})]);
  primary.writer.flush();
  const added = primary.files(".seg").filter((file) => !before.includes(file));
  expect(await copyFiles(primary, replica)).toEqual([damaged, ...added]);
  expect(documentsOf(replica.openAsReplica(terms))).toEqual(documentsOf(primary));
});

test("a power cut leaves the old shard, no shard or the new one, and copying can go on", async () => {
  const primary = await source();
  const outcomes = new Set<string>();
  for (let nth = 1, isCut = true; isCut; nth++) {
    const replica = replicatedShard(nth).open();
    await replica.write([request("index", "old", {})]);
    await replica.crash("process");
    const at = replica.disk.operations + nth;
    replica.disk.fault = () => (replica.disk.operations === at ? "crash" : undefined);
    isCut = await copyFiles(primary, replica).then(
      () => false,
      () => true,
    );
    await replica.crash("power");
    const hasCommit = replica.files().includes("commit");
    outcomes.add(
      hasCommit
        ? documentsOf(replica.open(false))
            .map(({ id }) => id)
            .join()
        : "none",
    );
    await replica.crash("power");
    await copyFiles(primary, replica);
    expect(documentsOf(replica.openAsReplica(primary.writer.storage.terms))).toEqual(documentsOf(primary));
  }
  expect([...outcomes].sort()).toEqual(["b,c,d", "none", "old"]);
});

test("damage to any byte of a file keeps it from being sent", async () => {
  const primary = await source();
  for (const [file, sizeBytes] of filesOf(primary.writer.storage.commit)) {
    for (let at = 0; at < sizeBytes; at++) {
      flip(primary, file, at);
      expect(() => readChunks(primary.disk, DIRECTORY, file, sizeBytes).next()).toThrow(DIRECTORY);
      flip(primary, file, at);
    }
  }
});

test("a chunk that was damaged on its way is refused, and so is a commit that lacks it", async () => {
  const primary = await source();
  const { commit } = primary.writer.storage;
  const { disk, clock } = replicatedShard(2);
  const arrival = new CommitImport(disk, clock, DIRECTORY, commit);
  const [file] = await arrival.prepare();
  const [chunk] = readChunks(primary.disk, DIRECTORY, file, filesOf(commit).get(file)!);
  await expect(arrival.write({ ...chunk, bytes: chunk.bytes.toReversed() })).rejects.toThrow("a damaged chunk");
  expect(() => arrival.finish(0)).toThrow("3 files have not arrived");
});

test("a commit's files outlast a merge while they are held", async () => {
  const primary = await source();
  const { commit, contents } = primary.writer.storage;
  const remaining = (): string[] => primary.files().filter((file) => filesOf(commit).has(file));
  const letGo = contents.store.hold(commit);
  primary.writer.setPeers({ checkpoint: Infinity, wantedFrom: Infinity });
  await primary.clock.until(primary.writer.forceMerge({ maxSegments: 1 }));
  await primary.clock.advance(1);
  expect(remaining()).toHaveLength(3);
  letGo();
  primary.writer.release([]);
  expect(remaining()).toEqual([]);
});
