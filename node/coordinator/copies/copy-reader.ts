import type { Action } from "../../base/action.js";
import type { Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import { own } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { ClusterView, ShardCopy, ShardId } from "../../cluster/cluster-state.js";
import type { Preference } from "../../cluster/preference.js";
import { readableCopies } from "../../cluster/routing.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import type { Transport } from "../../transport/transport.js";
import { NodeRanking } from "./node-ranking.js";
import { GAVE_UP, SilenceWatch, type WatchOptions } from "./silence-watch.js";

export interface CopyReaderParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly cluster: ClusterView;
  readonly transport: Transport;
}

/** One request's dealings with the copies of one shard. */
export interface ShardRead {
  readonly shardId: ShardId;
  readonly indexName: string;
  readonly preference: Preference;
  /** The copy that was asked last. */
  copy?: ShardCopy;
  /** Of the copies that are not to be asked again, in order. */
  failures?: { readonly copy: ShardCopy; readonly error: TrawlError }[];
}

export interface SendOptions<Response> extends WatchOptions {
  /** How long the node says that it worked on a response. */
  readonly serviceMillisOf?: (response: Response) => number;
}

// A copy that has just moved or reopened is missed only until the next cluster state arrives.
const PATIENCE_MILLIS = 2000;
const RETRY_MILLIS = 200;

/** Whether a copy's failure may be over in a moment. */
export function isPassing({ status, type }: TrawlError): boolean {
  return (status === 503 && type !== GAVE_UP) || type === "search_context_missing_exception";
}

/** Whether every other copy would fail alike. That includes a cancellation. */
export function isFinal({ status, details }: TrawlError): boolean {
  return status === 400 || details.durability === "PERMANENT";
}

/** Chooses the copy that serves a search or a get, and another when that one fails. It needs no master. */
export class CopyReader {
  readonly ranking: NodeRanking;
  readonly watch: SilenceWatch;

  constructor(private readonly parts: CopyReaderParts) {
    this.ranking = new NodeRanking(parts.clock);
    this.watch = new SilenceWatch(parts);
    parts.cluster.onChange(({ nodes }, previous) => {
      if (nodes !== previous.nodes) this.ranking.forget((nodeId) => !nodes.has(nodeId));
    });
  }

  /** Runs `attempt` on one copy after another, never on two at once. When none is left, it throws the last failure. */
  async read<Response>(
    read: ShardRead,
    attempt: (nodeId: string) => Promise<Response>,
    signal?: AbortSignal,
  ): Promise<Response> {
    let giveUpAt: number | undefined;
    for (;;) {
      const copy = this.choose(read);
      if (!copy) {
        giveUpAt ??= this.parts.clock.elapsed() + PATIENCE_MILLIS;
        await this.#pause(read, giveUpAt, signal);
        continue;
      }
      read.copy = copy;
      try {
        return await attempt(copy.nodeId!);
      } catch (thrown) {
        const error = TrawlError.from(thrown);
        if (isFinal(error) || signal?.aborted) throw error;
        this.reject(read, error);
      }
    }
  }

