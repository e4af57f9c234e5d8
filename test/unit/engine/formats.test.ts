import { readFileSync } from "node:fs";
import { readCommit, readDeletes, writeCommit, writeDeletes, type Commit } from "../../../node/engine/commit.js";
import type { Operation } from "../../../node/engine/operation.js";
import { readTranslog } from "../../../node/engine/translog/translog-reader.js";
import { TranslogWriter } from "../../../node/engine/translog/translog-writer.js";
import { Random } from "../../support/random.js";
import { SimulatedClock } from "../../support/simulated-clock.js";
import { SimulatedDisk } from "../../support/simulated-disk.js";
import { DIRECTORY, request, SimulatedShard } from "../../support/simulated-shard.js";

const SCHEMA = {
  name: "books",
  uuid: "u",
  settings: {},
  settingsVersion: 1,
  mapping: { dynamic: "false" },
  mappingVersion: 4,
};
const source = new Uint8Array(Buffer.from('{"title":"Moby-Dick"}'));
const BATCHES: Operation[][] = [
  [
    { kind: "index", id: "1", routing: undefined, version: 1, seqNo: 7, primaryTerm: 2, source, replaces: false },
    {
      kind: "index",
      id: "é",
      routing: "r",
      version: 2 ** 53 - 1,
      seqNo: 8,
      primaryTerm: 2,
      source,
      replaces: true,
      skipped: '[{"result":"noop","version":1,"seqNo":7,"primaryTerm":2}]',
    },
  ],
  [{ kind: "delete", id: "1", version: 2, seqNo: 9, primaryTerm: 2, replaces: true }],
];
const IDS = [{ session: "s", number: 12, settledBelow: 10 }, undefined];
const COMMIT: Commit = {
  generation: 3,
  maxSeqNo: 6,
  segments: [
    { file: "a-0.seg", sizeBytes: 900, deletes: { file: "a-0.2.del", sizeBytes: 24, docCount: 3, rootCount: 2 } },
    { file: "b-0.seg", sizeBytes: 700 },
  ],
  terms: [
    [1, 0],
    [2, 5],
  ],
  requests: { forgottenBelow: 0, sessions: [["s", 10, 11, [[11, [["created", 1, 2, 5, 2]]]]]] },
  globalCheckpoint: 4,
  safe: { generation: 2, maxSeqNo: -1, terms: [], segments: [], requests: { forgottenBelow: 0, sessions: [] } },
  logs: [{ generation: 2, firstSeqNo: 0, lastSeqNo: 6, sizeBytes: 800, closedAt: 1893456000000 }],
};
const DELETES = new Uint8Array(512).fill(0b1011, 0, 1);

const sample = (name: string): Uint8Array =>
  new Uint8Array(readFileSync(new URL(`../../fixtures/${name}`, import.meta.url)));

function diskWith(files: Record<string, Uint8Array> = {}): SimulatedDisk {
  const disk = new SimulatedDisk(new SimulatedClock(), new Random(1));
  disk.makeDirectory("/d");
  for (const [name, bytes] of Object.entries(files)) disk.setContents(`/d/${name}`, bytes);
  return disk;
}

/** The log's bytes, and where its synced part and its records end. */
function writeLog(syncedBatches: number): { bytes: Uint8Array; synced: number; end: number } {
  const disk = diskWith();
  const log = new TranslogWriter(disk, "/d/log");
  let synced = 0;
  BATCHES.forEach((batch, i) => {
    for (const operation of batch) log.add(operation, SCHEMA, IDS[i]);
    log.endBatch();
    if (i >= syncedBatches) return;
    log.syncIfIdle();
    synced = log.sizeBytes;
  });
  return { bytes: disk.contents("/d/log"), synced, end: log.sizeBytes };
}

const readLog = (log: Uint8Array): unknown[] => [...readTranslog(diskWith({ log }), "/d/log")];
const logged = (count: number): unknown[] =>
  BATCHES.slice(0, count).map((operations, i) => ({
    schema: SCHEMA,
    id: IDS[i],
    operations,
    end: writeLog(i + 1).synced,
  }));
const flipped = (bytes: Uint8Array, at: number): Uint8Array => bytes.with(at, bytes[at] ^ 0x10);

describe("version 1 of each format reads and writes as its sample does", () => {
  test("translog", () => {
    expect(readLog(sample("translog-v1"))).toEqual(logged(2));
    const { bytes, end } = writeLog(2);
    expect(bytes.slice(0, end)).toEqual(sample("translog-v1"));
  });

  test("commit", () => {
    const disk = diskWith({ commit: sample("commit-v1") });
    expect(readCommit(disk, "/d")).toEqual(COMMIT);
    writeCommit(disk, "/d", COMMIT);
    expect(disk.contents("/d/commit")).toEqual(sample("commit-v1"));
  });

  test("deletes", () => {
    const disk = diskWith({ sample: sample("deletes-v1") });
    // Another zlib may deflate the same bits differently, so only the meaning is pinned.
    writeDeletes(disk, "/d/new", DELETES);
    for (const name of ["sample", "new"]) expect(new Uint8Array(readDeletes(disk, `/d/${name}`))).toEqual(DELETES);
  });
});

describe("damage", () => {
  test("to the unsynced tail of a log cuts it off there", () => {
    const { bytes, synced, end } = writeLog(1);
    for (let at = synced; at < end; at++) {
      expect(readLog(flipped(bytes, at))).toEqual(logged(1));
      expect(readLog(bytes.slice(0, at))).toEqual(logged(1));
    }
  });

  test("to any synced record of a log, even the last, is refused", () => {
    const { bytes, end } = writeLog(2);
    for (let at = 0; at < end; at++) {
      const isInMark = at >= 8 && at < 32;
      if (isInMark) expect(readLog(flipped(bytes, at))).toEqual(logged(2));
      else expect(() => readLog(flipped(bytes, at))).toThrow(/damage|magic|version/);
      expect(() => readLog(bytes.slice(0, at))).toThrow(/damage|end of file/);
    }
  });

  test("to any byte of a commit or a delete file is refused", () => {
    const [commit, deletes] = [sample("commit-v1"), sample("deletes-v1")];
    const problem = /checksum|magic|version/;
    commit.forEach((_, at) =>
      expect(() => readCommit(diskWith({ commit: flipped(commit, at) }), "/d")).toThrow(problem),
    );
    deletes.forEach((_, at) =>
      expect(() => readDeletes(diskWith({ x: flipped(deletes, at) }), "/d/x")).toThrow(problem),
    );
  });

  test("that loses a file keeps the shard from opening, and the other files stay", async () => {
    const shard = new SimulatedShard().open();
    await shard.write([request("index", "a", {}), request("index", "b", {}), request("delete", "a")]);
    await shard.clock.until(shard.writer.close());
    const files = shard.files();
    expect(files).toHaveLength(4);
    for (const file of files) {
      const path = `${DIRECTORY}/${file}`;
      const bytes = shard.disk.contents(path);
      shard.disk.remove(path);
      expect(() => shard.open()).toThrow(/missing file|no commit/);
      shard.disk.setContents(path, bytes);
      expect(shard.files()).toEqual(files);
    }
  });
});
