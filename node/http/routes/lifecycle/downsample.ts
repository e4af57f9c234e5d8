import { illegalArgument, indexNotFound, TrawlError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { indexClosed } from "../../../cluster/index-resolver.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { rowsOf } from "../../../cluster/tables.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { awaitEarlierWrites } from "../../../lifecycle/node-quiet.js";
import { ROLLUPS, startRollup, type RollupJob } from "../../../lifecycle/rollup/jobs.js";
import { checkSource, INTERVAL, parseInterval, STATUS } from "../../../lifecycle/rollup/target.js";
import { requireCopy } from "../../../security/alias-rules.js";
import { MASTER_PARAMS, masterTimeout, requestedIndices } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

const DEFAULT_WAIT_MILLIS = 86_400_000;

/** The job goes on if the client leaves, or the time is up. */
async function awaitRollup(
  { cluster }: NodeServices,
  name: string,
  millis: number,
  signal: AbortSignal,
): Promise<void> {
  const uuid = cluster.state.indices.get(name)?.uuid ?? "";
  const jobIn = (state: ClusterState): RollupJob | undefined => rowsOf(state, ROLLUPS).get(uuid);
  const hasEnded = (state: ClusterState): boolean => !jobIn(state) || jobIn(state)!.failure !== undefined;
  await cluster.waitFor((state) => hasEnded(state) || cluster.hasLeft === true, millis, signal);
  const [job, target] = [jobIn(cluster.state), cluster.state.indices.get(name)];
  if (target?.uuid !== uuid) throw indexNotFound(name);
  if (job?.failure) throw TrawlError.fromData(job.failure);
  if (!job) return;
  const why = job.waitingFor === undefined ? "" : `: ${job.waitingFor}`;
  throw new TrawlError(408, "timeout_exception", `the rollup into [${name}] has not finished, and goes on${why}`);
}

async function downsample(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const { caller, clock } = node;
  const [sourceName, name] = ["index", "target"].map((key) =>
    resolveDateMathName(params.string(key) ?? "", clock.now()),
  );
  if (caller) {
    requireCopy(caller, sourceName, name);
    // A failed attempt is deleted.
    if (unrestricted(node).cluster.state.indices.has(name)) caller.requireIndex("manage", name);
  }
  const fields = new JsonFields(request.json() ?? {}, "downsample");
  const interval = parseInterval(fields);
  fields.finish();
  const waitMillis = params.duration("wait_timeout") ?? DEFAULT_WAIT_MILLIS;
  if (waitMillis < 0) throw illegalArgument("[wait_timeout] must not be negative");
  const source = node.cluster.state.indices.get(sourceName);
  if (!source) throw indexNotFound(sourceName);
  if (source.state === "close") throw indexClosed(source);
  checkSource(source, interval);
  await awaitEarlierWrites(unrestricted(node));
  await askMaster(node, startRollup, { sourceUuid: source.uuid, name, interval }, masterTimeout(params));
  await awaitRollup(unrestricted(node), name, waitMillis, request.signal);
  return ACKNOWLEDGED;
}

function progressJson(state: ClusterState, { uuid, settings }: IndexMetadata): JsonObject {
  const job = rowsOf(state, ROLLUPS).get(uuid);
  return {
    status: settings[STATUS],
    fixed_interval: settings[INTERVAL],
    source: settings["index.downsample.source.name"],
    shards: job?.shards.map(({ rows, isDone = false }) => ({ rows, done: isDone })),
    waiting_for: job?.waitingFor,
    failure: job?.failure && { type: job.failure.type, reason: job.failure.reason },
  };
}

export const downsampleRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/{index}/_downsample/{target}"],
    params: [...MASTER_PARAMS, "wait_timeout"],
    handle: downsample,
  },
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/{index}/_downsample"],
    params: ["expand_wildcards"],
    handle({ params }, node) {
      const rollups = requestedIndices(params, node).filter(({ settings }) => STATUS in settings);
      const { state } = unrestricted(node).cluster;
      return {
        json: { indices: Object.fromEntries(rollups.map((index) => [index.name, progressJson(state, index)])) },
      };
    },
  },
];
