import { randomBytes } from "node:crypto";
import type { BlobStore } from "../../node/repository/blob-store.js";

export async function namesIn(store: BlobStore, folder: string): Promise<string[]> {
  const names = [];
  for await (const { name } of store.list(folder)) names.push(name);
  return names.sort();
}

/** What the repository's safety rests on, asked of each kind of store. */
export function testBlobStore(open: () => Promise<BlobStore>, racers = 8): void {
  test("a blob is read whole or in ranges, and one that is missing is nothing", async () => {
    const store = await open();
    const bytes = randomBytes(3000);
    await store.write("a/b/c", bytes.length, [bytes.subarray(0, 1), bytes.subarray(1)]);
    expect((await store.read("a/b/c"))?.equals(bytes)).toBe(true);
    expect((await store.read("a/b/c", { offset: 10, length: 5 }))?.equals(bytes.subarray(10, 15))).toBe(true);
    expect(await store.read("a/b/c", { offset: 2999, length: 5 })).toHaveLength(1);
    expect(await store.read("a/b/c", { offset: 3001, length: 5 })).toHaveLength(0);
    expect(await store.read("a/b/d")).toBeUndefined();
    await expect(store.read("a/../../c")).rejects.toThrow("is not the name of a blob");
  });

  test("a write that fails leaves nothing", async () => {
    const store = await open();
    function* chunks(): Generator<Buffer> {
      yield Buffer.alloc(6 << 20);
      throw new Error("the source broke");
    }
    await expect(store.write("torn/b/c", 12 << 20, chunks())).rejects.toThrow("the source broke");
    expect(await namesIn(store, "torn")).toEqual([]);
  });

  test("of many that create one name, exactly one succeeds", async () => {
    const store = await open();
    for (let round = 0; round < 3; round++) {
      const name = `race/${round}`;
      const outcomes = await Promise.all(
        Array.from({ length: racers }, (_, i) => store.create(name, Buffer.from([i]))),
      );
      expect(outcomes.filter(Boolean)).toHaveLength(1);
      expect([...(await store.read(name))!]).toEqual([outcomes.indexOf(true)]);
    }
  });

  test("a listing has what is below the folder and has not been deleted", async () => {
    const store = await open();
    for (const name of ["top/x/1", "top/x/2", "top/y/1", "topping/1"]) await store.write(name, 1, [Buffer.alloc(1)]);
    await store.delete(["top/x/2", "top/x/never"]);
    expect(await namesIn(store, "top")).toEqual(["top/x/1", "top/y/1"]);
    expect(await namesIn(store, "none")).toEqual([]);
  });
}
