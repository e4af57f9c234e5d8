import { gunzipSync } from "node:zlib";
import {
  EMPTY_STATE,
  isUnknown,
  type ClusterState,
  type IndexMetadata,
  type ShardCopy,
} from "../../../node/cluster/cluster-state.js";
import { decodeState } from "../../../node/cluster/store/state-codec.js";
import type { SimulatedEtcd } from "../world/simulated-etcd.js";
import type { World } from "../world/world.js";

/** One shard in one state. */
export interface ShardView {
  /** The index's UUID and the shard's number, as in the path of its directory. */
  readonly key: string;
  readonly name: string;
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly term: number;
  readonly copies: readonly ShardCopy[];
  readonly inSync: IndexMetadata["inSync"][number];
}

export function shardsOf({ indices, routing }: ClusterState): ShardView[] {
  return [...indices.values()].flatMap((index) =>
    (routing.get(index.uuid) ?? []).map((copies, shard) => ({
      key: `${index.uuid}/${shard}`,
      name: `${index.name}[${shard}]`,
      index,
      shard,
      term: index.primaryTerms[shard],
      copies,
      inSync: index.inSync[shard],
    })),
  );
}

/** Follows the cluster state as etcd holds it, whatever any node believes, and checks each version against the last. */
export class CommittedStates {
  state: ClusterState = EMPTY_STATE;
  shards: ReadonlyMap<string, ShardView> = new Map();
  /** They hear of each version, with the shards of the one before. */
  readonly listeners = new Set<(previous: ReadonlyMap<string, ShardView>) => void>();
  /** By shard and term: the node that was made its primary. */
  readonly #primaries = new Map<string, string>();
  /** By version. */
  readonly #digests = new Map<number, string>();
  /** The store that holds `state`. */
  #storeId: string;
  readonly #texts = new WeakMap<Uint8Array, string>();

  constructor(
    private readonly world: World,
    private readonly etcd: SimulatedEtcd,
    private readonly nameOf: (nodeId: string) => string,
  ) {
    this.#storeId = etcd.storeId;
    etcd.onCommit = (writes, sender) => {
      if (!writes.some(({ key }) => key === "trawl/head")) return;
      // A head that names another store is part of the backup, and no node may apply its state.
      const { storeId } = this.#json("trawl/head") as { storeId: string };
      if (storeId === etcd.storeId) this.#advance(this.#read(), sender);
    };
  }

  primaryNodeOf(key: string, term: number): string | undefined {
    return this.#primaries.get(`${key}/${term}`);
  }

  checkApplied(node: string, state: ClusterState, previous: ClusterState): void {
    if (state.version < previous.version)
      this.world.violate("states apply in order", `${node} went back to ${state.version}`);
    if (state.version > 0 && this.#digests.get(state.version) !== digestOf(state)) {
      this.world.violate(
        "one master commits each version",
        `${node} applied a version ${state.version} that etcd never held`,
      );
    }
  }

  #read(): ClusterState {
    const { version, commit } = this.#json("trawl/head") as { version: number; commit: string };
    const entries = new Map<string, string>();
    for (const prefix of ["trawl/state/", `trawl/staged/${commit}/`]) {
      for (const { key, value } of this.etcd.entries.values()) {
        if (!key.startsWith(prefix)) continue;
        if (value.length > 0 && !this.#texts.has(value)) this.#texts.set(value, gunzipSync(value).toString());
        if (value.length > 0) entries.set(key.slice(prefix.length), this.#texts.get(value)!);
        else entries.delete(key.slice(prefix.length));
      }
    }
    return decodeState({ version, entries });
  }

  #json(key: string): unknown {
    const entry = this.etcd.entries.get(key);
    return entry && JSON.parse(Buffer.from(entry.value).toString());
  }

