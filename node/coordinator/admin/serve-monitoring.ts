import { ByteMeter } from "../../base/byte-meter.js";
import type { Channel } from "../../base/channel.js";
import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { LocalShards } from "../../shards/local-shards.js";
import type { NodeServices } from "../node-services.js";
import { breakers } from "./breakers.js";
import { admissionStats } from "../admission/admission-stats.js";
import { BriefCache } from "./brief-cache.js";
import { NOT_RUNNING } from "./broadcast.js";
import { NO_COPIES, sumStats, type StatsSums } from "./index-stats.js";
import * as actions from "./node-actions.js";
import type { ProcessProbe } from "./process-probe.js";
import { measureCopies, runOnShards, serveShardJobs } from "./shard-jobs.js";
import { sampleThreads } from "./thread-samples.js";
import { trawlVersion } from "./trawl-version.js";

export interface MonitoredParts {
  readonly node: NodeServices;
  /** Only a data node has them. */
  readonly shards: LocalShards | undefined;
  readonly writeWorkers: readonly Channel[];
  readonly writeBufferBytes: number;
  /** It grows as merges need threads. */
  readonly mergeWorkers: readonly Channel[];
  /** A simulated node has none. */
  readonly probe: ProcessProbe | undefined;
}

type Measurements = {
  readonly [Metric in actions.NodeMetric]: () => actions.NodeStats[Metric] | Promise<actions.NodeStats[Metric]>;
};

const NO_WRITES = new ByteMeter();
const SECRET_SETTING = /password|secret|token|key/;

async function measureLocalCopies({ cluster: { state }, transport }: NodeServices): Promise<actions.MeasuredCopy[]> {
  const here = [...state.indices.values()].flatMap((index) =>
    (state.routing.get(index.uuid) ?? []).flatMap((copies, shard) => {
      const copy = copies.find(({ nodeId }) => nodeId === transport.localNodeId);
      return copy?.state === "started" ? { index, shard, primary: copy.primary, allocationId: copy.allocationId! } : [];
    }),
  );
  const shardIds = here.map(({ index, shard }) => ({ indexUuid: index.uuid, shard }));
  const outcomes = await runOnShards(transport, measureCopies, { shardIds, options: {} });
  return outcomes.flatMap((outcome, i) => {
    if ("response" in outcome) return { ...here[i], index: here[i].index.name, figures: outcome.response };
    if (NOT_RUNNING.has(outcome.error.type)) return [];
    throw TrawlError.fromData(outcome.error);
  });
}

function sumCopies(copies: readonly actions.MeasuredCopy[]): StatsSums {
  return sumStats([NO_COPIES, ...copies.map(({ figures }) => figures)]);
}

function poolStats(threads: readonly Channel[], unassigned = 0): actions.PoolStats {
  const active = threads.filter(({ load }) => load > 0).length;
  return {
    threads: threads.length,
    active,
    queue: threads.reduce((sum, { load }) => sum + load, unassigned - active),
    completed: threads.reduce((sum, { answered }) => sum + answered, 0),
  };
}

function threadPools({ node, writeWorkers, mergeWorkers }: MonitoredParts): Record<string, actions.PoolStats> {
  const { write, search } = node.admission.stats();
  return {
    merge: poolStats(mergeWorkers),
    search: { ...poolStats(node.workers.workers, node.workers.queued + search.waiting), rejected: search.rejected },
    write: { ...poolStats(writeWorkers, write.waiting), rejected: write.rejected },
  };
}

function indexingPressure({ node: { coordinatingWrites, admission }, shards }: MonitoredParts): JsonObject {
  const limitBytes = shards?.writeRoom.primary.limitBytes;
  const [primary, replica] = [
    shards?.writeRoom.primary.meter ?? NO_WRITES,
    shards?.writeRoom.replica.meter ?? NO_WRITES,
  ];
  const stages = (bytes: (meter: ByteMeter) => number): JsonObject => ({
    combined_coordinating_and_primary_in_bytes: bytes(coordinatingWrites) + bytes(primary),
    coordinating_in_bytes: bytes(coordinatingWrites),
    primary_in_bytes: bytes(primary),
    replica_in_bytes: bytes(replica),
    all_in_bytes: bytes(coordinatingWrites) + bytes(primary) + bytes(replica),
  });
  const total = {
    ...stages((meter) => meter.totalBytes),
    coordinating_rejections: admission.gates.write.stats().rejected,
    primary_rejections: primary.rejections,
    replica_rejections: replica.rejections,
  };
  return { memory: { current: stages((meter) => meter.currentBytes), total, limit_in_bytes: limitBytes } };
}

