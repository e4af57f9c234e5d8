import { HttpError } from "./http.js";
import type { Expectation, Informer } from "./informer.js";
import type { DeleteOptions, KubeApi } from "./kube-api.js";
import type { ObjectName, ResourceType, StoredObject } from "./resource-types.js";

type Writer = Pick<KubeApi, "create" | "apply" | "patch" | "delete">;

/**
 * Reads from informers, and writes so that a reconcile can tell when they show its own writes. A cache that still
 * shows a deleted master as healthy would let the next reconcile delete a second one.
 */
export class CachedApi {
  readonly #api: Writer;
  readonly #informers: ReadonlyMap<string, Informer>;
  readonly #expected = new Map<string, Expectation[]>();

  constructor(api: Writer, informers: readonly Informer[]) {
    this.#api = api;
    this.#informers = new Map(informers.map((informer) => [informer.type.kind, informer]));
  }

  /** Whether every cache is live, and shows all that was written for `owner`. */
  isCurrent(owner: string): boolean {
    if (this.#expected.get(owner)?.every((isMet) => isMet())) this.#expected.delete(owner);
    return !this.#expected.has(owner) && [...this.#informers.values()].every((informer) => informer.isLive);
  }

  get<Item extends StoredObject>(type: ResourceType, name: ObjectName): Item | undefined {
    return this.#informer(type).get(name) as Item | undefined;
  }

  ownedBy<Item extends StoredObject>(type: ResourceType, owner: string): Item[] {
    return this.#informer(type).ownedBy(owner) as Item[];
  }

  create(owner: string, type: ResourceType, object: StoredObject): Promise<void> {
    return this.#write(owner, type, async (cache) => cache.expectWritten(await this.#api.create(type, object)));
  }

  apply(owner: string, type: ResourceType, object: StoredObject, subresource?: "status"): Promise<void> {
    return this.#write(owner, type, async (cache) =>
      cache.expectWritten(await this.#api.apply(type, object, subresource)),
    );
  }

  patch(owner: string, type: ResourceType, name: ObjectName, patch: object): Promise<void> {
    return this.#write(owner, type, async (cache) => cache.expectWritten(await this.#api.patch(type, name, patch)));
  }

  delete(owner: string, type: ResourceType, name: ObjectName, options: DeleteOptions): Promise<void> {
    return this.#write(owner, type, async (cache) => {
      await this.#api.delete(type, name, options);
      return cache.expectDeleted(name, options.preconditions.uid);
    });
  }

  async #write(owner: string, type: ResourceType, write: (cache: Informer) => Promise<Expectation>): Promise<void> {
    const cache = this.#informer(type);
    try {
      this.#expect(owner, await write(cache));
    } catch (error) {
      const wasRefused = error instanceof HttpError && error.status < 500;
      if (!wasRefused) this.#expect(owner, cache.expectRelisted());
      throw error;
    }
  }

  #expect(owner: string, expectation: Expectation): void {
    this.#expected.set(owner, [...(this.#expected.get(owner) ?? []), expectation]);
  }

  #informer({ kind }: ResourceType): Informer {
    const informer = this.#informers.get(kind);
    if (!informer) throw new Error(`no informer watches the kind ${kind}`);
    return informer;
  }
}