  /** Sends a read to one node, and learns from how that goes. */
  send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    options: SendOptions<Response>,
  ): Promise<Response> {
    const { cluster, transport } = this.parts;
    if (cluster.state.nodes.size === 1) return transport.send(nodeId, action, request, options.signal);
    const sent = this.watch.send(nodeId, action, request, options);
    return this.ranking.measure(nodeId, sent, options.serviceMillisOf).catch((thrown: unknown) => {
      const { status, type } = TrawlError.from(thrown);
      if (status === 429 || type.startsWith("node_")) this.ranking.penalize(nodeId);
      throw thrown;
    });
  }

  /** Rules out the copy that was asked last. */
  reject(read: ShardRead, error: TrawlError): void {
    (read.failures ??= []).push({ copy: read.copy!, error });
  }

  /** Whether some copy besides the one that was asked last is worth asking. */
  hasAlternative(read: ShardRead): boolean {
    return this.#untried(read).some(({ nodeId }) => nodeId !== read.copy?.nodeId && !this.watch.isSilent(nodeId!));
  }

  /** The best copy that has not failed. Each rule decides only among those that the rules before it leave. */
  choose(read: ShardRead): ShardCopy | undefined {
    let copies = this.#untried(read);
    if (copies.length <= 1) return copies.at(0);
    const { settings, cluster } = this.parts;
    const { state } = cluster;
    copies = least(copies, ({ nodeId }) => Number(this.watch.isSilent(nodeId!)));
    copies = least(copies, ({ nodeId }) => Number(state.nodes.get(nodeId!)?.stopping ?? false));
    copies = least(copies, (copy) => read.preference.order(copy, read.shardId.shard));
    let nodeIds = copies.map(({ nodeId }) => nodeId!);
    if (clusterSetting(state, settings, "cluster.routing.use_adaptive_replica_selection") === "true") {
      nodeIds = this.ranking.fastest(nodeIds, this.parts.transport.localNodeId);
    }
    const chosen = this.ranking.takeTurn(this.#nearest(nodeIds));
    return copies.find(({ nodeId }) => nodeId === chosen);
  }

  #untried({ shardId, preference, failures }: ShardRead): ShardCopy[] {
    const copies = readableCopies(this.parts.cluster.state, shardId, preference);
    if (!failures) return copies;
    return copies.filter(({ allocationId }) => !failures.some(({ copy }) => copy.allocationId === allocationId));
  }

  /** Those that differ least from this node in `zone`, or in the awareness attributes if there are any. */
  #nearest(nodeIds: string[]): string[] {
    const { settings, cluster, transport } = this.parts;
    const { state } = cluster;
    const awareness = clusterSetting(state, settings, "cluster.routing.allocation.awareness.attributes");
    const attribute = (nodeId: string, name: string): string | undefined =>
      own(state.nodes.get(nodeId)?.attributes ?? {}, name.trim());
    const names = (awareness || "zone").split(",").filter((name) => attribute(transport.localNodeId, name));
    const distance = (nodeId: string): number =>
      names.filter((name) => attribute(nodeId, name) !== attribute(transport.localNodeId, name)).length;
    return least(nodeIds, distance);
  }

  /** Waits a moment and forgives the failures that may have passed. Throws if waiting cannot help. */
  async #pause(read: ShardRead, giveUpAt: number, signal: AbortSignal | undefined): Promise<void> {
    const { clock, cluster } = this.parts;
    const { shardId, preference, failures = [] } = read;
    const { masterNodeId, routing } = cluster.state;
    const started = readableCopies(cluster.state, shardId, preference);
    const mayPass = failures.some(
      ({ copy, error }) => isPassing(error) && started.some(({ allocationId }) => allocationId === copy.allocationId),
    );
    const failure = failures.at(-1)?.error ?? unavailable(read);
    if (!mayPass || masterNodeId === undefined || clock.elapsed() >= giveUpAt) throw failure;
    const copies = routing.get(shardId.indexUuid)?.[shardId.shard];
    await cluster.waitFor(
      (state) => state.routing.get(shardId.indexUuid)?.[shardId.shard] !== copies,
      RETRY_MILLIS,
      signal,
    );
    if (signal?.aborted) throw failure;
    read.failures = failures.filter(({ error }) => !isPassing(error));
  }
}

function least<Item>(items: readonly Item[], key: (item: Item) => number): Item[] {
  const keys = items.map(key);
  const lowest = Math.min(...keys);
  return items.filter((_, i) => keys[i] === lowest);
}

function unavailable({ indexName, shardId: { shard } }: ShardRead): TrawlError {
  const reason = `No shard available for [${indexName}][${shard}]`;
  return new TrawlError(503, "no_shard_available_action_exception", reason, { index: indexName, shard: String(shard) });
}