/** A single node has no sockets to count. */
function transportStats({ transport }: NodeServices): JsonObject {
  const stats = transport.stats?.();
  return {
    server_open: stats?.serverOpen ?? 0,
    total_outbound_connections: stats?.outboundConnections ?? 0,
    rx_count: stats?.rxCount ?? 0,
    rx_size_in_bytes: stats?.rxBytes ?? 0,
    tx_count: stats?.txCount ?? 0,
    tx_size_in_bytes: stats?.txBytes ?? 0,
  };
}

function discoveryStats({ cluster: { received } }: NodeServices): JsonObject {
  return {
    // Only committed states are sent, and each is applied as it arrives.
    cluster_state_queue: { total: 0, pending: 0, committed: 0 },
    published_cluster_states: received && {
      full_states: received.fullStates,
      incompatible_diffs: received.incompatibleDiffs,
      compatible_diffs: received.compatibleDiffs,
    },
  };
}

function details(parts: MonitoredParts): actions.NodeDetails {
  const pools = Object.entries(threadPools(parts));
  return {
    trawlVersion: trawlVersion(),
    settings: Object.fromEntries(Object.entries(parts.node.settings).filter(([name]) => !SECRET_SETTING.test(name))),
    os: parts.probe?.osInfo,
    runtime: parts.probe?.runtimeInfo,
    threadCounts: Object.fromEntries(pools.map(([name, { threads }]) => [name, threads])),
    indexingBufferBytes: parts.shards ? parts.writeBufferBytes : 0,
  };
}

function serveSampling({ transport }: NodeServices, probe: ProcessProbe): void {
  let isSampling = false;
  transport.handle(sampleThreads, async (millis, signal) => {
    if (isSampling)
      throw new TrawlError(409, "illegal_state_exception", "the node's threads are already being sampled");
    isSampling = true;
    try {
      return await probe.sampleThreads(millis, signal);
    } catch (error) {
      throw signal?.aborted ? new TrawlError(400, "task_cancelled_exception", "the profile was cancelled") : error;
    } finally {
      isSampling = false;
    }
  });
}

/** Answers the questions of `_nodes`, `_stats`, `_cat` and the like about this node and its copies. */
export function serveMonitoring(parts: MonitoredParts): void {
  const { node, probe } = parts;
  const { clock, cluster, transport } = node;
  const cached = <Value>(measure: () => Value | Promise<Value>): (() => Promise<Value>) => {
    const cache = new BriefCache(clock, measure);
    return () => cache.get();
  };
  const copies = new BriefCache(clock, () => measureLocalCopies(node));
  const measurements: Measurements = {
    indices: async () => sumCopies(await copies.get()),
    primaries: async () => sumCopies((await copies.get()).filter(({ primary }) => primary)),
    copies: () => copies.get(),
    os: cached(() => probe?.os()),
    process: cached(() => probe?.process()),
    jvm: cached(() => probe?.runtime()),
    fs: cached(() => probe?.fs()),
    http: () => probe?.http(),
    thread_pool: () => threadPools(parts),
    transport: () => transportStats(node),
    breaker: () => breakers(node.memory),
    ingest: () => node.ingest.stats(),
    discovery: () => discoveryStats(node),
    indexing_pressure: () => indexingPressure(parts),
    admission: () => admissionStats(node.admission, parts.shards?.writeRoom.primary.stats()),
    adaptive_selection: () => node.copies.ranking.report(),
  };

  cluster.onChange((state, previous) => {
    if (state.routing !== previous.routing) copies.clear();
  });
  serveShardJobs(transport, () => copies.clear());
  if (probe) serveSampling(node, probe);
  transport.handle(actions.nodeDetails, () => details(parts));
  transport.handle(actions.nodeStats, async (metrics) => {
    // Measuring copies is work for the threads, which must not show in their own figures.
    const ordered = metrics.toSorted((a, b) => Number(b === "thread_pool") - Number(a === "thread_pool"));
    const entries = await Promise.all(ordered.map(async (metric) => [metric, await measurements[metric]()] as const));
    return { timestamp: clock.now(), ...Object.fromEntries(entries) };
  });
}
