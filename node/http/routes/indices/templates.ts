import { illegalArgument, resourceNotFound, validationError } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { matchesAnyWildcard } from "../../../base/wildcard.js";
import type { ClusterState, IndexTemplate } from "../../../cluster/cluster-state.js";
import {
  askMaster,
  deleteTemplates,
  putTemplate,
  type PutTemplate,
  type TemplateKind,
} from "../../../cluster/master-actions.js";
import { renderAliases } from "../../../cluster/metadata/alias-json.js";
import { composeIndex, templateLayers, winningTemplate } from "../../../cluster/metadata/compose-index.js";
import {
  parseComponentTemplate,
  parseIndexTemplate,
  parseLegacyTemplate,
  renderComponentTemplate,
  renderIndexTemplate,
  renderLegacyTemplate,
} from "../../../cluster/metadata/template-json.js";
import { addTemplate, overlapping } from "../../../cluster/metadata/templates.js";
import { renderSettings } from "../../../cluster/settings/flat-settings.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { requireTemplateAliases } from "../../../security/alias-rules.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";

/** Stands for a template that is being simulated without a name. */
const UNNAMED = "(simulated)";

/** Those that the `name` parameter selects, sorted. */
export function namedTemplates<Template>(
  templates: ReadonlyMap<string, Template>,
  params: Parameters,
): [string, Template][] {
  const patterns = params.list("name") ?? ["*"];
  return [...templates].filter(([name]) => matchesAnyWildcard(patterns, name)).sort(([a], [b]) => (a < b ? -1 : 1));
}

function getLegacy({ params }: RestRequest, { cluster }: NodeServices): RestResponse {
  const flat = params.boolean("flat_settings") ?? false;
  const templates = namedTemplates(cluster.state.legacyTemplates, params);
  return {
    status: templates.length === 0 && params.string("name") ? 404 : 200,
    json: Object.fromEntries(templates.map(([name, template]) => [name, renderLegacyTemplate(template, flat)])),
  };
}

function listTemplates<Template>(
  params: Parameters,
  noun: "index" | "component",
  all: ReadonlyMap<string, Template>,
  render: (template: Template, flat: boolean) => JsonObject,
): RestResponse {
  const flat = params.boolean("flat_settings") ?? false;
  const pattern = params.string("name");
  const templates = namedTemplates(all, params).map(([name, template]) => ({
    name,
    [`${noun}_template`]: render(template, flat),
  }));
  const missing = templates.length === 0 && pattern !== undefined;
  if (missing && !pattern.includes("*")) {
    throw resourceNotFound(`${noun} template matching [${pattern}] not found`);
  }
  return { status: missing ? 404 : 200, json: { [`${noun}_templates`]: templates } };
}

function readPut(kind: TemplateKind, request: RestRequest): PutTemplate {
  const { params } = request;
  const target = { name: params.string("name") ?? UNNAMED, createOnly: params.boolean("create") ?? false };
  switch (kind) {
    case "legacyTemplates":
      return { kind, ...target, template: parseLegacyTemplate(request.json(), params.integer("order")) };
    case "componentTemplates":
      return { kind, ...target, template: parseComponentTemplate(request.json()) };
    case "indexTemplates":
      return { kind, ...target, template: parseIndexTemplate(request.json()) };
  }
}

function routesFor(kind: TemplateKind, base: string, get: Route["handle"], putParams: readonly string[] = []): Route[] {
  const paths = [`${base}/{name}`];
  return [
    {
      methods: ["GET", "HEAD"],
      privilege: "cluster:read_templates",
      paths: [base, ...paths],
      params: [...MASTER_PARAMS, "local", "flat_settings"],
      handle: get,
    },
    {
      methods: ["PUT", "POST"],
      privilege: "cluster:manage_index_templates",
      paths,
      params: [...MASTER_PARAMS, "create", "cause", ...putParams],
      async handle(request, node) {
        const put = readPut(kind, request);
        if (node.caller) requireTemplateAliases(node.caller, node.cluster.state, put);
        await askMaster(node, putTemplate, put, masterTimeout(request.params));
        return ACKNOWLEDGED;
      },
    },
    {
      methods: ["DELETE"],
      privilege: "cluster:manage_index_templates",
      paths,
      params: MASTER_PARAMS,
      async handle({ params }, node) {
        await askMaster(node, deleteTemplates, { kind, patterns: params.list("name") ?? [] }, masterTimeout(params));
        return ACKNOWLEDGED;
      },
    },
  ];
}

function simulation(state: ClusterState, indexName: string, [name, template]: [string, IndexTemplate]): RestResponse {
  const { settings, mapping, aliases } = composeIndex(indexName, templateLayers(state, template));
  const rivals = [
    ...overlapping(state.legacyTemplates, template.patterns),
    ...overlapping(state.indexTemplates, template.patterns).filter(([rival]) => rival !== name),
  ];
  return {
    json: {
      template: { settings: renderSettings(settings), mappings: mapping, aliases: renderAliases(aliases) },
      overlapping: rivals.map(([rival, { patterns }]) => ({ name: rival, index_patterns: patterns })),
    },
  };
}

/** The state as it would be with the template in the body, if there is one. */
function stateWithBody(request: RestRequest, { cluster }: NodeServices, name: string): ClusterState {
  if (request.body.length === 0) return cluster.state;
  return addTemplate(cluster.state, { ...readPut("indexTemplates", request), name });
}

function simulateIndex(request: RestRequest, node: NodeServices): RestResponse {
  const indexName = request.params.string("name") ?? "";
  const state = stateWithBody(request, node, UNNAMED);
  const winner = winningTemplate(state, indexName);
  return winner ? simulation(state, indexName, winner) : { json: {} };
}

function simulateTemplate(request: RestRequest, node: NodeServices): RestResponse {
  const name = request.params.string("name") ?? UNNAMED;
  const state = stateWithBody(request, node, name);
  const template = state.indexTemplates.get(name);
  if (template) return simulation(state, "{index}", [name, template]);
  if (name === UNNAMED)
    throw validationError("either index name or index template body must be specified for simulation");
  throw illegalArgument(`unable to simulate template [${name}] that does not exist`);
}

const SIMULATE_PARAMS = [...MASTER_PARAMS, "create", "cause"];

export const templateRoutes: Route[] = [
  ...routesFor("legacyTemplates", "/_template", getLegacy, ["order"]),
  ...routesFor("componentTemplates", "/_component_template", ({ params }, { cluster }) =>
    listTemplates(params, "component", cluster.state.componentTemplates, renderComponentTemplate),
  ),
  ...routesFor("indexTemplates", "/_index_template", ({ params }, { cluster }) =>
    listTemplates(params, "index", cluster.state.indexTemplates, renderIndexTemplate),
  ),
  {
    methods: ["POST"],
    privilege: "cluster:manage_index_templates",
    paths: ["/_index_template/_simulate_index/{name}"],
    params: SIMULATE_PARAMS,
    handle: simulateIndex,
  },
  {
    methods: ["POST"],
    privilege: "cluster:manage_index_templates",
    paths: ["/_index_template/_simulate", "/_index_template/_simulate/{name}"],
    params: SIMULATE_PARAMS,
    handle: simulateTemplate,
  },
];