  #advance(state: ClusterState, sender: string): void {
    const [previous, previousState] = [this.shards, this.state];
    this.state = state;
    this.shards = new Map(shardsOf(state).map((shard) => [shard.key, shard]));
    this.#digests.set(state.version, digestOf(state));
    this.world.trace.note(sender, `commits ${state.version}`, () => this.describe());
    const elected = (this.#json("trawl/election") as { address: string } | undefined)?.address;
    const isRestored = this.#storeId !== this.etcd.storeId;
    this.#storeId = this.etcd.storeId;
    if (isRestored) this.#checkEpoch(previousState);
    if ((!isRestored && state.version !== previousState.version + 1) || elected !== sender) {
      const details = `${sender} wrote ${state.version} over ${previousState.version} while ${elected ?? "nobody"} was elected`;
      this.world.violate("one master commits each version", details);
    }
    for (const shard of this.shards.values()) this.#checkShard(shard, previous.get(shard.key));
    for (const listener of this.listeners) listener(previous);
  }

  #checkEpoch(before: ClusterState): void {
    const { epoch, version, indices } = this.state;
    const pairs = [
      [epoch, before.epoch],
      [version, before.version],
    ];
    for (const index of indices.values()) {
      const old = before.indices.get(index.name);
      if (old?.uuid !== index.uuid) continue;
      pairs.push([index.mappingVersion, old.mappingVersion], [index.settingsVersion, old.settingsVersion]);
      pairs.push(...index.primaryTerms.map((term, shard) => [term, old.primaryTerms[shard]]));
    }
    if (pairs.some(([now, then]) => now <= then))
      this.world.violate("a restore reuses no version or term", pairs.join(" "));
  }

  #checkShard({ key, name, term, copies, inSync }: ShardView, before: ShardView | undefined): void {
    const broken = (rule: string): void => this.world.violate(rule, `${name} in ${this.describe()}`);
    const [primary] = copies;
    const isInSync = (copy: ShardCopy): boolean => inSync.some((entry) => entry.allocationId === copy.allocationId);
    const assigned = copies.filter((copy) => copy.state !== "unassigned");
    if (before?.inSync.length && inSync.length === 0) broken("the in-sync set is never emptied");
    if (assigned.some((copy) => copy.state === "started" && !isInSync(copy))) broken("every started copy is in sync");
    if (new Set(assigned.map((copy) => copy.nodeId)).size < assigned.length) broken("a node has one copy of a shard");
    if (term < (before?.term ?? 0)) broken("each primary has a new term");
    if (primary.state === "unassigned") return;
    const isChosen = primary.forced !== undefined && isUnknown(inSync);
    if (inSync.length > 0 && !isInSync(primary) && !isChosen) broken("only an in-sync copy becomes primary");
    if (primary.allocationId !== before?.copies[0].allocationId && term === before?.term)
      broken("each primary has a new term");
    this.#primaries.set(`${key}/${term}`, primary.nodeId!);
  }

  /** Like `logs[0] term 2: n1 n2(initializing) - in sync: n1 n3`. The primary comes first. */
  describe(): string {
    const describeCopy = ({ state, nodeId = "", replaces, handOverTo }: ShardCopy): string => {
      const notes = [state === "initializing" && state, replaces && "target", handOverTo && "handing over"].filter(
        Boolean,
      );
      return state === "unassigned" ? "-" : `${this.nameOf(nodeId)}${notes.length > 0 ? `(${notes.join(", ")})` : ""}`;
    };
    const shards = [...this.shards.values()].map(({ name, term, copies, inSync }) => {
      const synced = inSync.map(({ nodeId }) => this.nameOf(nodeId));
      return `${name} term ${term}: ${copies.map(describeCopy).join(" ")} in sync: ${synced.join(" ")}`;
    });
    return [
      [...this.state.nodes.values()]
        .map(({ name }) => name)
        .sort()
        .join(" "),
      ...shards,
    ].join(" | ");
  }
}

function digestOf({ nodes, indices, routing }: ClusterState): string {
  const parts = [...nodes.values()].map(({ incarnation }) => incarnation);
  for (const { uuid, mappingVersion, settingsVersion, primaryTerms, inSync } of indices.values()) {
    const copies = routing.get(uuid)?.map((shard) => shard.map(({ state, allocationId }) => state + allocationId));
    const synced = inSync.map((entries) => entries.map(({ allocationId }) => allocationId));
    parts.push([uuid, mappingVersion, settingsVersion, primaryTerms, copies, synced].join(" "));
  }
  return parts.sort().join();
}
