import type { ShardCopy } from "../cluster-state.js";
import { changesBetween } from "../layered-map.js";
import { isMoveTarget, keepsFailing, moveTargetOf } from "./shard-group.js";
import type { IndexRouting } from "./state-draft.js";

export class NodeLoad {
  /** A copy that is moving counts on its target. */
  copies = 0;
  primaries = 0;
  /** Copies that are moving away. */
  leaving = 0;
  /** Primaries that are being opened. */
  opening = 0;
  /** Recoveries to this node, and from it. */
  incoming = 0;
  outgoing = 0;
}

interface IndexLoad {
  routing: IndexRouting;
  copies: number;
  readonly byNode: Map<string, number>;
}

const IDLE: Readonly<NodeLoad> = new NodeLoad();
const NOWHERE: ReadonlyMap<string, number> = new Map();

/** What each node holds. It follows the routing by identity, so an update costs what has changed. */
export class ShardCounts {
  moving = 0;
  inactive = 0;
  inactivePrimaries = 0;
  /** Copies that are expected to start soon, which will change the weights. */
  awaited = 0;
  /** The UUIDs of the indices that have several copies on some node. */
  readonly stacked = new Set<string>();
  #followed: ReadonlyMap<string, IndexRouting> = new Map();
  /** The indices that a draft has changed since. */
  readonly #drafted = new Set<string>();
  readonly #nodes = new Map<string, NodeLoad>();
  readonly #indices = new Map<string, IndexLoad>();

  on(nodeId: string): Readonly<NodeLoad> {
    return this.#nodes.get(nodeId) ?? IDLE;
  }

  /** Copies by node id, for the nodes that have any. */
  ofIndex(uuid: string): ReadonlyMap<string, number> {
    return this.#indices.get(uuid)?.byNode ?? NOWHERE;
  }

  follow(routing: ReadonlyMap<string, IndexRouting>): void {
    for (const { key } of changesBetween(this.#followed, routing)) this.#drafted.add(key);
    for (const uuid of this.#drafted) {
      this.followIndex(uuid, routing.get(uuid) ?? []);
      if (!routing.has(uuid)) this.#indices.delete(uuid);
    }
    this.#drafted.clear();
    this.#followed = routing;
  }

  followIndex(uuid: string, routing: IndexRouting): void {
    let counted = this.#indices.get(uuid);
    if (!counted) this.#indices.set(uuid, (counted = { routing: [], byNode: new Map(), copies: 0 }));
    const before = counted.routing;
    if (before === routing) return;
    for (let shard = 0; shard < Math.max(before.length, routing.length); shard++) {
      if (before[shard] === routing[shard]) continue;
      this.#count(before[shard] ?? [], counted, -1);
      this.#count(routing[shard] ?? [], counted, 1);
    }
    counted.routing = routing;
    this.#drafted.add(uuid);
    if (counted.copies > counted.byNode.size) this.stacked.add(uuid);
    else this.stacked.delete(uuid);
  }

  #count(copies: readonly ShardCopy[], index: IndexLoad, sign: 1 | -1): void {
    const { byNode } = index;
    const isMoving = copies.some(isMoveTarget);
    for (const copy of copies) {
      if (isMoveTarget(copy)) this.moving += sign;
      else if (copy.state !== "started") this.#countInactive(copy, sign);
      if (copy.nodeId === undefined) continue;
      const load = this.#load(copy.nodeId);
      if (copy.primary) load.primaries += sign;
      if (copy.state === "initializing" && copy.primary) load.opening += sign;
      if (copy.state === "initializing" && !copy.primary) {
        load.incoming += sign;
        this.#load(copies[0].nodeId!).outgoing += sign;
      }
      if (isMoving && moveTargetOf(copies, copy)) {
        load.leaving += sign;
        continue;
      }
      load.copies += sign;
      index.copies += sign;
      const ofIndex = (byNode.get(copy.nodeId) ?? 0) + sign;
      if (ofIndex === 0) byNode.delete(copy.nodeId);
      else byNode.set(copy.nodeId, ofIndex);
    }
  }

  #countInactive(copy: ShardCopy, sign: 1 | -1): void {
    this.inactive += sign;
    if (copy.primary) this.inactivePrimaries += sign;
    const isStarting = copy.state === "initializing" || copy.retryAt !== undefined;
    if (copy.delayed || (isStarting && !keepsFailing(copy))) this.awaited += sign;
  }

  #load(nodeId: string): NodeLoad {
    let load = this.#nodes.get(nodeId);
    if (!load) this.#nodes.set(nodeId, (load = new NodeLoad()));
    return load;
  }
}
