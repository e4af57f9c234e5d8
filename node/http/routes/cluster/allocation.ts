import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import * as actions from "../../../cluster/allocation/allocation-actions.js";
import { manageMembers } from "../../../cluster/etcd/member-admin.js";
import { askMaster, queryMaster } from "../../../cluster/master-actions.js";
import { findNode } from "../../../cluster/node-selector.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { Drain, MayStop } from "../../admin-api.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

function readCopy(request: RestRequest): actions.ExplainRequest["copy"] {
  const { params } = request;
  const fields = new JsonFields(request.json() ?? {}, "cluster/allocation/explain");
  const index = fields.string("index") ?? params.string("index");
  const shard = fields.integer("shard") ?? params.integer("shard");
  const primary = fields.boolean("primary") ?? params.boolean("primary");
  const node = fields.string("current_node") ?? params.string("current_node");
  fields.finish();
  if (index !== undefined && shard !== undefined && primary !== undefined) return { index, shard, primary, node };
  if ((index ?? shard ?? primary ?? node) === undefined) return undefined;
  const missing = Object.entries({ index, shard, primary }).filter(([, value]) => value === undefined);
  throw validationError(...missing.map(([name]) => `${name} must be specified`));
}

async function explain(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const question = {
    copy: readCopy(request),
    includeYes: params.boolean("include_yes_decisions") ?? false,
    includeDisks: params.boolean("include_disk_info") ?? false,
  };
  // Without a copy, the master picks one of any index.
  node.caller?.requireIndex(undefined, question.copy?.index ?? "*");
  return { json: await queryMaster(node, actions.explainAllocation, question, masterTimeout(params)) };
}

async function mayStop({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = params.string("node") ?? "";
  const timeout = masterTimeout(params);
  const allowUnreplicated = params.boolean("allow_unreplicated") ?? false;
  // Only etcd knows how many masters there should be; the state holds those that are present.
  const mayVote = findNode(node.cluster.state, name)?.roles.includes("master") ?? true;
  const hasEtcd = node.transport.address !== undefined;
  const members = mayVote && hasEtcd ? await queryMaster(node, manageMembers, { kind: "list" }, timeout) : [];
  const learners = members.filter(({ isLearner }) => isLearner).map((member) => member.name);
  const silent = members.filter(({ isLearner, isServing }) => !isLearner && !isServing).map((member) => member.name);
  const voters = Math.max(1, members.length - learners.length);
  const question = { node: name, allowUnreplicated, voters, learners, silent };
  return { json: (await queryMaster(node, actions.mayStop, question, timeout)) satisfies MayStop };
}

async function drain({ method, params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const target = { node: params.string("node") ?? "" };
  const timeout = masterTimeout(params);
  if (method !== "GET") await askMaster(node, actions.setDraining, { ...target, draining: method === "PUT" }, timeout);
  if (method === "DELETE") return ACKNOWLEDGED;
  return { json: (await queryMaster(node, actions.drainProgress, target, timeout)) satisfies Drain };
}

export const allocationRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/allocation/explain"],
    params: [
      ...MASTER_PARAMS,
      "include_yes_decisions",
      "include_disk_info",
      "index",
      "shard",
      "primary",
      "current_node",
    ],
    handle: explain,
  },
  {
    methods: ["GET"],
    privilege: "cluster:manage",
    paths: ["/_cluster/nodes/{node}/_may_stop"],
    params: [...MASTER_PARAMS, "allow_unreplicated"],
    handle: mayStop,
  },
  {
    methods: ["GET", "PUT", "DELETE"],
    privilege: "cluster:manage",
    paths: ["/_cluster/nodes/{node}/_drain"],
    params: MASTER_PARAMS,
    handle: drain,
  },
];
