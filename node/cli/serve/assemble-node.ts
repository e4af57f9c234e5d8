/** The one place where the parts of a node are wired together. All that reaches outside the process is passed in. */
import { ByteMeter } from "../../base/byte-meter.js";
import type { Channel } from "../../base/channel.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { TaskRegistry } from "../../base/task-registry.js";
import { parseBytes } from "../../base/units.js";
import { WorkerPool } from "../../base/worker-pool.js";
import type { DiskUsage } from "../../cluster/change.js";
import type { ClusterOptions } from "../../cluster/cluster-options.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";
import { startCluster } from "../../cluster/start-cluster.js";
import type { ProcessProbe } from "../../coordinator/admin/process-probe.js";
import { serveMonitoring } from "../../coordinator/admin/serve-monitoring.js";
import { Admission } from "../../coordinator/admission/admission.js";
import { CopyReader } from "../../coordinator/copies/copy-reader.js";
import { BulkWorkers } from "../../coordinator/documents/bulk-workers.js";
import { IngestService } from "../../coordinator/ingest/ingest-service.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { serveTasks } from "../../coordinator/tasks/cluster-tasks.js";
import { BlockCache } from "../../lifecycle/archive/block-cache.js";
import { FollowerShards } from "../../lifecycle/follow/follower-shards.js";
import { RemoteClusters } from "../../lifecycle/follow/remote-clusters.js";
import { serveFollowing } from "../../lifecycle/follow/serve-following.js";
import { Repositories } from "../../lifecycle/snapshots/repositories.js";
import { restoreFrom } from "../../lifecycle/snapshots/restore-shard.js";
import { serveSnapshots } from "../../lifecycle/snapshots/serve-snapshots.js";
import type { Environment } from "../../repository/s3-credentials.js";
import { startLifecycle } from "../../lifecycle/start-lifecycle.js";
import { AuditLog } from "../../security/audit-log.js";
import { Authenticator } from "../../security/authenticator.js";
import { serveSecurity } from "../../security/changes.js";
import { fillFromLocalShards } from "../../shards/local-shards-source.js";
import { LocalShards } from "../../shards/local-shards.js";
import { SearchRunner } from "../../shards/search/search-runner.js";
import { SearchService } from "../../shards/search/search-service.js";
import { describeUsage, type DataDisks } from "../../shards/shard-places.js";
import { SlowSearchLog } from "../../shards/slow-log/slow-searches.js";
import { logSlowWrites } from "../../shards/slow-log/slow-writes.js";
import { holdsData, nodeAttributes, nodeRoles } from "../settings/node-roles.js";
import type { WorkerKind } from "../threads/worker-threads.js";

/** More calls than this wait for a write worker only when clients keep it busy. */
const BUSY_WRITER_LOAD = 8;
const CACHE_SIZE = "xpack.searchable.snapshot.shared_cache.size";

export interface NodeWorld extends Omit<ClusterOptions, "node" | "dataPaths" | "diskUsage"> {
  /** New each time the process starts. */
  readonly incarnation: string;
  /** Where clients reach this node, as `host:port`, if they do. */
  readonly httpAddress?: string;
  readonly memory: MemoryLedger;
  readonly disks: DataDisks;
  /** How many threads search. */
  readonly processors: number;
  readonly writeThreads: number;
  /** What their buffers may take together. */
  readonly writeBufferBytes: number;
  /** At its other end runs `serveSearchWorker`, `serveWriters` or `serveMerges`. */
  readonly startWorker: (kind: WorkerKind) => Channel;
  readonly probe?: ProcessProbe;
  /** Where a repository may find its credentials. */
  readonly environment?: Environment;
  /** With it, the search and write workers must have their disks from `withArchive`. */
  readonly archiveCachePath?: string;
  readonly adminPassword?: () => string;
  /** Writes at `info` whatever `logger.level` is. */
  readonly auditLogger?: NodeWorld["logger"];
}

export interface AssembledNode {
  readonly services: NodeServices;
  /** Only a data node has them. */
  readonly shards: LocalShards | undefined;
  /** Hands over what others can take, calls `finishRequests` while the node is still a member, leaves and flushes. */
  stop(finishRequests?: () => Promise<void>): Promise<void>;
}

function describeNode({ settings, transport, incarnation, httpAddress }: NodeWorld): NodeInfo {
  const name = String(settings["node.name"]);
  return {
    id: transport.localNodeId,
    name,
    host: String(settings["node.host"] ?? name),
    incarnation,
    transportAddress: transport.address,
    httpAddress,
    roles: nodeRoles(settings),
    attributes: nodeAttributes(settings),
  };
}

interface Workers {
  readonly search: WorkerPool;
  readonly write: readonly Channel[];
  /** It grows as merges need threads. */
  readonly merge: readonly Channel[];
  readonly startMerge: () => Channel;
}

/** The parts that reach beyond the cluster. They can fill shards, and hold back while clients wait. */
interface Outside {
  readonly repositories: Repositories;
  readonly remotes: RemoteClusters;
  readonly followers: FollowerShards;
}

