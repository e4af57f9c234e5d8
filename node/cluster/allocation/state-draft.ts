import type { ClusterState, IndexMetadata, ShardCopy } from "../cluster-state.js";
import { edited } from "../layered-map.js";
import type { ShardGroup } from "./shard-group.js";

export type IndexRouting = readonly (readonly ShardCopy[])[];

/** Gathers changes to indices and routing. Indices go by name. */
export class StateDraft {
  readonly #indices = new Map<string, IndexMetadata>();
  readonly #routing = new Map<string, IndexRouting>();

  constructor(readonly base: ClusterState) {}

  get hasChanges(): boolean {
    return this.#indices.size + this.#routing.size > 0;
  }

  index(name: string): IndexMetadata {
    return this.#indices.get(name) ?? this.base.indices.get(name)!;
  }

  /** Empty for an index that has only just been created or opened. */
  routing(name: string): IndexRouting {
    const { uuid } = this.index(name);
    return this.#routing.get(uuid) ?? this.base.routing.get(uuid) ?? [];
  }

  group(name: string, shard: number): ShardGroup {
    const { inSync, primaryTerms } = this.index(name);
    return { copies: this.routing(name)[shard], inSync: inSync[shard], term: primaryTerms[shard] };
  }

  setIndex(index: IndexMetadata): void {
    this.#indices.set(index.name, index);
  }

  setRouting(name: string, routing: IndexRouting): void {
    this.#routing.set(this.index(name).uuid, routing);
  }

  setGroup(name: string, shard: number, { copies, inSync, term }: ShardGroup): void {
    const index = this.index(name);
    const routing = this.routing(name);
    if (copies !== routing[shard]) this.setRouting(name, routing.with(shard, copies));
    if (inSync === index.inSync[shard] && term === index.primaryTerms[shard]) return;
    this.setIndex({
      ...index,
      inSync: index.inSync.with(shard, inSync),
      primaryTerms: index.primaryTerms.with(shard, term),
    });
  }

  /** The base itself if nothing has changed. The draft must not be changed afterwards. */
  finish(): ClusterState {
    const { base } = this;
    if (!this.hasChanges) return base;
    return { ...base, indices: edited(base.indices, this.#indices), routing: edited(base.routing, this.#routing) };
  }
}
