import { illegalArgument, validationError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { askMaster } from "../../cluster/master-actions.js";
import { deletePipelines, NO_PIPELINE, putPipeline, storedPipelines } from "../../cluster/pipelines.js";
import { checkPipelineTask, simulateTask } from "../../coordinator/ingest/ingest-tasks.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { ECS_MODES, patternLibrary } from "../../ingest/grok/library.js";
import { choiceParameter } from "../checked-parameters.js";
import { MASTER_PARAMS, masterTimeout } from "../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../route.js";
import { requiredBody } from "../write-parameters.js";

const MAX_ID_LENGTH = 512;
const MAX_PIPELINE_BYTES = MIB;
const MAX_PATTERNS = 1000;

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params, signal } = request;
  const id = params.string("id")!;
  if (id === NO_PIPELINE) throw validationError(`a pipeline cannot be called [${NO_PIPELINE}]`);
  if (id.length > MAX_ID_LENGTH) throw validationError(`id may have at most [${MAX_ID_LENGTH}] characters`);
  if (requiredBody(request).length > MAX_PIPELINE_BYTES) {
    throw illegalArgument(`a pipeline may have at most [${MAX_PIPELINE_BYTES}] bytes`);
  }
  const ifVersion = params.integer("if_version");
  const check = {
    id,
    body: new Uint8Array(request.body),
    version: ifVersion === undefined ? undefined : ifVersion + 1,
  };
  const pipeline = await node.ingest.run(
    (worker, head) => worker.call(checkPipelineTask, { ...head, ...check }),
    signal,
  );
  await askMaster(node, putPipeline, { id, pipeline, ifVersion }, masterTimeout(params));
  return ACKNOWLEDGED;
}

function get({ params }: RestRequest, { cluster }: NodeServices): RestResponse {
  const patterns = params.list("id") ?? ["*"];
  if (patterns.length > MAX_PATTERNS) throw illegalArgument(`a request may name at most [${MAX_PATTERNS}] pipelines`);
  const isSummary = params.boolean("summary");
  const members = [...storedPipelines(cluster.state)]
    .filter(([id]) => matchesAnyWildcard(patterns, id))
    .map(([id, { source }]) => `${JSON.stringify(id)}:${isSummary ? "{}" : source}`);
  return { status: members.length > 0 ? 200 : 404, rendered: `{${members.join(",")}}` };
}

async function simulate(request: RestRequest, { ingest, clock }: NodeServices): Promise<RestResponse> {
  const { params, signal } = request;
  const simulation = {
    body: new Uint8Array(requiredBody(request)),
    id: params.string("id"),
    verbose: params.boolean("verbose") ?? false,
    now: clock.now(),
  };
  return {
    rendered: await ingest.run((worker, head) => worker.call(simulateTask, { ...head, ...simulation }), signal),
  };
}

export const ingestRoutes: Route[] = [
  {
    methods: ["PUT"],
    privilege: "cluster:manage_pipeline",
    paths: ["/_ingest/pipeline/{id}"],
    params: [...MASTER_PARAMS, "if_version"],
    handle: put,
  },
  {
    methods: ["GET"],
    privilege: "cluster:read_pipeline",
    paths: ["/_ingest/pipeline", "/_ingest/pipeline/{id}"],
    params: [...MASTER_PARAMS, "summary"],
    handle: get,
  },
  {
    methods: ["DELETE"],
    privilege: "cluster:manage_pipeline",
    paths: ["/_ingest/pipeline/{id}"],
    params: MASTER_PARAMS,
    async handle({ params }, node) {
      await askMaster(node, deletePipelines, { pattern: params.string("id")! }, masterTimeout(params));
      return ACKNOWLEDGED;
    },
  },
  {
    methods: ["GET", "POST"],
    privilege: "cluster:read_pipeline",
    share: "search",
    paths: ["/_ingest/pipeline/_simulate", "/_ingest/pipeline/{id}/_simulate"],
    params: ["verbose"],
    handle: simulate,
  },
  {
    methods: ["GET"],
    privilege: "cluster:read_pipeline",
    paths: ["/_ingest/processor/grok"],
    params: ["s", "ecs_compatibility"],
    handle({ params }) {
      const patterns = [...patternLibrary(choiceParameter(params, "ecs_compatibility", ECS_MODES))];
      if (params.boolean("s")) patterns.sort(([a], [b]) => (a < b ? -1 : 1));
      return { json: { patterns: Object.fromEntries(patterns) } };
    },
  },
];
