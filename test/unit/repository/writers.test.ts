/** Writers that die at any step, and that work at once in any order, on a store in memory. */
import { crc32 } from "node:zlib";
import type { FileChunk } from "../../../node/engine/commit-transfer.js";
import type { BlobStore } from "../../../node/repository/blob-store.js";
import { changeCatalog, readCatalog } from "../../../node/repository/catalog.js";
import { removeSnapshots, sweep } from "../../../node/repository/clean-up.js";
import { readRecord, writeRecord } from "../../../node/repository/format.js";
import type { SnapshotContents, StoredIndex, StoredShard } from "../../../node/repository/format.js";
import type { Repository } from "../../../node/repository/repository.js";
import { downloadFile, emptyStats, uploadShard } from "../../../node/repository/shard-files.js";
import { beginSnapshot, blobsOfIndex, cloneSnapshot, finishSnapshot } from "../../../node/repository/write-snapshot.js";
import { Random } from "../../support/random.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

type Blobs = Map<string, Buffer>;
type Work = (repository: Repository) => Promise<unknown>;

const TRANSFER = { signal: new AbortController().signal, pace: () => Promise.resolve() };
let lastId = 0;

/** `step` comes before and after each effect. It may wait, or throw as a process that has died. */
function connect(blobs: Blobs, step: () => Promise<void> | void = () => undefined): Repository {
  const act = async <Result>(effect: () => Result): Promise<Result> => {
    await step();
    const result = effect();
    await step();
    return result;
  };
  const store: BlobStore = {
    read: (name, range) => act(() => blobs.get(name)?.subarray(range?.offset, range && range.offset + range.length)),
    async write(name, _, chunks) {
      const pieces: Uint8Array[] = [];
      for await (const chunk of chunks) pieces.push(chunk);
      await act(() => blobs.set(name, Buffer.concat(pieces)));
    },
    create: (name, bytes) => act(() => !blobs.has(name) && !!blobs.set(name, Buffer.from(bytes))),
    async *list(folder) {
      const found = await act(() => [...blobs].filter(([name]) => name.startsWith(`${folder}/`)));
      yield* found.map(([name, { length }]) => ({ name, sizeBytes: length }));
    },
    async delete(names) {
      for (const name of names) await act(() => blobs.delete(name));
    },
  };
  return { name: "r", store, clock: new SimulatedClock(), newId: () => String(++lastId).padStart(22, "0") };
}

/** A snapshot's name lists its files, and each file holds its own name. */
const filesOf = (snapshot: string): string[] => [...snapshot.split("-")[0]];

const create =
  (name: string): Work =>
  async (repository) => {
    const { claimId, bases } = await beginSnapshot(
      repository,
      { name, uuid: name, clusterUuid: "c" },
      new Map([["i", undefined]]),
    );
    const segments = filesOf(name).map((file) => ({ file, sizeBytes: 1 }));
    const point = { generation: 1, maxSeqNo: 0, terms: [], segments, requests: { forgottenBelow: 0, sessions: [] } };
    async function* chunksOf(file: string): AsyncGenerator<FileChunk> {
      yield await Promise.resolve({ file, offset: 0, bytes: Buffer.from(file), checksum: crc32(file) });
    }
    const upload = { ...TRANSFER, claimId, indexUuid: "u", shard: 0, base: bases.at(0)?.[1], point, chunksOf };
    const shard = await readRecord<StoredShard>(
      repository,
      await uploadShard(repository, { ...upload, stats: emptyStats(0) }),
    );
    const index = { name: "i", uuid: "u", routingShards: 1, settings: {}, mapping: {}, aliases: {}, shards: [shard] };
    const blob = await writeRecord(repository, claimId, "index", index);
    const info = {
      name,
      uuid: name,
      startedAt: 0,
      indices: ["i"],
      dataStreams: [],
      includeGlobalState: false,
      shardCount: 1,
      failures: [],
    };
    await finishSnapshot(repository, claimId, info, {
      indices: [["i", blob]],
      dataStreams: [],
      blobs: [blob, ...blobsOfIndex(index)],
    });
  };

const clone =
  (source: string, name: string): Work =>
  (repository) =>
    cloneSnapshot(repository, { name, uuid: name, clusterUuid: "c", startedAt: 0 }, { name: source, uuid: source }, [
      "i",
    ]);

const remove =
  (names: string[], withdrawsClaims = false): Work =>
  async (repository) => {
    await removeSnapshots(repository, names, () => withdrawsClaims);
    await sweep(repository);
  };

/** Reads every snapshot in the catalog, and returns their names. */
async function expectIntact(blobs: Blobs): Promise<string[]> {
  const repository = connect(blobs);
  const { snapshots } = await readCatalog(repository);
  for (const { name, contents } of snapshots) {
    const { indices } = await readRecord<SnapshotContents>(repository, contents);
    const found = [];
    for (const file of (await readRecord<StoredIndex>(repository, indices[0][1])).shards[0]!.files) {
      for await (const { bytes } of downloadFile(repository, file, TRANSFER)) found.push(Buffer.from(bytes).toString());
    }
    expect(found.sort()).toEqual(filesOf(name));
  }
  return snapshots.map(({ name }) => name);
}

