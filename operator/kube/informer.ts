import { backoffMillis, type Clock, pause } from "./clock.js";
import { hasStatus } from "./http.js";
import type { KubeApi, Selection } from "./kube-api.js";
import { keyOf, type ObjectName, type ResourceType, type StoredObject } from "./resource-types.js";

const RESYNC_MILLIS = 10 * 60_000;
/** A server that ends every watch at once must not be asked in a tight loop. */
const LEAST_WATCH_MILLIS = 1000;

export interface InformerOptions {
  readonly api: Pick<KubeApi, "list" | "watch">;
  readonly clock: Clock;
  readonly type: ResourceType;
  readonly selection: Selection;
  /** The key of the resource whose reconcile an object matters to. */
  readonly ownerOf: (object: StoredObject) => string;
  readonly onChange: (owner: string) => void;
  readonly onError: (error: unknown) => void;
}

/** Says whether the cache has caught up with something. */
export type Expectation = () => boolean;

/** A cache of the selected objects of one kind. It lists and then watches, and lists again after any failure. */
export class Informer<Item extends StoredObject = StoredObject> {
  readonly #options: InformerOptions;
  readonly #objects = new Map<string, Item>();
  readonly #owned = new Map<string, Map<string, Item>>();
  /** The `resourceVersion` up to which every change is in the cache. Within one kind they are ordered as numbers. */
  #position = "0";
  #heardAt: number;
  #isLive = false;
  #listsBegun = 0;
  #lastListDone = 0;
  #round = new AbortController();

  constructor(options: InformerOptions) {
    this.#options = options;
    this.#heardAt = options.clock.elapsed();
  }

  get type(): ResourceType {
    return this.#options.type;
  }

  /** False before the first list, and from a failure until the next: the cache may then lack anything. */
  get isLive(): boolean {
    return this.#isLive;
  }

  /** How long ago the API server last confirmed the cache. */
  get ageMillis(): number {
    return this.#options.clock.elapsed() - this.#heardAt;
  }

  get(name: ObjectName): Item | undefined {
    return this.#objects.get(keyOf(name));
  }

  all(): Item[] {
    return [...this.#objects.values()];
  }

  ownedBy(owner: string): Item[] {
    return [...(this.#owned.get(owner)?.values() ?? [])];
  }

  expectWritten({ metadata }: StoredObject): Expectation {
    const written = BigInt(metadata.resourceVersion!);
    return () => BigInt(this.#position) >= written;
  }

  expectDeleted(name: ObjectName, uid: string): Expectation {
    return () => {
      const cached = this.get(name)?.metadata;
      return cached?.uid !== uid || cached.deletionTimestamp !== undefined;
    };
  }

  /** Lists again. This is for after a write whose outcome is unknown. */
  expectRelisted(): Expectation {
    const next = this.#listsBegun + 1;
    this.#round.abort();
    return () => this.#lastListDone >= next;
  }

  /** Resolves when the first list has succeeded or failed, and goes on until `stop`. */
  start(stop: AbortSignal): Promise<void> {
    return new Promise((onTried) => void this.#run(stop, onTried).then(onTried));
  }

  async #run(shared: AbortSignal, onTried: () => void): Promise<void> {
    const { clock, onError } = this.#options;
    // Through a signal of its own, as Node warns of more than ten listeners on one.
    const stop = AbortSignal.any([shared]);
    stop.addEventListener("abort", () => this.#round.abort());
    for (let failures = 0; !stop.aborted;) {
      const round = (this.#round = new AbortController());
      const cancelResync = clock.after(RESYNC_MILLIS, () => round.abort());
      try {
        await this.#list().finally(onTried);
        while (!round.signal.aborted) {
          await this.#watch(round.signal);
          failures = 0;
        }
      } catch (error) {
        if (round.signal.aborted) continue;
        this.#isLive = false;
        // 410 only says that the server no longer has the changes since our position.
        if (!hasStatus(error, 410)) onError(error);
        await pause(clock, backoffMillis(++failures), stop);
      } finally {
        cancelResync();
      }
    }
  }

  async #list(): Promise<void> {
    const { api, type, selection, onChange } = this.#options;
    const number = ++this.#listsBegun;
    const { items, resourceVersion } = await api.list<Item>(type, selection);
    const before = [...this.#owned.keys()];
    this.#objects.clear();
    this.#owned.clear();
    for (const item of items) this.#add(item);
    this.#advance(resourceVersion);
    this.#lastListDone = number;
    this.#isLive = true;
    for (const owner of new Set([...before, ...this.#owned.keys()])) onChange(owner);
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { api, clock, type, selection, onChange } = this.#options;
    const began = clock.elapsed();
    await api.watch<Item>(type, selection, this.#position, signal, ({ type: change, object }) => {
      this.#advance(object.metadata.resourceVersion!);
      if (change === "BOOKMARK") return;
      const owners = new Set([this.#remove(object.metadata), change === "DELETED" ? undefined : this.#add(object)]);
      for (const owner of owners) if (owner !== undefined) onChange(owner);
    });
    this.#heardAt = clock.elapsed();
    await pause(clock, Math.max(0, began + LEAST_WATCH_MILLIS - clock.elapsed()), signal);
  }

  #advance(resourceVersion: string): void {
    this.#position = resourceVersion;
    this.#heardAt = this.#options.clock.elapsed();
  }

  #add(object: Item): string {
    // This is often half of an object, and nothing here reads it.
    delete (object.metadata as { managedFields?: unknown }).managedFields;
    const key = keyOf(object.metadata);
    const owner = this.#options.ownerOf(object);
    this.#objects.set(key, object);
    this.#owned.set(owner, (this.#owned.get(owner) ?? new Map<string, Item>()).set(key, object));
    return owner;
  }

  #remove(name: ObjectName): string | undefined {
    const key = keyOf(name);
    const cached = this.#objects.get(key);
    if (!cached) return undefined;
    const owner = this.#options.ownerOf(cached);
    const siblings = this.#owned.get(owner)!;
    this.#objects.delete(key);
    siblings.delete(key);
    if (siblings.size === 0) this.#owned.delete(owner);
    return owner;
  }
}
