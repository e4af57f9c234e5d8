import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { matchesWildcard } from "../../../base/wildcard.js";
import { holderOf } from "../../../cluster/data-streams.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { resolveIndices, resolveNames } from "../../../cluster/index-resolver.js";
import { askMaster, updateAliases, type AliasChange } from "../../../cluster/master-actions.js";
import { readAlias, renderAliases } from "../../../cluster/metadata/alias-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { permittedAliasChange } from "../../../security/alias-rules.js";
import {
  EVERY_INDEX,
  INDICES_PARAMS,
  MASTER_PARAMS,
  masterTimeout,
  OPEN_AND_CLOSED,
  requestedIndices,
} from "../../indices-options.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";

const KINDS = ["add", "remove", "remove_index"] as const;

/** Whether a list of alias names, wildcards and `-exclusions` selects `alias`. */
export function selectsAlias(expressions: readonly string[], alias: string): boolean {
  return expressions.reduce((selected, expression, i) => {
    if (isExclusion(expressions, i)) return selected && !matchesWildcard(expression.slice(1), alias);
    return selected || expression === "_all" || matchesWildcard(expression, alias);
  }, expressions.length === 0);
}

function isWildcard(expression: string): boolean {
  return expression === "_all" || expression.includes("*");
}

/** A leading `-` excludes only from the first wildcard on. */
function isExclusion(expressions: readonly string[], position: number): boolean {
  return expressions[position].startsWith("-") && expressions.slice(0, position + 1).some(isWildcard);
}

function get({ params }: RestRequest, node: NodeServices): RestResponse {
  const expressions = params.list("name") ?? [];
  const found = new Set<string>();
  const indices = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false }).flatMap((index) => {
    const aliases = [...index.aliases].filter(([name]) => selectsAlias(expressions, name));
    for (const [name] of aliases) found.add(name);
    return aliases.length > 0 || expressions.length === 0
      ? [[holderOf(index), { aliases: renderAliases(aliases) }] as const]
      : [];
  });
  const required = expressions.filter((name, i) => !isWildcard(name) && !isExclusion(expressions, i));
  const missing = required.filter((name) => !found.has(name) && selectsAlias(expressions, name));
  if (missing.length === 0) return { json: Object.fromEntries(indices) };
  const error = `alias${missing.length > 1 ? "es" : ""} [${missing.sort().join(",")}] missing`;
  return { status: 404, json: { error, status: 404, ...Object.fromEntries(indices) } };
}

function exists(request: RestRequest, node: NodeServices): RestResponse {
  const response = get(request, node);
  const empty = "json" in response && Object.keys(response.json ?? {}).length === 0;
  return empty ? { status: 404, json: {} } : response;
}

/** A data stream stands for its indices, which have no aliases of their own. */
function indexUuids(
  expressions: readonly string[] | undefined,
  { cluster: { state }, clock }: NodeServices,
  allowStreams = true,
): string[] {
  if (!expressions?.length) throw illegalArgument("One of [index] or [indices] is required");
  if (expressions.includes("")) throw illegalArgument("[index] can't be empty string");
  const strict = { ignoreUnavailable: false, allowNoIndices: false, forbidClosed: false, forbidAliases: true };
  const options = { ...strict, allowStreams, expand: OPEN_AND_CLOSED, now: clock.now() };
  for (const name of allowStreams ? resolveNames(state, expressions, options).keys() : []) {
    const stream = state.indices.get(name)?.dataStream;
    if (stream === undefined) continue;
    throw illegalArgument(
      `The provided expressions [${expressions.join(",")}] match a backing index belonging to data stream ` +
        `[${stream}]. Data stream backing indices don't support aliases.`,
    );
  }
  return resolveIndices(state, expressions, options).map(({ index }) => index.uuid);
}

function aliasNames(names: readonly string[] | undefined, { clock }: NodeServices): string[] {
  if (!names) throw illegalArgument("One of [alias] or [aliases] is required");
  if (names.length === 0) throw illegalArgument("[aliases] can't be empty");
  if (names.includes("")) throw illegalArgument("[alias] can't be empty string");
  return names.map((name) => resolveDateMathName(name, clock.now()));
}

