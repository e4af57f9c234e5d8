import { illegalArgument, TrawlError } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { parseActiveShards } from "../../../cluster/active-shards.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import {
  activePercent,
  dataNodeCount,
  healthOf,
  shardHealths,
  STATUSES,
  type Health,
} from "../../../cluster/health.js";
import { resolveIndices } from "../../../cluster/index-resolver.js";
import { askMaster, waitForTasks } from "../../../cluster/master-actions.js";
import { masterQueue } from "../../../coordinator/admin/master-queue.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { choiceParameter } from "../../checked-parameters.js";
import { EVERY_INDEX, indicesOptions, MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";

type Condition = (health: Health, state: ClusterState) => boolean;

const DEFAULT_TIMEOUT_MILLIS = 30_000;
const PRIORITIES = ["immediate", "urgent", "high", "normal", "low", "languid"];
/** By operator, the signs of `actual - wanted` that satisfy it. */
const COMPARISONS: Record<string, readonly number[]> = {
  "=": [0],
  ...{ ">": [1], ">=": [0, 1], "<": [-1], "<=": [-1, 0] },
  ...{ gt: [1], ge: [0, 1], lt: [-1], le: [-1, 0] },
};
const NODE_COUNT = /^(?:(>=|<=|>|<)?(\d+)|(ge|le|gt|lt)\((\d+)\))$/;

function nodeCountCondition(text: string): Condition {
  const match = NODE_COUNT.exec(text);
  if (!match) throw illegalArgument(`failed to parse [wait_for_nodes] with value [${text}]`);
  const operator = match[1] ?? match[3] ?? "=";
  const wanted = Number(match[2] ?? match[4]);
  return (_, { nodes }) => COMPARISONS[operator].includes(Math.sign(nodes.size - wanted));
}

function readConditions(params: Parameters): Condition[] {
  const conditions: Condition[] = [];
  const status = choiceParameter(params, "wait_for_status", STATUSES);
  if (status) conditions.push((health) => STATUSES.indexOf(health.status) <= STATUSES.indexOf(status));
  const shards = parseActiveShards(params.string("wait_for_active_shards") ?? "0");
  conditions.push((health) => (shards === Infinity ? activePercent(health) === 100 : health.active_shards >= shards));
  const nodes = params.string("wait_for_nodes");
  if (nodes) conditions.push(nodeCountCondition(nodes));
  if (params.boolean("wait_for_no_initializing_shards")) conditions.push((health) => health.initializing_shards === 0);
  if (params.boolean("wait_for_no_relocating_shards")) conditions.push((health) => health.relocating_shards === 0);
  return conditions;
}

function describeIndex(state: ClusterState, index: IndexMetadata, withShards: boolean): JsonObject {
  const shards = shardHealths(state, index).map(({ active_primary_shards, ...health }, shard) => {
    return [shard, { ...health, primary_active: active_primary_shards === 1 }] as const;
  });
  return {
    ...healthOf(state, [index]),
    number_of_shards: index.numberOfShards,
    number_of_replicas: index.numberOfReplicas,
    shards: withShards ? Object.fromEntries(shards) : undefined,
  };
}

/** Without a master this node's view may be stale, and a green that it reported could be false. */
async function requireMaster({ cluster }: NodeServices, timeoutMillis: number): Promise<void> {
  if (await cluster.waitFor((state) => state.masterNodeId !== undefined, timeoutMillis)) return;
  throw new TrawlError(
    503,
    "master_not_discovered_exception",
    "this node has no master; [local=true] shows its own view",
  );
}

/** The state in which the request's conditions hold, or nothing if its time is up first. */
async function awaitHealth(
  { params, signal }: RestRequest,
  node: NodeServices,
  indicesIn: (state: ClusterState) => IndexMetadata[] | undefined,
): Promise<ClusterState | undefined> {
  const local = params.boolean("local");
  const conditions = readConditions(params);
  const timeout = params.duration("timeout") ?? DEFAULT_TIMEOUT_MILLIS;
  const waitsForEvents = choiceParameter(params, "wait_for_events", PRIORITIES) !== undefined;
  const started = node.clock.elapsed();
  if (!local) await requireMaster(node, masterTimeout(params) ?? timeout);
  if (waitsForEvents) await askMaster(node, waitForTasks, undefined, masterTimeout(params) ?? timeout);
  const remaining = timeout < 0 ? timeout : Math.max(0, started + timeout - node.clock.elapsed());
  const reached = await node.cluster.waitFor(
    (state) => {
      if (!local && state.masterNodeId === undefined) return false;
      const indices = indicesIn(state);
      const health = indices && healthOf(state, indices);
      return health !== undefined && conditions.every((condition) => condition(health, state));
    },
    remaining,
    signal,
  );
  if (!local && !reached) await requireMaster(node, 0);
  return reached;
}

async function clusterHealth(request: RestRequest, callersNode: NodeServices): Promise<RestResponse> {
  const { params } = request;
  // The cluster's health is that of all indices, though only those that the caller knows of are listed.
  const node = params.list("index") ? callersNode : unrestricted(callersNode);

  const level = choiceParameter(params, "level", ["cluster", "indices", "shards"]) ?? "cluster";

  const options = indicesOptions(params, node.clock.now(), { expand: EVERY_INDEX, forbidClosed: false });
  // An index that is named but missing may be about to be created, so it is waited for too.
  const indicesIn = (state: ClusterState): IndexMetadata[] | undefined => {
    try {
      return resolveIndices(state, params.list("index"), options).map(({ index }) => index);
    } catch (error) {
      if (error instanceof TrawlError && error.status === 404) return undefined;
      throw error;
    }
  };

  const reached = await awaitHealth(request, node, indicesIn);
  const queue = params.boolean("local") ? undefined : await masterQueue(node);
  const state = reached ?? node.cluster.state;
  const indices = indicesIn(state);
  const health = healthOf(state, indices ?? []);
  const { status, ...counts } = health;
  const listed = indices?.filter(({ name }) => callersNode.cluster.state.indices.has(name));
  const details = (index: IndexMetadata): [string, JsonObject] => [
    index.name,
    describeIndex(state, index, level === "shards"),
  ];
  return {
    status: reached ? 200 : 408,
    json: {
      cluster_name: state.clusterName,
      status: indices ? status : "red",
      timed_out: !reached,
      number_of_nodes: state.nodes.size,
      number_of_data_nodes: dataNodeCount(state),
      ...counts,
      // The in-sync sets name their nodes, so the master never has to ask who holds what.
      number_of_in_flight_fetch: 0,
      number_of_pending_tasks: queue?.count,
      task_max_waiting_in_queue_millis: queue?.longestWaitMillis,
      active_shards_percent_as_number: activePercent(health),
      indices: level === "cluster" ? undefined : Object.fromEntries(listed?.map(details) ?? []),
    },
  };
}

export const healthRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/health", "/_cluster/health/{index}"],
    params: [
      ...MASTER_PARAMS,
      ...["level", "local", "expand_wildcards", "wait_for_status", "wait_for_active_shards", "wait_for_nodes"],
      ...["wait_for_events", "wait_for_no_initializing_shards", "wait_for_no_relocating_shards"],
    ],
    handle: clusterHealth,
  },
];
