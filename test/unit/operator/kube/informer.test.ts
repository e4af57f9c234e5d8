import { CachedApi } from "../../../../operator/kube/cached-api.js";
import { HttpError } from "../../../../operator/kube/http.js";
import { Informer, type InformerOptions } from "../../../../operator/kube/informer.js";
import type { WatchEvent } from "../../../../operator/kube/kube-api.js";
import { BUILT_IN, type StoredObject } from "../../../../operator/kube/resource-types.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

function pod(name: string, version: number, more: object = {}): StoredObject {
  const labels = { owner: name.split("-")[0] };
  return { metadata: { namespace: "n", name, uid: `uid-${name}`, resourceVersion: String(version), labels, ...more } };
}

/** An informer on a server whose every answer the test gives. */
async function watching(...items: StoredObject[]) {
  const clock = new SimulatedClock();
  const server = {
    items,
    version: 9,
    listError: undefined as Error | undefined,
    writeError: undefined as Error | undefined,
    listedAt: [] as number[],
    watchedFrom: [] as string[],
    send: undefined as unknown as (event: WatchEvent<StoredObject>) => void,
    end: undefined as unknown as (error?: Error) => void,
  };
  const write = async (object?: StoredObject) => (server.writeError ? Promise.reject(server.writeError) : object!);
  const api = {
    async list() {
      server.listedAt.push(clock.elapsed());
      if (server.listError) throw server.listError;
      return { items: server.items, resourceVersion: String(server.version) };
    },
    watch(_type: unknown, _selection: unknown, from: string, stop: AbortSignal, onEvent: typeof server.send) {
      server.watchedFrom.push(from);
      server.send = onEvent;
      return new Promise<void>((resolve, reject) => {
        server.end = (error) => (error ? reject(error) : resolve());
        stop.addEventListener("abort", reject);
      });
    },
    create: (_: unknown, object: StoredObject) => write(object),
    apply: (_: unknown, object: StoredObject) => write(object),
    patch: () => write(),
    delete: () => write(),
  };
  const changed: string[] = [];
  const errors: unknown[] = [];
  const informer = new Informer({
    api: api as InformerOptions["api"],
    clock,
    type: BUILT_IN.Pod,
    selection: {},
    ownerOf: ({ metadata }) => metadata.labels!.owner,
    onChange: (owner) => changed.push(owner),
    onError: (error) => errors.push(error),
  });
  await informer.start(new AbortController().signal);
  await clock.advance(0);
  const names = (owner: string) => informer.ownedBy(owner).map(({ metadata }) => metadata.name);
  return { clock, server, informer, cache: new CachedApi(api as never, [informer]), changed, errors, names };
}

describe("an informer", () => {
  test("follows changes, and tells both owners of an object that changes hands", async () => {
    const { server, changed, names } = await watching(pod("a-0", 1), pod("a-1", 2));
    server.send({ type: "ADDED", object: pod("b-0", 10) });
    server.send({ type: "DELETED", object: pod("a-0", 11) });
    server.send({ type: "MODIFIED", object: pod("a-1", 12, { labels: { owner: "b" } }) });
    expect([names("a"), names("b")]).toEqual([[], ["b-0", "a-1"]]);
    expect(changed).toEqual(["a", "b", "a", "a", "b"]);
  });

  test("resumes a watch that has ended from the last bookmark, without listing", async () => {
    const { clock, server, informer } = await watching();
    await clock.advance(40_000);
    expect(informer.ageMillis).toBe(40_000);
    server.send({ type: "BOOKMARK", object: pod("", 70) });
    server.end();
    await clock.advance(0);
    expect([server.watchedFrom, server.listedAt, informer.ageMillis]).toEqual([["9", "70"], [0], 0]);
  });

  test("is not live after an error, lists again with backoff, and reports what vanished meanwhile", async () => {
    const { clock, server, informer, cache, changed, errors, names } = await watching(pod("a-0", 1));
    server.listError = new HttpError(500, "broken");
    server.end(server.listError);
    await clock.advance(1000);
    expect([informer.isLive, cache.isCurrent("a"), errors.length]).toEqual([false, false, 3]);
    Object.assign(server, { listError: undefined, items: [] });
    await clock.advance(1000);
    expect(server.listedAt).toEqual([0, 250, 750, 1750]);
    expect([informer.isLive, names("a"), changed]).toEqual([true, [], ["a", "a"]]);
  });

  test("lists again after a 410 and every ten minutes, and takes neither for an error", async () => {
    const { clock, server, errors } = await watching();
    server.end(new HttpError(410, "too old"));
    await clock.advance(700_000);
    expect([server.listedAt, errors]).toEqual([[0, 250, 600_250], []]);
  });
});

describe("an owner's view is not current", () => {
  const target = { namespace: "n", name: "a-0" };
  const preconditions = { uid: "uid-a-0" };

  test("until the cache has reached its write", async () => {
    const { server, cache } = await watching(pod("a-0", 1));
    await cache.apply("a", BUILT_IN.Pod, pod("a-0", 100));
    server.send({ type: "MODIFIED", object: pod("a-0", 99) });
    expect([cache.isCurrent("a"), cache.isCurrent("b")]).toEqual([false, true]);
    server.send({ type: "MODIFIED", object: pod("a-0", 100) });
    expect(cache.isCurrent("a")).toBe(true);
  });

  test("until a deleted pod shows as terminating", async () => {
    const { server, cache } = await watching(pod("a-0", 1));
    await cache.delete("a", BUILT_IN.Pod, target, { preconditions });
    server.send({ type: "MODIFIED", object: pod("a-0", 10) });
    expect(cache.isCurrent("a")).toBe(false);
    server.send({ type: "MODIFIED", object: pod("a-0", 11, { deletionTimestamp: "2030-01-01T00:00:00Z" }) });
    expect(cache.isCurrent("a")).toBe(true);
  });

  test("until a new list, after a write that may have happened", async () => {
    const { clock, server, cache } = await watching(pod("a-0", 1));
    server.writeError = new HttpError(409, "conflict");
    await expect(cache.delete("a", BUILT_IN.Pod, target, { preconditions })).rejects.toThrow("conflict");
    expect(cache.isCurrent("a")).toBe(true);

    server.writeError = server.listError = new Error("no answer");
    await expect(cache.delete("a", BUILT_IN.Pod, target, { preconditions })).rejects.toThrow("no answer");
    expect(cache.isCurrent("a")).toBe(false);
    Object.assign(server, { listError: undefined, items: [] });
    await clock.advance(1000);
    expect([cache.isCurrent("a"), cache.get(BUILT_IN.Pod, target)]).toEqual([true, undefined]);
  });
});
