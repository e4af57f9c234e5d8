import { illegalArgument } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import {
  isUnknown,
  type ClusterState,
  type IndexMetadata,
  type NodeInfo,
  type ShardCopy,
  type ShardId,
} from "../../../cluster/cluster-state.js";
import { copiesByShard, shardHealths, STATUSES } from "../../../cluster/health.js";
import { nodeFailure } from "../../../coordinator/admin/ask-nodes.js";
import { describeGroups } from "../../../base/group-by.js";
import { describeMember, nodeIp } from "../../../coordinator/admin/node-json.js";
import { percentDone, recoveriesOf, type Recovery } from "../../../coordinator/admin/recoveries.js";
import { findStoredCopies } from "../../../coordinator/admin/stored-copies.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { withUnits } from "../../human-units.js";
import { INDICES_PARAMS, METADATA_DEFAULTS, requestedIndices } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

function describeEnd(info: NodeInfo | undefined, id = info?.id): JsonObject {
  return {
    id,
    host: info?.host,
    transport_address: info?.transportAddress,
    ip: info && nodeIp(info),
    name: info?.name,
  };
}

function describeRecovery(recovery: Recovery, detailed: boolean | undefined): JsonObject {
  const { files, bytes, operations, snapshot } = recovery;
  return {
    id: recovery.shard,
    type: recovery.type,
    stage: recovery.stage,
    primary: recovery.primary,
    start_time_in_millis: recovery.startedAt,
    stop_time_in_millis: recovery.stoppedAt,
    total_time_in_millis: recovery.millis,
    source: snapshot
      ? {
          repository: snapshot.repository,
          snapshot: snapshot.snapshot,
          index: snapshot.index,
          restoreUUID: snapshot.restoreUuid,
        }
      : describeEnd(recovery.source, recovery.sourceNodeId),
    target: describeEnd(recovery.target),
    index: {
      size: {
        total_in_bytes: bytes.total,
        reused_in_bytes: bytes.reused,
        recovered_in_bytes: bytes.recovered,
        percent: percentDone(recovery, "bytes"),
      },
      // The names of copied files are not kept.
      files: {
        ...files,
        percent: percentDone(recovery, "files"),
        details: detailed && files.total === 0 ? [] : undefined,
      },
      // Neither end slows a recovery down.
      source_throttle_time_in_millis: 0,
      target_throttle_time_in_millis: 0,
    },
    translog: {
      recovered: operations.recovered,
      total: operations.total,
      percent: percentDone(recovery, "operations"),
      total_on_start: operations.totalOnStart,
      total_time_in_millis: operations.millis,
    },
    // There is no such step: each page is checked when it is first read.
    verify_index: { check_index_time_in_millis: 0, total_time_in_millis: 0 },
  };
}

async function recovery({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const detailed = params.boolean("detailed");
  const indices = requestedIndices(params, node, METADATA_DEFAULTS);
  const json = describeGroups(
    await recoveriesOf(node, indices, params.boolean("active_only")),
    ({ index }) => index,
    (group) => ({ shards: group.map((each) => describeRecovery(each, detailed)) }),
  );
  return { json: withUnits(params, json) };
}

function describeStore(info: NodeInfo, failure: string | undefined, fields: JsonObject): JsonObject {
  return {
    [info.id]: describeMember(info),
    ...fields,
    store_exception: failure === undefined ? undefined : { type: "exception", reason: failure },
  };
}

/** The assigned copies, and then the in-sync ones that lie unused on a node of the cluster. */
function storesOf(
  state: ClusterState,
  index: IndexMetadata,
  shard: number,
  copies: readonly ShardCopy[],
): JsonObject[] {
  const store = (nodeId: string | undefined, allocationId: string | undefined, allocation: string): JsonObject[] => {
    const info = state.nodes.get(nodeId ?? "");
    if (!info) return [];
    const failure = copies.find(({ lastNodeId }) => lastNodeId === info.id)?.failure;
    return [describeStore(info, failure, { allocation_id: allocationId, allocation })];
  };
  const unused = index.inSync[shard].filter((entry) => !copies.some(({ nodeId }) => nodeId === entry.nodeId));
  return [
    ...copies.flatMap(({ nodeId, allocationId, primary }) =>
      store(nodeId, allocationId, primary ? "primary" : "replica"),
    ),
    ...unused.flatMap(({ nodeId, allocationId }) => store(nodeId, allocationId, "unused")),
  ];
}

/** After a restore of etcd, only the disks can tell. */
async function storesOnDisks(node: NodeServices, shardId: ShardId): Promise<JsonObject> {
  const { copies, failures } = await findStoredCopies(node, shardId);
  const stores = copies.map(({ info, last, damage }) =>
    describeStore(info, damage, { allocation: "unused", primary_term: last?.primaryTerm, max_seq_no: last?.seqNo }),
  );
  return { stores, failures: failures.length > 0 ? failures.map(nodeFailure) : undefined };
}

async function shardStores({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { state } = node.cluster;
  const wanted = params.list("status") ?? ["yellow", "red"];
  const unknown = wanted.find((status) => !["all", ...STATUSES].includes(status));
  if (unknown !== undefined) throw illegalArgument(`unknown cluster health status [${unknown}]`);
  const indices: [string, JsonObject][] = [];
  for (const index of requestedIndices(params, node, { forbidClosed: false })) {
    const healths = shardHealths(state, index);
    const shards: [number, JsonObject][] = [];
    for (const [shard, copies] of copiesByShard(state, index).entries()) {
      if (!wanted.includes("all") && !wanted.includes(healths[shard].status)) continue;
      const awaitsChoice = isUnknown(index.inSync[shard]) && copies[0].state === "unassigned";
      const shardId = { indexUuid: index.uuid, shard };
      shards.push([
        shard,
        awaitsChoice ? await storesOnDisks(node, shardId) : { stores: storesOf(state, index, shard, copies) },
      ]);
    }
    if (shards.length > 0) indices.push([index.name, { shards: Object.fromEntries(shards) }]);
  }
  return { json: { indices: Object.fromEntries(indices) } };
}

export const recoveryRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:monitor",
    paths: ["/_recovery", "/{index}/_recovery"],
    params: [...INDICES_PARAMS, "active_only", "detailed"],
    handle: recovery,
  },
  {
    methods: ["GET"],
    privilege: "index:monitor",
    paths: ["/_shard_stores", "/{index}/_shard_stores"],
    params: [...INDICES_PARAMS, "status"],
    handle: shardStores,
  },
];
