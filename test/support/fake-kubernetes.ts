/** An API server in memory: versions, generations, finalizers, preconditions and watches. It checks no schema. */
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../operator/contents/differences.js";
import { HttpError } from "../../operator/kube/http.js";
import type { KubeApi, WatchEvent } from "../../operator/kube/kube-api.js";
import { keyOf, type ObjectName, type ResourceType } from "../../operator/kube/resource-types.js";

/** Tests reach into it freely. */
export type Stored = ReturnType<typeof JSON.parse>;

type Kinded = Pick<ResourceType, "kind">;

const plain = (value: unknown): Stored => JSON.parse(JSON.stringify(value));

function merged(target: unknown, patch: unknown): Stored {
  if (!isObject(patch)) return patch;
  const fields = new Map(Object.entries(isObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) fields.delete(key);
    else fields.set(key, merged(fields.get(key), value));
  }
  return Object.fromEntries(fields);
}

export class FakeKubernetes {
  /** What has been written through `api`. */
  readonly writes: string[] = [];
  /** While it says so, a write through `api` is lost. */
  loses: (write: string) => boolean = () => false;
  readonly #objects = new Map<string, Stored>();
  readonly #history: WatchEvent<Stored>[] = [];
  readonly #watchers = new Set<(event: WatchEvent<Stored>) => void>();

  constructor(private readonly now: () => number) {}

  get(kind: string, name: ObjectName): Stored {
    const object = this.#objects.get(`${kind} ${keyOf(name)}`);
    return object && plain(object);
  }

  /** Creates the object, or merges this into it. */
  patch(object: Stored): Stored {
    const before = this.get(object.kind, object.metadata);
    const born = { uid: `uid-${this.#history.length}`, generation: 0, creationTimestamp: this.#time() };
    const after = merged(before ?? { metadata: born }, plain(object));
    if (!isDeepStrictEqual(before?.spec, after.spec)) after.metadata.generation++;
    return this.#store(after);
  }

  delete(kind: string, name: ObjectName): void {
    const object = this.get(kind, name);
    object.metadata.deletionTimestamp = this.#time();
    object.metadata.generation++;
    this.#store(object);
  }

  readonly api = {
    get: async ({ kind }: Kinded, name: ObjectName) => this.get(kind, name),
    list: async ({ kind }: Kinded) => ({
      items: plain([...this.#objects.values()].filter((object) => object.kind === kind)),
      resourceVersion: String(this.#history.length),
    }),
    watch: async (
      { kind }: Kinded,
      _: unknown,
      since: string,
      stop: AbortSignal,
      onEvent: (event: unknown) => void,
    ) => {
      const watcher = (event: WatchEvent<Stored>): unknown =>
        event.object.kind === kind && setImmediate(onEvent, plain(event));
      this.#history.slice(Number(since)).forEach(watcher);
      this.#watchers.add(watcher);
      if (!stop.aborted) await once(stop, "abort");
      this.#watchers.delete(watcher);
    },
    create: async ({ kind }: Kinded, object: Stored) => {
      this.#note(`create ${kind} ${object.metadata.name || object.reason}`);
      if (kind === "Event") return object;
      if (this.get(kind, object.metadata)) throw new HttpError(409, "it exists");
      return this.patch(object);
    },
    apply: async ({ kind }: Kinded, { metadata, status }: Stored) => {
      this.#note(`status ${kind} ${metadata.name}`);
      return this.#store({ ...this.#existing(kind, metadata, metadata), status: plain(status) });
    },
    patch: async ({ kind }: Kinded, { namespace, name }: ObjectName, patch: Stored) => {
      this.#note(`patch ${kind} ${name}`);
      this.#existing(kind, { namespace, name }, patch.metadata);
      return this.patch(merged(plain(patch), { kind, metadata: { namespace, name } }));
    },
  } as unknown as KubeApi;

  #note(write: string): void {
    if (this.loses(write)) throw new Error("the connection was reset");
    this.writes.push(write);
  }

  #existing(kind: string, name: ObjectName, preconditions: Stored): Stored {
    const object = this.get(kind, name);
    if (!object) throw new HttpError(404, "not found");
    const isStale = (key: string): boolean => (preconditions[key] ?? object.metadata[key]) !== object.metadata[key];
    if (isStale("uid") || isStale("resourceVersion")) throw new HttpError(409, "it has been modified");
    return object;
  }

  #store(object: Stored): Stored {
    const { metadata, kind } = object;
    metadata.resourceVersion = String(this.#history.length + 1);
    const isGone = metadata.deletionTimestamp && !metadata.finalizers?.length;
    if (isGone) this.#objects.delete(`${kind} ${keyOf(metadata)}`);
    else this.#objects.set(`${kind} ${keyOf(metadata)}`, object);
    this.#history.push({ type: isGone ? "DELETED" : "MODIFIED", object });
    for (const watcher of this.#watchers) watcher(this.#history.at(-1)!);
    return plain(object);
  }

  #time(): string {
    return new Date(this.now()).toISOString().replace(/\.\d+/, "");
  }
}