function startWorkers({ startWorker, processors, writeThreads }: NodeWorld, node: NodeInfo): Workers {
  const isDataNode = holdsData(node.roles);
  const start = (kind: WorkerKind, count: number): Channel[] => Array.from({ length: count }, () => startWorker(kind));
  const merge: Channel[] = [];
  return {
    search: new WorkerPool(start("search", isDataNode || node.httpAddress !== undefined ? processors : 0)),
    write: start("write", isDataNode ? writeThreads : 0),
    merge,
    startMerge() {
      const worker = startWorker("merge");
      merge.push(worker);
      return worker;
    },
  };
}

function createServices(world: NodeWorld, cluster: NodeServices["cluster"], workers: Workers): NodeServices {
  const { settings, clock, logger, memory, newId, transport, processors } = world;
  const searches = new SearchRunner(workers.search, memory.capacityBytes);
  return {
    settings,
    clock,
    logger,
    memory,
    newId,
    cluster,
    transport,
    workers: workers.search,
    searches,
    security: new Authenticator(cluster, clock, new AuditLog(world.auditLogger ?? logger, clock), world.adminPassword),
    bulkWorkers: new BulkWorkers(workers.search, workers.write),
    ingest: new IngestService(cluster, searches),
    admission: new Admission({ memory, clock, cluster, processors }),
    tasks: new TaskRegistry(transport.localNodeId, clock),
    copies: new CopyReader({ settings, clock, cluster, transport }),
    coordinatingWrites: new ByteMeter(),
    // Each request copies these with its caller, which is many times quicker if that adds no key.
    caller: undefined,
  };
}

function reachOutside({ environment = {} }: NodeWorld, services: NodeServices, workers: Workers): Outside {
  const isBusy = (): boolean =>
    workers.search.queued > 0 ||
    workers.write.some(({ load }) => load > BUSY_WRITER_LOAD) ||
    Object.values(services.admission.stats()).some(({ waiting }) => waiting > 0);
  const repositories = new Repositories({ ...services, environment, isBusy });
  const remotes = new RemoteClusters(services);
  return { repositories, remotes, followers: new FollowerShards({ ...services, remotes, isBusy }) };
}

/** What only a data node does. */
function serveShards(world: NodeWorld, services: NodeServices, workers: Workers, outside: Outside): LocalShards {
  const { settings, clock, logger, auditLogger = logger, disks, archiveCachePath } = world;
  const { repositories, followers } = outside;
  if (archiveCachePath !== undefined) {
    const cacheBytes = parseBytes(String(settings[CACHE_SIZE]), CACHE_SIZE);
    const cache = new BlockCache(services, repositories, archiveCachePath, cacheBytes);
    for (const worker of [...workers.search.workers, ...workers.write]) cache.serve(worker);
  }
  const shards = new LocalShards({
    ...services,
    sources: { SNAPSHOT: restoreFrom(repositories), LOCAL_SHARDS: fillFromLocalShards, REMOTE: followers.fill },
    disks,
    searchWorkers: workers.search,
    writeWorkers: workers.write,
    startMergeWorker: workers.startMerge,
  });
  new SearchService({ ...services, shards, slowLog: new SlowSearchLog(services.cluster, auditLogger, clock) });
  logSlowWrites(workers.write, auditLogger);
  return shards;
}

/** A single node is ready when this resolves. Any other goes on to join its cluster. */
export async function assembleNode(world: NodeWorld): Promise<AssembledNode> {
  const { disks, probe, writeBufferBytes } = world;
  const node = describeNode(world);
  const workers = startWorkers(world, node);
  let shards: LocalShards | undefined = undefined;
  const diskUsage = async (): Promise<DiskUsage | undefined> => {
    await disks.measure();
    shards?.leaveFailedDisks();
    return describeUsage(disks, shards?.running ?? []);
  };

  // Nothing is awaited after this, so that every handler is in place before another node can call it.
  const membership = await startCluster({ ...world, node, dataPaths: disks.paths, diskUsage });
  const services = createServices(world, membership.view, workers);
  const outside = reachOutside(world, services, workers);
  shards = holdsData(node.roles) ? serveShards(world, services, workers, outside) : undefined;
  serveSecurity(membership.service);
  const stopSnapshots = serveSnapshots(services, membership.service, outside.repositories, shards);
  const stopLifecycle = startLifecycle(services, membership.service);
  const stopFollowing = serveFollowing(services, membership.service, outside.remotes, outside.followers, shards);
  serveTasks(services.transport, services.tasks);
  serveMonitoring({
    node: services,
    shards,
    writeWorkers: workers.write,
    mergeWorkers: workers.merge,
    writeBufferBytes,
    probe,
  });

  return {
    services,
    shards,
    async stop(finishRequests) {
      stopLifecycle();
      await services.tasks.endLongTasks();
      stopFollowing();
      await membership.handOver();
      await finishRequests?.();
      stopSnapshots();
      await membership.leave();
      await shards?.close();
      await membership.stop();
    },
  };
}
