import { parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { reroute, type Command, type RerouteResult } from "../../../cluster/allocation/allocation-actions.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { MASTER_TIMEOUT_MILLIS, queryMaster } from "../../../cluster/master-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { describeState } from "./cluster-state.js";

const DEFAULT_METRICS = ["version", "master_node", "blocks", "nodes", "routing_table", "routing_nodes"];

function readCommand(json: Json): Command {
  const [entry, ...others] = Object.entries(new JsonFields(json, "commands").source);
  if (!entry || others.length > 0) throw parsingError("each of [commands] must have exactly one key");
  const [kind, body] = entry;
  const fields = new JsonFields(body, kind);
  const command = readFields(kind, fields);
  fields.finish();
  return command;
}

function readFields(kind: string, fields: JsonFields): Command {
  const text = (key: string): string => fields.string(key) ?? fields.missing(key);
  const flag = (key: string): boolean => fields.boolean(key) ?? false;
  const shard = (): { index: string; shard: number } => ({
    index: text("index"),
    shard: fields.integer("shard") ?? fields.missing("shard"),
  });
  switch (kind) {
    case "move":
      return { kind, ...shard(), from_node: text("from_node"), to_node: text("to_node") };
    case "cancel":
      return { kind, ...shard(), node: text("node"), allow_primary: flag("allow_primary") };
    case "allocate_replica":
      return { kind, ...shard(), node: text("node") };
    case "allocate_stale_primary":
    case "allocate_empty_primary":
      return { kind, ...shard(), node: text("node"), accept_data_loss: flag("accept_data_loss") };
    default:
      throw parsingError(`unknown allocation command [${kind}]`);
  }
}

async function stateAfter({ cluster }: NodeServices, { version, changes }: RerouteResult): Promise<ClusterState> {
  const state = (await cluster.waitFor((next) => next.version >= version, MASTER_TIMEOUT_MILLIS)) ?? cluster.state;
  if (!changes) return state;
  const indices = new Map([...state.indices, ...changes.indices]);
  return { ...state, indices, routing: new Map([...state.routing, ...changes.routing]) };
}

async function handle(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const fields = new JsonFields(request.json() ?? {}, "cluster_reroute");
  const commands = (fields.list("commands") ?? []).map(readCommand);
  const flag = (name: string): boolean => [fields.boolean(name), params.boolean(name)].includes(true);
  const options = { dryRun: flag("dry_run"), explain: flag("explain"), retryFailed: flag("retry_failed") };
  fields.finish();
  const metrics = (params.list("metric") ?? DEFAULT_METRICS).filter((metric) => metric !== "none");
  // A bad metric is refused before anything moves.
  describeState(node.cluster.state, [], metrics, false);

  const result = await queryMaster(node, reroute, { commands, ...options }, masterTimeout(params));
  const state = await stateAfter(node, result);
  const explanations = commands.map(({ kind, ...parameters }, i) => ({
    command: kind,
    parameters,
    decisions: result.decisions[i],
  }));
  return {
    json: {
      acknowledged: true,
      state: metrics.length > 0 ? describeState(state, [...state.indices.values()], metrics, false) : undefined,
      explanations: options.explain ? explanations : undefined,
    },
  };
}

export const rerouteRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "cluster:manage",
    paths: ["/_cluster/reroute"],
    params: [...MASTER_PARAMS, "dry_run", "explain", "retry_failed", "metric"],
    handle,
  },
];