async function withTwoSnapshots(): Promise<Blobs> {
  const blobs: Blobs = new Map();
  for (const name of ["ab", "bc"]) await create(name)(connect(blobs));
  return blobs;
}

async function expectNoLeak(blobs: Blobs): Promise<void> {
  await remove(await expectIntact(blobs), true)(connect(blobs));
  expect([...blobs.keys()].filter((name) => !name.startsWith("catalog/"))).toEqual([]);
}

test.each([
  ["a snapshot", create("bcd"), ["ab", "bc"], ["ab", "bc", "bcd"]],
  ["a clone", clone("ab", "ab-copy"), ["ab", "bc"], ["ab", "bc", "ab-copy"]],
  ["a deletion", remove(["ab"]), ["bc"], ["bc"]],
])("%s that dies at any step damages nothing, and leaves nothing for good", async (_, work, kept, finished) => {
  const start = await withTwoSnapshots();
  let lifetime = 0;
  for (let isDead = true; isDead; lifetime++) {
    const blobs = new Map(start);
    let steps = 0;
    const dying = connect(blobs, () => {
      if (steps++ >= lifetime) throw new Error("dead");
    });
    await work(dying).catch(() => undefined);
    isDead = steps > lifetime;
    await sweep(connect(blobs));
    const names = await expectIntact(blobs);
    expect(names).toEqual(isDead ? expect.arrayContaining(kept) : finished);
    await expectNoLeak(blobs);
  }
  expect(lifetime).toBeGreaterThan(15);
});

test.each(Array.from({ length: 60 }, (_, seed) => seed))("writers at once, seed %d", async (seed) => {
  const random = new Random(seed);
  const blobs = await withTwoSnapshots();
  const doomed = [random.pick(["ab", "bc"]), random.pick(["ab", "bc", "bcd"])];
  const withdraws = random.chance(0.3);
  const works: [made: string | undefined, work: Work][] = [
    ["bcd", create("bcd")],
    ["ace", create("ace")],
    ["bc-copy", clone("bc", "bc-copy")],
    [undefined, remove([doomed[0]], withdraws)],
    [undefined, remove([doomed[1]])],
  ];
  // All are brought to a stop at a step, and one goes on for a while. So any may sleep through another's whole work.
  const paused = new Map<number, () => void>();
  let running = works.length;
  let burst = 0;
  const goOn = (): void => {
    if (--running > 0 || paused.size === 0) return;
    const [writer, resume] = random.pick([...paused].sort(([a], [b]) => a - b));
    paused.delete(writer);
    [running, burst] = [1, random.int(0, 25)];
    resume();
  };
  const outcomes = await Promise.allSettled(
    works.map(([, work], writer) => {
      const step = (): Promise<void> | undefined =>
        burst-- > 0 ? undefined : new Promise((resume) => (paused.set(writer, resume), goOn()));
      return work(connect(blobs, step)).finally(goOn);
    }),
  );
  const made = works.flatMap(([name], i) => (outcomes[i].status === "fulfilled" ? (name ?? []) : []));
  const names = await expectIntact(blobs);
  expect(names).toEqual(expect.arrayContaining(["ab", "bc", ...made].filter((name) => !doomed.includes(name))));
  expect(names).not.toContain(doomed[0]);
  if (!withdraws) expect(made).toContain("ace");
  await expectNoLeak(blobs);
});

test("a writer that sleeps while its generation comes and is deleted again does not take it for its own", async () => {
  const blobs = await withTwoSnapshots();
  let steps = 0;
  const sleeper = connect(blobs, async () => {
    // It has listed and read, and is about to create.
    if (++steps !== 5) return;
    for (let i = 0; i < 20; i++) await create(`a-${i}`)(connect(blobs));
  });
  await changeCatalog(sleeper, (catalog) =>
    catalog.snapshots[0].name === "ab" ? { ...catalog, snapshots: catalog.snapshots.slice(1) } : catalog,
  );
  const names = await expectIntact(blobs);
  expect([names[0], names.length]).toEqual(["bc", 21]);
});

test("nothing is deleted while the catalog or a snapshot's record cannot be read, nor ever a stranger's file", async () => {
  const start = await withTwoSnapshots();
  start.set("blobs/holiday/photo.jpg", Buffer.alloc(1));
  const latest = [...start.keys()].findLast((name) => name.startsWith("catalog/"))!;
  for (const victim of [latest, [...start.keys()].find((name) => name.includes("/snapshot-"))!]) {
    const blobs = new Map(start).set(victim, start.get(victim)!.subarray(0, -1));
    await expect(sweep(connect(blobs))).rejects.toMatchObject({ type: "corrupt_blob_exception" });
    expect(blobs.size).toBe(start.size);
  }
  const withoutCatalog = new Map([...start].filter(([name]) => !name.startsWith("catalog/")));
  expect(await sweep(connect(withoutCatalog))).toEqual({ blobs: 0, bytes: 0 });
  await remove(["ab", "bc"])(connect(start));
  expect(start.has("blobs/holiday/photo.jpg")).toBe(true);
});