function oneOrMany(fields: JsonFields, one: string, many: string): string[] | undefined {
  const [single, several] = [fields.strings(one), fields.strings(many)];
  if (single && several) throw illegalArgument(`Only one of [${one}] and [${many}] is supported`);
  return single ?? several;
}

function parseAction(json: Json, node: NodeServices): AliasChange {
  const action = new JsonFields(json, "alias_action");
  const [kind, ...others] = KINDS.filter((name) => action.object(name));
  action.finish();
  if (!kind || others.length > 0) throw illegalArgument(`an alias action must be exactly one of [${KINDS.join(", ")}]`);
  const fields = new JsonFields(action.object(kind), kind);
  const change = readChange(kind, fields, node);
  fields.finish();
  return change;
}

function readChange(kind: AliasChange["kind"], fields: JsonFields, node: NodeServices): AliasChange {
  const target = { indexUuids: indexUuids(oneOrMany(fields, "index", "indices"), node, kind !== "remove_index") };
  if (kind === "remove_index") return { kind, ...target };
  const names = aliasNames(oneOrMany(fields, "alias", "aliases"), node);
  if (kind === "add") return { kind, ...target, names, alias: readAlias(fields, names.join(",")) };
  return { kind, ...target, patterns: names, mustExist: fields.boolean("must_exist") };
}

async function submit(params: Parameters, node: NodeServices, changes: readonly AliasChange[]): Promise<RestResponse> {
  const { caller, cluster } = node;
  const permitted = caller ? changes.map((change) => permittedAliasChange(caller, cluster.state, change)) : changes;
  await askMaster(node, updateAliases, permitted, masterTimeout(params));
  return { json: { acknowledged: true, errors: false } };
}

function update(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const fields = new JsonFields(request.json(), "aliases");
  const actions = fields.list("actions");
  fields.finish();
  if (!actions?.length) throw validationError("Must specify at least one alias action");
  return submit(
    request.params,
    node,
    actions.map((action) => parseAction(action, node)),
  );
}

/** The body's `index` and `alias` override the path's. */
function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const fields = new JsonFields(request.json() ?? {}, "alias");
  const name = fields.string("alias") ?? params.string("name");
  const names = aliasNames(name === undefined ? undefined : [name], node);
  const indices = fields.string("index")?.split(",") ?? params.list("index");
  const alias = readAlias(fields, names[0]);
  fields.finish();
  return submit(request.params, node, [{ kind: "add", indexUuids: indexUuids(indices, node), names, alias }]);
}

function remove({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const patterns = aliasNames(params.list("name"), node);
  return submit(params, node, [{ kind: "remove", indexUuids: indexUuids(params.list("index"), node), patterns }]);
}

const READ_PARAMS = [...INDICES_PARAMS, ...MASTER_PARAMS, "local"];
const NAMED_PATHS = ["/{index}/_alias/{name}", "/{index}/_aliases/{name}"];

export const aliasRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/_alias", "/_aliases", "/_alias/{name}", "/{index}/_alias", "/{index}/_aliases", "/{index}/_alias/{name}"],
    params: READ_PARAMS,
    handle: get,
  },
  {
    methods: ["HEAD"],
    privilege: "index:view_index_metadata",
    paths: ["/_alias/{name}", "/{index}/_alias", "/{index}/_alias/{name}"],
    params: READ_PARAMS,
    handle: exists,
  },
  { methods: ["POST"], privilege: "index:manage", paths: ["/_aliases"], params: MASTER_PARAMS, handle: update },
  {
    methods: ["PUT", "POST"],
    privilege: "index:manage",
    paths: [...NAMED_PATHS, "/_alias/{name}", "/_aliases/{name}"],
    params: MASTER_PARAMS,
    handle: put,
  },
  {
    methods: ["PUT"],
    privilege: "index:manage",
    paths: ["/_alias", "/{index}/_alias", "/{index}/_aliases"],
    params: MASTER_PARAMS,
    handle: put,
  },
  { methods: ["DELETE"], privilege: "index:manage", paths: NAMED_PATHS, params: MASTER_PARAMS, handle: remove },
];
