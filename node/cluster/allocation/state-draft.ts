import type { ClusterState, IndexMetadata, ShardCopy } from "../cluster-state.js";
import type { ShardGroup } from "./shard-group.js";

export type IndexRouting = readonly (readonly ShardCopy[])[];

/** Gathers changes to indices and routing, copying each of the state's maps at most once. Indices go by name. */
export class StateDraft {
  #indices: Map<string, IndexMetadata> | undefined;
  #routing: Map<string, IndexRouting> | undefined;

  constructor(readonly base: ClusterState) {}

  index(name: string): IndexMetadata {
    return (this.#indices ?? this.base.indices).get(name)!;
  }

  /** Empty for a closed index, and for one that has only just been created or opened. */
  routing(name: string): IndexRouting {
    return (this.#routing ?? this.base.routing).get(this.index(name).uuid) ?? [];
  }

  group(name: string, shard: number): ShardGroup {
    const { inSync, primaryTerms } = this.index(name);
    return { copies: this.routing(name)[shard], inSync: inSync[shard], term: primaryTerms[shard] };
  }

  setIndex(index: IndexMetadata): void {
    (this.#indices ??= new Map(this.base.indices)).set(index.name, index);
  }

  setRouting(name: string, routing: IndexRouting): void {
    (this.#routing ??= new Map(this.base.routing)).set(this.index(name).uuid, routing);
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
    if (!this.#indices && !this.#routing) return base;
    return { ...base, indices: this.#indices ?? base.indices, routing: this.#routing ?? base.routing };
  }
}
