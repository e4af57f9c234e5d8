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

/** A single node is ready when this resolves. Any other goes on to join its cluster. */
export async function assembleNode(world: NodeWorld): Promise<AssembledNode> {
  const { settings, clock, logger, newId, transport, processors, startWorker, probe } = world;
  const node = describeNode(world);
  const isDataNode = holdsData(node.roles);
  const start = (kind: WorkerKind, count: number): Channel[] => Array.from({ length: count }, () => startWorker(kind));
  const workers = new WorkerPool(start("search", isDataNode || node.httpAddress !== undefined ? processors : 0));
  const writeWorkers = start("write", isDataNode ? world.writeThreads : 0);
  const mergeWorkers: Channel[] = [];
  const startMergeWorker = (): Channel => {
    const worker = startWorker("merge");
    mergeWorkers.push(worker);
    return worker;
  };

  const { disks } = world;
  let shards: LocalShards | undefined = undefined;
  const diskUsage = async (): Promise<DiskUsage | undefined> => {
    await disks.measure();
    shards?.leaveFailedDisks();
    return describeUsage(disks, shards?.running ?? []);
  };

  // Nothing is awaited after this, so that every handler is in place before another node can call it.
  const membership = await startCluster({ ...world, node, dataPaths: disks.paths, diskUsage });
  const cluster = membership.view;
  const searches = new SearchRunner(workers, world.memory.capacityBytes);
  const services: NodeServices = {
    settings,
    clock,
    logger,
    memory: world.memory,
    newId,
    cluster,
    transport,
    workers,
    searches,
    security: new Authenticator(cluster, clock, new AuditLog(world.auditLogger ?? logger, clock), world.adminPassword),
    bulkWorkers: new BulkWorkers(workers, writeWorkers),
    ingest: new IngestService(cluster, searches),
    admission: new Admission({ memory: world.memory, clock, cluster, processors }),
    tasks: new TaskRegistry(node.id, clock),
    copies: new CopyReader({ settings, clock, cluster, transport }),
    coordinatingWrites: new ByteMeter(),
  };
  const isBusy = (): boolean =>
    workers.queued > 0 ||
    writeWorkers.some(({ load }) => load > BUSY_WRITER_LOAD) ||
    Object.values(services.admission.stats()).some(({ waiting }) => waiting > 0);
  const repositories = new Repositories({ ...services, environment: world.environment ?? {}, isBusy });
  if (isDataNode && world.archiveCachePath !== undefined) {
    const cacheBytes = parseBytes(String(settings[CACHE_SIZE]), CACHE_SIZE);
    const cache = new BlockCache(services, repositories, world.archiveCachePath, cacheBytes);
    for (const worker of [...workers.workers, ...writeWorkers]) cache.serve(worker);
  }
  const remotes = new RemoteClusters(services);
  const followers = new FollowerShards({ ...services, remotes, isBusy });
  shards = isDataNode
    ? new LocalShards({
        ...services,
        sources: { SNAPSHOT: restoreFrom(repositories), LOCAL_SHARDS: fillFromLocalShards, REMOTE: followers.fill },
        disks,
        searchWorkers: workers,
        writeWorkers,
        startMergeWorker,
      })
    : undefined;
  const slowLogger = world.auditLogger ?? logger;
  if (shards) new SearchService({ ...services, shards, slowLog: new SlowSearchLog(cluster, slowLogger, clock) });
  logSlowWrites(writeWorkers, slowLogger);
  serveSecurity(membership.service);
  const stopSnapshots = serveSnapshots(services, membership.service, repositories, shards);
  const stopLifecycle = startLifecycle(services, membership.service);
  const stopFollowing = serveFollowing(services, membership.service, remotes, followers, shards);
  serveTasks(transport, services.tasks);
  serveMonitoring({
    node: services,
    shards,
    writeWorkers,
    writeBufferBytes: world.writeBufferBytes,
    mergeWorkers,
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
