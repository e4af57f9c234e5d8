import type { Action } from "../../base/action.js";
import { TrawlError } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { resolveIndices, type IndicesOptions } from "../../cluster/index-resolver.js";
import { searchShards } from "../../cluster/routing.js";
import { releaseHolds, type SnapshotRequest } from "../../shards/search/search-actions.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "./for-each-limited.js";
import { SearchPhaseError, type ShardFailure } from "./shard-failures.js";

/** Which shards a request means. */
export interface ShardSelection {
  readonly indices: readonly string[] | undefined;
  readonly indicesOptions: IndicesOptions;
  readonly routing: readonly string[] | undefined;
  readonly preference: string | undefined;
}

/** One shard of a search. */
export interface Target {
  readonly position: number;
  readonly indexName: string;
  readonly shard: number;
  /** The nodes to try, best first. Once one has answered, that one alone. */
  nodeIds: readonly string[];
  /** Set until a node has taken the snapshot. */
  open: SnapshotRequest["open"];
}

export interface GroupOptions {
  readonly signal?: AbortSignal;
  /** Requests in flight per node. */
  readonly concurrency?: number;
  /** Whether a search goes on when some of its shards have failed. The default is true. */
  readonly allowPartial?: boolean;
}

const DEFAULT_CONCURRENCY = 5;

// Right after a restart, a short wait is better than an answer that lacks some shards.
const STARTING_SHARD_MILLIS = 10_000;

export async function selectTargets(node: NodeServices, selection: ShardSelection): Promise<Target[]> {
  const targets = currentTargets(node, selection);
  const starting = targets.filter((target) => target.nodeIds.length === 0 && isStarting(node.cluster.state, target));
  if (starting.length === 0) return targets;
  await node.cluster.waitFor((state) => !starting.some((target) => isStarting(state, target)), STARTING_SHARD_MILLIS);
  return currentTargets(node, selection);
}

function isStarting(state: ClusterState, { open, shard }: Target): boolean {
  return state.routing.get(open!.shardId.indexUuid)?.[shard][0].state === "initializing";
}

function currentTargets(node: NodeServices, selection: ShardSelection): Target[] {
  const { state } = node.cluster;
  const { routing, preference } = selection;
  const indices = resolveIndices(state, selection.indices, selection.indicesOptions);
  for (const { index } of indices) checkBlocks(state, index, "read");
  const shards = searchShards(state, indices, { routing, preference, localNodeId: node.transport.localNodeId });
  return shards.map(({ index, shard, copies, filter }, position) => ({
    position,
    indexName: index.name,
    shard,
    nodeIds: copies.map((copy) => copy.nodeId!),
    open: { shardId: { indexUuid: index.uuid, shard }, aliasFilter: filter },
  }));
}

/** The shards of one request, taken through its phases. A shard that fails one phase is left out of the next. */
export class ShardGroup {
  readonly failures: ShardFailure[] = [];
  /** The shards that have not failed. */
  live: readonly Target[];
  readonly #asked = new Set<string>();

  constructor(
    private readonly node: NodeServices,
    readonly targets: readonly Target[],
    readonly hold: SnapshotRequest["hold"],
    readonly options: GroupOptions,
  ) {
    this.live = targets;
  }

  /**
   * Sends each live shard the request that `build` makes, if it makes one, and passes the responses to `accept` as
   * they come. No request is still in flight when this settles.
   */
  async ask<Request, Response>(
    action: Action<Request, Response>,
    build: (snapshot: SnapshotRequest, target: Target) => Request | undefined,
    accept: (response: Response, target: Target) => void | Promise<void>,
  ): Promise<void> {
    const { signal, concurrency = DEFAULT_CONCURRENCY } = this.options;
    const failed = new Set<Target>();
    await forEachLimited(this.live, concurrency * this.node.cluster.state.nodes.size, async (target) => {
      const request = build({ position: target.position, open: target.open, hold: this.hold }, target);
      if (request === undefined || signal?.aborted) return;
      const answer = await this.#send(action, request, target);
      if (answer) await accept(answer.response, target);
      else failed.add(target);
    });
    if (signal?.aborted) throw new TrawlError(400, "task_cancelled_exception", "the search was cancelled");
    if (failed.size > 0) this.live = this.live.filter((target) => !failed.has(target));
  }

  /** Throws if too many shards have failed to go on. */
  check(phase: string): void {
    if (this.failures.length === 0) return;
    if (this.live.length === 0) throw new SearchPhaseError(phase, "all shards failed", this.failures);
    if (this.options.allowPartial === false) throw new SearchPhaseError(phase, "Partial shards failure", this.failures);
  }

  /** Tells every node that may keep a snapshot to let it go. One that does not hear will let it expire. */
  release(): void {
    if (!this.hold) return;
    const { kind, id } = this.hold;
    for (const nodeId of this.#asked) {
      this.node.transport
        .send(nodeId, releaseHolds, { kind, ids: [id] })
        .catch((error: unknown) => this.node.logger.debug({ err: error, nodeId }, "could not release a search"));
    }
  }

  /** Tries one copy after another, unless the request itself is at fault. Without an answer, a failure is recorded. */
  async #send<Request, Response>(
    action: Action<Request, Response>,
    request: Request,
    target: Target,
  ): Promise<{ response: Response } | undefined> {
    const { indexName, shard } = target;
    let failure: ShardFailure | undefined;
    for (const nodeId of target.nodeIds) {
      try {
        this.#asked.add(nodeId);
        const response = await this.node.transport.send(nodeId, action, request, this.options.signal);
        target.nodeIds = [nodeId];
        if (this.hold) target.open = undefined;
        return { response };
      } catch (thrown) {
        const error = TrawlError.from(thrown);
        if (error.status === 500) this.node.logger.warn({ err: error, index: indexName, shard }, "shard search failed");
        failure = { indexName, shard, nodeId, error };
        if (error.status === 400) break;
      }
    }
    this.failures.push(failure ?? { indexName, shard, nodeId: undefined, error: unavailable(target) });
    return undefined;
  }
}

function unavailable({ indexName, shard }: Target): TrawlError {
  const details = { index: indexName, shard: String(shard) };
  return new TrawlError(
    503,
    "no_shard_available_action_exception",
    `no copy of [${indexName}][${shard}] is started`,
    details,
  );
}
