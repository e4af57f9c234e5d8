import type { Action } from "../../base/action.js";
import { TrawlError } from "../../base/errors.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { releaseHolds, type Served, type SnapshotRequest } from "../../shards/search/search-actions.js";
import { searchCancelled } from "../../shards/search/task-table.js";
import { isFinal, isPassing } from "../copies/copy-reader.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "./for-each-limited.js";
import { SearchPhaseError, type ShardFailure } from "./shard-failures.js";
import type { Target } from "./targets.js";

/** The coordinator's task that a request runs as. */
export interface ParentTask {
  /** Aborts when the task is cancelled, or its client hangs up. */
  readonly signal: AbortSignal;
  readonly id: string;
  readonly opaqueId: string | undefined;
}

export interface GroupOptions {
  readonly task?: ParentTask;
  /** Requests in flight per node. */
  readonly concurrency?: number;
  /** Whether a search goes on when some of its shards have failed. The default is the cluster's. */
  readonly allowPartial?: boolean;
}

/** A shard's snapshot is gone between two phases, but a search that starts again can take another. */
export class SnapshotLost extends Error {}

const DEFAULT_CONCURRENCY = 5;

const serviceMillisOf = ({ serviceMillis }: Served<unknown>): number => serviceMillis;

/** The shards of one request, taken through its phases. A shard that fails one phase is left out of the next. */
export class ShardGroup {
  readonly failures: ShardFailure[] = [];
  /** The shards that have not failed. */
  live: readonly Target[];
  /** By node: how many requests may have left a snapshot there. */
  readonly #asked = new Map<string, number>();

  /** With `mayRestart`, `ask` throws `SnapshotLost` where that can spare a shard's failure. */
  constructor(
    private readonly node: NodeServices,
    readonly targets: readonly Target[],
    readonly hold: SnapshotRequest["hold"],
    private readonly options: GroupOptions,
    private readonly mayRestart = false,
  ) {
    this.live = targets;
  }

  get signal(): AbortSignal | undefined {
    return this.options.task?.signal;
  }

  get allowsPartial(): boolean {
    const { cluster, settings } = this.node;
    const fallback = clusterSetting(cluster.state, settings, "search.default_allow_partial_results");
    return this.options.allowPartial ?? fallback === "true";
  }

  /**
   * Sends each of some live shards the request that `build` makes, and passes the responses to `accept` as they come.
   * No request is still awaited when this settles.
   */
  async ask<Request, Response>(
    action: Action<Request, Served<Response>>,
    build: (snapshot: SnapshotRequest, target: Target) => Request,
    accept: (response: Response, target: Target) => void | Promise<void>,
    targets = this.live,
  ): Promise<void> {
    const { task, concurrency = DEFAULT_CONCURRENCY } = this.options;
    const failed = new Set<Target>();
    await forEachLimited(targets, concurrency * this.node.cluster.state.nodes.size, async (target) => {
      if (task?.signal.aborted) return;
      let served: Served<Response>;
      try {
        served = await this.#send(action, build, target);
      } catch (error) {
        this.#fail(target, TrawlError.from(error));
        return void failed.add(target);
      }
      await accept(served.response, target);
    });
    if (task?.signal.aborted) throw searchCancelled();
    if (failed.size > 0) this.live = this.live.filter((target) => !failed.has(target));
  }

  /** Throws if too many shards have failed to go on. */
  check(phase: string): void {
    if (this.failures.length === 0) return;
    if (this.live.length === 0) throw new SearchPhaseError(phase, "all shards failed", this.failures);
    if (!this.allowsPartial) throw new SearchPhaseError(phase, "Partial shards failure", this.failures);
  }

  /** For a shard that has answered that it keeps no snapshot. */
  noteReleased({ holder }: Target): void {
    this.#asked.set(holder!, this.#asked.get(holder!)! - 1);
  }

  /** Tells every node that may keep a snapshot to let it go. One that does not hear will let it expire. */
  release(): void {
    if (!this.hold) return;
    const { kind, id } = this.hold;
    for (const [nodeId, count] of this.#asked) {
      if (count === 0) continue;
      this.node.copies.watch
        .send(nodeId, releaseHolds, { kind, ids: [id] })
        .catch((error: unknown) => this.node.logger.debug({ err: error, nodeId }, "could not release a search"));
    }
  }

  /** To the node that has the shard's snapshot, or else to one copy after another until one has taken a snapshot. */
  async #send<Request, Response>(
    action: Action<Request, Served<Response>>,
    build: (snapshot: SnapshotRequest, target: Target) => Request,
    target: Target,
  ): Promise<Served<Response>> {
    const { copies } = this.node;
    const { task } = this.options;
    const { position, read, aliasFilter, holder } = target;
    const open = holder === undefined ? { shardId: read!.shardId, aliasFilter } : undefined;
    const snapshot = { position, open, hold: this.hold, parentId: task?.id, opaqueId: task?.opaqueId };
    const canMove = read && (open || this.mayRestart) ? () => copies.hasAlternative(read) : undefined;
    const sendTo = (nodeId: string): Promise<Served<Response>> => {
      this.#asked.set(nodeId, (this.#asked.get(nodeId) ?? 0) + 1);
      return copies.send(nodeId, action, build(snapshot, target), { signal: task?.signal, canMove, serviceMillisOf });
    };
    if (holder !== undefined) return sendTo(holder);
    const served = await copies.read(read!, sendTo, task?.signal);
    if (this.hold) target.holder = read!.copy!.nodeId;
    return served;
  }

  #fail({ indexName, shard, read, holder }: Target, error: TrawlError): void {
    const { copies, logger } = this.node;
    if (error.status === 500) logger.warn({ err: error, index: indexName, shard }, "shard search failed");
    // The other shards' part of too large a search is no answer. But a scroll must deliver what they have fetched.
    if (error.type === "circuit_breaking_exception" && !(this.hold?.kind === "scroll" && read === undefined)) {
      throw new SearchPhaseError("query", error.message, [
        { indexName, shard, nodeId: holder ?? read?.copy?.nodeId, error },
      ]);
    }
    const hadSnapshot = read !== undefined && holder !== undefined;
    if (this.mayRestart && hadSnapshot && !isFinal(error) && (isPassing(error) || copies.hasAlternative(read))) {
      copies.reject(read, error);
      throw new SnapshotLost();
    }
    this.failures.push({ indexName, shard, nodeId: holder ?? read?.copy?.nodeId, error });
  }
}
