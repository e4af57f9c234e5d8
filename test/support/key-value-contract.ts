import type { KeyValueStore, Write } from "../../node/cluster/etcd/key-value-store.js";

export interface StoreUnderTest {
  readonly store: KeyValueStore;
  /** The most operations that one transaction may have. */
  readonly maxOperations: number;
  pass(millis: number): Promise<void>;
  /** Forgets the revisions before this one. */
  compact(revision: number): Promise<void>;
}

const put = (key: string, text: string, lease?: string): Write => ({ key, value: Buffer.from(text), lease });

/** What the masters rely on. Real etcd and the simulator's have to pass alike. */
export function keyValueContract(subject: () => StoreUnderTest): void {
  const read = async (key: string): Promise<string | undefined> => {
    const entry = await subject().store.get(key);
    return entry && Buffer.from(entry.value).toString();
  };

  test("a transaction writes all of its keys at one revision, or none", async () => {
    const { store } = subject();
    const absent = [{ key: "t/a", modRevision: 0 }];
    const first = await store.transact(absent, [put("t/a", "1"), put("t/é", "")]);
    expect(first.succeeded).toBe(true);
    expect(await store.get("t/é")).toMatchObject({ key: "t/é", modRevision: first.revision, lease: undefined });
    expect(await store.transact(absent, [put("t/a", "2"), put("t/b", "2")])).toEqual({ ...first, succeeded: false });
    expect([await read("t/a"), await read("t/é"), await read("t/b")]).toEqual(["1", "", undefined]);

    const unchanged = [{ key: "t/a", modRevision: first.revision }];
    expect(await store.transact(unchanged, [])).toEqual(first);
    expect((await store.transact([...unchanged, { key: "t/é", modRevision: 0 }], [])).succeeded).toBe(false);
    expect((await store.transact(unchanged, [{ key: "t/a", value: undefined }])).succeeded).toBe(true);
    expect((await store.transact(unchanged, [])).succeeded).toBe(false);
    expect((await store.transact(absent, [])).succeeded).toBe(true);
  });

  test("a transaction that is too large is refused as such", async () => {
    const { store, maxOperations } = subject();
    const writes = Array.from({ length: maxOperations + 1 }, (_, i) => put(`large/${i}`, "x"));
    await expect(store.transact([], writes)).rejects.toMatchObject({ type: "etcd_too_large_exception" });
    expect(await read("large/0")).toBeUndefined();
    expect((await store.transact([], writes.slice(1))).succeeded).toBe(true);
  });

  test("pages show the store as it was at one revision, until that is compacted", async () => {
    const { store, compact } = subject();
    await store.transact([], [put("p", ""), put("p/a", ""), put("p/ab", ""), put("p/c", ""), put("p0", "")]);
    const first = await store.range({ prefix: "p/", limit: 1 });
    expect(first).toMatchObject({ entries: [{ key: "p/a" }], more: true });
    const { revision } = await store.transact([], [put("p/b", ""), { key: "p/c", value: undefined }]);
    const rest = { prefix: "p/", after: "p/a", limit: 2, revision: first.revision };
    expect(await store.range(rest)).toMatchObject({
      entries: [{ key: "p/ab" }, { key: "p/c" }],
      more: false,
      revision,
    });
    await compact(revision);
    await expect(store.range(rest)).rejects.toMatchObject({ type: "etcd_compacted_exception" });
  });

  test("revoking a lease deletes its keys, and nothing can use it again", async () => {
    const { store } = subject();
    const lease = await store.grantLease(600);
    await store.transact([], [put("r/a", "1", lease)]);
    expect(await store.get("r/a")).toMatchObject({ lease });
    expect(await store.renewLease(lease)).toBe(true);
    await store.revokeLease(lease);
    await store.revokeLease(lease);
    expect(await read("r/a")).toBeUndefined();
    expect(await store.renewLease(lease)).toBe(false);
    await expect(store.transact([], [put("r/a", "2", lease)])).rejects.toMatchObject({
      type: "etcd_refused_exception",
    });
  });

  test("a lease that is not renewed runs out", async () => {
    const { store, pass } = subject();
    const lease = await store.grantLease(2);
    await store.transact([], [put("e/a", "1", lease)]);
    while ((await read("e/a")) !== undefined) await pass(200);
    expect(await store.renewLease(lease)).toBe(false);
  });
}
