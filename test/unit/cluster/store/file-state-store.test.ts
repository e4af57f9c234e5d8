import { readFileSync } from "node:fs";
import { FileStateStore } from "../../../../node/cluster/store/file-state-store.js";
import { loadNodeId } from "../../../../node/cluster/store/node-id.js";
import { decodeState } from "../../../../node/cluster/store/state-codec.js";
import type { StoredState } from "../../../../node/cluster/store/state-store.js";
import { Random } from "../../../support/random.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";
import { SimulatedDisk } from "../../../support/simulated-disk.js";

const DIRECTORY = "/data";
const PATH = `${DIRECTORY}/cluster-state`;
const SMALL_HISTORY_BYTES = 50;

function setUp(seed = 1): { clock: SimulatedClock; random: Random; disk: SimulatedDisk } {
  const clock = new SimulatedClock();
  const random = new Random(seed);
  return { clock, random, disk: new SimulatedDisk(clock, random) };
}

function randomCommit(random: Random, { version, entries }: StoredState): [Map<string, string | null>, StoredState] {
  const changes = new Map<string, string | null>();
  const next = new Map(entries);
  for (let i = random.int(1, 3); i > 0; i--) {
    const key = `key-${random.int(0, 4)}`;
    const text = random.chance(0.3) ? null : "é".repeat(random.int(0, 30));
    changes.set(key, text);
    if (text === null) next.delete(key);
    else next.set(key, text);
  }
  return [changes, { version: version + 1, entries: next }];
}

test("errors, crashes and power cuts at any step lose no commit and tear none", async () => {
  let interrupted = 0;
  for (let seed = 0; seed < 150; seed++) {
    const { clock, random, ...first } = setUp(seed);
    let disk = first.disk;
    let possible: StoredState[] = [{ version: 0, entries: new Map() }];
    for (let life = 0; life < 6; life++) {
      const store = new FileStateStore(disk, DIRECTORY, SMALL_HISTORY_BYTES);
      let current = await store.load();
      expect(possible).toContainEqual(current);
      disk.fault = () => (random.chance(0.06) ? random.pick(["error", "crash"] as const) : undefined);
      for (let step = random.int(0, 12); step > 0 && !disk.hasCrashed; step--) {
        const [changes, next] = randomCommit(random, current);
        possible.push(next);
        try {
          await clock.until(store.commit(current.version, changes));
          possible = [(current = next)];
        } catch (error) {
          expect(String(error)).toMatch(/EIO/);
          interrupted++;
        }
      }
      disk = random.chance(0.7) ? disk.afterPowerCut() : disk.afterCrash();
    }
  }
  expect(interrupted).toBeGreaterThan(300);
});

async function committed(
  disk: SimulatedDisk,
  clock: SimulatedClock,
  texts: readonly string[],
): Promise<FileStateStore> {
  const store = new FileStateStore(disk, DIRECTORY, SMALL_HISTORY_BYTES);
  await store.load();
  for (const [version, text] of texts.entries()) await clock.until(store.commit(version, new Map([[text[0], text]])));
  return store;
}

test("a commit appends only what changed, and history does not pile up", async () => {
  const { clock, disk } = setUp();
  const store = await committed(disk, clock, ["x".repeat(1000)]);
  const sizes = [disk.contents(PATH).length];
  for (let version = 1; version < 200; version++) {
    await clock.until(store.commit(version, new Map([["y", "1"]])));
    sizes.push(disk.contents(PATH).length);
  }
  expect(sizes[1] - sizes[0]).toBeLessThan(30);
  expect(Math.max(...sizes)).toBeLessThan(2300);
  store.close();
  expect(disk.openFiles).toBe(0);
});

test("a commit against another version is refused", async () => {
  const { clock, disk } = setUp();
  const store = await committed(disk, clock, ["a", "b"]);
  await expect(store.commit(1, new Map())).rejects.toThrow("not at version [1]");
});

test("no damaged byte or lost tail yields another state", async () => {
  const { clock, disk } = setUp();
  const expected = await (await committed(disk, clock, ["a", "b", "c"])).load();
  const intact = disk.contents(PATH);
  for (let offset = 0; offset < intact.length; offset++) {
    for (const damaged of [intact.with(offset, intact[offset] ^ 0x10), intact.subarray(0, offset)]) {
      disk.setContents(PATH, damaged);
      const loading = new FileStateStore(disk, DIRECTORY).load();
      const inSyncedLength = offset >= 8 && offset < 16 && damaged.length === intact.length;
      if (inSyncedLength) expect(await loading).toEqual(expected);
      else await expect(loading).rejects.toMatchObject({ type: "corrupt_index_exception" });
    }
  }
});

test("a node's id outlives a power cut", () => {
  const { disk } = setUp();
  const id = loadNodeId(disk, DIRECTORY);
  expect(id).toHaveLength(22);
  expect(loadNodeId(disk.afterPowerCut(), DIRECTORY)).toBe(id);
});

test("the sample of format version 1 can still be read", async () => {
  const { disk } = setUp();
  disk.makeDirectory(DIRECTORY);
  for (const name of ["cluster-state", "node-id"]) {
    disk.setContents(
      `${DIRECTORY}/${name}`,
      readFileSync(new URL(`../../../fixtures/cluster-state-v1/${name}`, import.meta.url)),
    );
  }
  const state = decodeState(await new FileStateStore(disk, DIRECTORY).load());
  const books = state.indices.get("books")!;
  expect(state.masterNodeId).toBe(loadNodeId(disk, DIRECTORY));
  expect([...state.indices.keys()]).toEqual(["books"]);
  expect(books).toMatchObject({
    state: "open",
    numberOfShards: 2,
    numberOfReplicas: 1,
    routingShards: 1024,
    settings: { "index.refresh_interval": "5s" },
    mapping: { properties: { isbn: { type: "long" } } },
    primaryTerms: [1, 1],
    inSync: state.routing.get(books.uuid)!.map(([{ allocationId, nodeId }]) => [{ allocationId, nodeId }]),
  });
  expect(books.aliases.get("one")).toEqual({
    filter: { term: { isbn: 9007199254740993n } },
    indexRouting: "r",
    searchRouting: "r",
    isWriteIndex: true,
  });
  expect(state.deletedIndices).toHaveLength(1);
  expect(state.persistentSettings).toEqual({ "search.max_buckets": "100" });
  expect(state.legacyTemplates.get("old")).toMatchObject({ patterns: ["old-*"], order: 2 });
  expect(state.componentTemplates.get("part")?.definition.settings).toEqual({ "index.number_of_shards": "3" });
  expect(state.indexTemplates.get("logs")).toMatchObject({ patterns: ["logs-*"], priority: 5, composedOf: ["part"] });
});
