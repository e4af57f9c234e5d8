import type { Cancel } from "../base/clock.js";
import { illegalArgument } from "../base/errors.js";
import { serveAllocation } from "./allocation/serve-allocation.js";
import type { ClusterOptions } from "./cluster-options.js";
import type { ClusterView } from "./cluster-state.js";
import { serveMemberAdmin } from "./etcd/member-admin.js";
import * as actions from "./master-actions.js";
import type { MasterService } from "./master-service.js";
import { Candidate } from "./membership/candidate.js";
import { askToLeave, handOver } from "./membership/departure.js";
import { Discovery } from "./membership/discovery.js";
import { Follower } from "./membership/follower.js";
import { Leadership } from "./membership/leadership.js";
import { findMaster } from "./membership/membership-actions.js";
import { Office } from "./membership/office.js";
import { changeAliases } from "./metadata/aliases.js";
import * as streamActions from "./metadata/data-stream-actions.js";
import { addIndexOrStream, addStream, migrateAlias, modifyStreams, removeStreams } from "./metadata/data-streams.js";
import { changeIndexState, removeIndices } from "./metadata/index-lifecycle.js";
import { addResizedIndex, resizeIndex } from "./metadata/resize.js";
import { applyRollover } from "./metadata/rollover.js";
import { addTemplate, removeTemplates } from "./metadata/templates.js";
import { changeMapping, changeSettings } from "./metadata/update-index.js";
import { changeClusterSettings } from "./settings/cluster-settings.js";
import { decodeState } from "./store/state-codec.js";
import { addPipeline, deletePipelines, putPipeline, removePipelines } from "./pipelines.js";
import type { StateStore } from "./store/state-store.js";
import { every } from "./waiting.js";
import { applyScriptChange, changeScript } from "./stored-scripts.js";

/** To stop gracefully: `handOver`, stop taking requests, `leave`, close the shards, `stop`. */
export interface RunningCluster {
  /** A single node's first state already assigns it its shards. Any other node starts without a master. */
  readonly view: ClusterView;
  /** Waits, for a bounded time, until other nodes have taken over this one's primaries. */
  handOver(): Promise<void>;
  /** Resigns as the master, and has this node removed. */
  leave(): Promise<void>;
  stop(): Promise<void>;
}

const DISK_SAMPLE_MILLIS = 5000;

/** Starts this node's part in the cluster. With a `store` it is a cluster of one. Features add their changes to `service`. */
export async function startCluster(options: ClusterOptions): Promise<RunningCluster & { service: MasterService }> {
  if ("cluster.blocks.read_only" in options.settings) {
    throw illegalArgument("setting [cluster.blocks.read_only] can be given only through [_cluster/settings]");
  }
  const follower = new Follower(options);
  const office = new Office(options.transport);
  serveMetadata(office.service);
  serveAllocation(office.service);
  serveMemberAdmin(office.service, options.etcdMembers);
  const stopSampling = await sampleDiskUsage(options, follower, office);
  const cluster = options.store
    ? await leadAlone(options, options.store, follower, office)
    : takePart(options, follower, office);
  return {
    ...cluster,
    service: office.service,
    stop() {
      stopSampling();
      return cluster.stop();
    },
  };
}

async function leadAlone(
  options: ClusterOptions,
  store: StateStore,
  follower: Follower,
  office: Office,
): Promise<RunningCluster> {
  const stored = decodeState(await store.load());
  follower.identity.checkUuid(stored.clusterUuid);
  // The whole cluster has restarted, so no copy is running. The first commit routes every open index anew.
  await office.enter(new Leadership(options, store, { ...stored, nodes: new Map(), routing: new Map() }, follower));
  return {
    view: follower.view,
    handOver: () => Promise.resolve(),
    leave: () => Promise.resolve(),
    async stop() {
      follower.close();
      await office.vacate();
      store.close();
    },
  };
}

function takePart(options: ClusterOptions, follower: Follower, office: Office): RunningCluster {
  const { keyValueStore: etcd, transport, node } = options;
  const discovery = new Discovery(options, follower);
  const candidate = etcd && new Candidate(options, { etcd, follower, discovery, office });
  transport.handle(findMaster, () => {
    const { clusterName, clusterUuid, nodes, masterNodeId = "" } = follower.view.state;
    if (office.established) return { leads: { clusterName, clusterUuid, nodeId: node.id } };
    return { masterAddress: nodes.get(masterNodeId)?.transportAddress, unreachableLease: candidate?.unreachableLease };
  });
  const withdraw = async (): Promise<void> => {
    discovery.stop();
    await candidate?.stop();
  };
  return {
    view: follower.view,
    handOver: () => handOver(options, follower),
    async leave() {
      await withdraw();
      await askToLeave(options, follower);
      follower.close();
    },
    async stop() {
      await withdraw();
      follower.close();
      etcd?.close();
    },
  };
}

async function sampleDiskUsage(options: ClusterOptions, follower: Follower, office: Office): Promise<Cancel> {
  const { diskUsage, node, clock, logger } = options;
  if (!diskUsage) return () => undefined;
  const sample = async (): Promise<void> => {
    try {
      follower.diskUsage = await diskUsage();
      if (follower.diskUsage) office.established?.disks.record(node.id, follower.diskUsage);
    } catch (error) {
      logger.warn({ err: error }, "failed to measure the disk");
    }
  };
  await sample();
  return every(clock, DISK_SAMPLE_MILLIS, () => void sample());
}

function serveMetadata(service: MasterService): void {
  service.serve(actions.createIndex, addIndexOrStream);
  service.serve(streamActions.createDataStream, addStream);
  service.serve(streamActions.deleteDataStreams, removeStreams);
  service.serve(streamActions.modifyDataStreams, modifyStreams);
  service.serve(streamActions.migrateToDataStream, migrateAlias);
  service.serve(streamActions.rollOver, applyRollover);
  service.serve(resizeIndex, addResizedIndex);
  service.serve(changeScript, applyScriptChange);
  service.serve(putPipeline, addPipeline);
  service.serve(deletePipelines, removePipelines);
  service.serve(actions.deleteIndices, removeIndices);
  service.serve(actions.setIndexState, changeIndexState);
  service.serve(actions.putMapping, changeMapping);
  service.serve(actions.updateMapping, changeMapping);
  service.serve(actions.updateSettings, changeSettings);
  service.serve(actions.updateAliases, changeAliases);
  service.serve(actions.putTemplate, addTemplate);
  service.serve(actions.deleteTemplates, removeTemplates);
  service.serve(actions.updateClusterSettings, changeClusterSettings);
  service.serve(actions.waitForTasks, (state) => state);
}
