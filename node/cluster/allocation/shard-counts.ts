import type { ShardCopy } from "../cluster-state.js";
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

const IDLE: Readonly<NodeLoad> = new NodeLoad();
const NOWHERE: ReadonlyMap<string, number> = new Map();

/** What each node holds. It follows the routing by identity, so an update costs what has changed. */
export class ShardCounts {
  moving = 0;
  inactive = 0;
  inactivePrimaries = 0;
  /** Copies that are expected to start soon, which will change the weights. */
  awaited = 0;
  readonly #nodes = new Map<string, NodeLoad>();
  readonly #indices = new Map<string, { routing: IndexRouting; readonly byNode: Map<string, number> }>();

  on(nodeId: string): Readonly<NodeLoad> {
    return this.#nodes.get(nodeId) ?? IDLE;
  }

  /** Copies by node id, for the nodes that have any. */
  ofIndex(uuid: string): ReadonlyMap<string, number> {
    return this.#indices.get(uuid)?.byNode ?? NOWHERE;
  }

  follow(routing: ReadonlyMap<string, IndexRouting>): void {
    for (const [uuid, shards] of routing) this.followIndex(uuid, shards);
    if (this.#indices.size === routing.size) return;
    for (const uuid of this.#indices.keys()) {
      if (routing.has(uuid)) continue;
      this.followIndex(uuid, []);
      this.#indices.delete(uuid);
    }
  }

  followIndex(uuid: string, routing: IndexRouting): void {
    let counted = this.#indices.get(uuid);
    if (!counted) this.#indices.set(uuid, (counted = { routing: [], byNode: new Map() }));
    const before = counted.routing;
    if (before === routing) return;
    for (let shard = 0; shard < Math.max(before.length, routing.length); shard++) {
      if (before[shard] === routing[shard]) continue;
      this.#count(before[shard] ?? [], counted.byNode, -1);
      this.#count(routing[shard] ?? [], counted.byNode, 1);
    }
    counted.routing = routing;
  }

  #count(copies: readonly ShardCopy[], byNode: Map<string, number>, sign: 1 | -1): void {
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
