import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { BUILT_IN_ROLES, findRoles } from "../../../security/built-in-roles.js";
import { changeRole } from "../../../security/changes.js";
import { CLUSTER_PRIVILEGES, INDEX_PRIVILEGES } from "../../../security/privileges.js";
import { ROLES } from "../../../security/records.js";
import {
  checkName,
  parseRole,
  readIndexNames,
  readPrivileges,
  refuseUnsupported,
  renderGrant,
  renderRole,
} from "../../../security/role-json.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { CHANGE_PARAMS, commit, principalOf, securityBody } from "./security-request.js";

const MAX_NAMES_ASKED = 1000;

function targetName({ params }: RestRequest): string {
  const name = checkName("role", params.string("name") ?? "");
  if (BUILT_IN_ROLES.has(name)) throw validationError(`role [${name}] is reserved and cannot be changed`);
  return name;
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = targetName(request);
  const role = parseRole(securityBody(request));
  const created = !rowsOf(node.cluster.state, ROLES).has(name);
  const shown = { name, cluster: role.cluster, indices: role.indices.map(renderGrant) };
  await commit(request, node, { action: changeRole, request: { name, role }, event: "put_role", shown });
  return { json: { role: { created } } };
}

async function remove(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = targetName(request);
  const found = rowsOf(node.cluster.state, ROLES).has(name);
  await commit(request, node, { action: changeRole, request: { name }, event: "delete_role", shown: { name } });
  return { status: found ? 200 : 404, json: { found } };
}

function get({ params }: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const names = params.list("name");
  const found = findRoles(state, names ?? [...BUILT_IN_ROLES.keys(), ...rowsOf(state, ROLES).keys()]);
  return {
    status: found.length === 0 ? 404 : 200,
    json: Object.fromEntries(found.map(([name, role]) => [name, renderRole(role)])),
  };
}

function readQuestion(json: Json): { names: string[]; privileges: typeof INDEX_PRIVILEGES.names } {
  const fields = new JsonFields(json, "index");
  const names = readIndexNames(fields);
  const privileges = [...new Set(readPrivileges(fields, "privileges", INDEX_PRIVILEGES))];
  fields.finish();
  return { names, privileges };
}

function hasPrivileges(request: RestRequest, node: NodeServices): RestResponse {
  const { username, permission } = principalOf(node);
  if ((request.params.string("user") ?? username) !== username) {
    throw illegalArgument("users may only check the privileges of their own account");
  }
  const fields = new JsonFields(securityBody(request), "has_privileges");
  const asked = readPrivileges(fields, "cluster", CLUSTER_PRIVILEGES);
  const questions = (fields.list("index") ?? []).map(readQuestion);
  refuseUnsupported(fields, "application");
  fields.finish();
  if (asked.length + questions.length === 0) throw validationError("must specify at least one privilege");
  if (questions.flatMap(({ names }) => names).length > MAX_NAMES_ASKED) {
    throw illegalArgument(`[has_privileges] may ask about at most [${MAX_NAMES_ASKED}] index names`);
  }
  const cluster = Object.fromEntries(asked.map((privilege) => [privilege, permission.allowsCluster(privilege)]));
  const index = new Map<string, Record<string, boolean>>();
  for (const { names, privileges } of questions) {
    for (const name of names) {
      const answers = privileges.map((privilege) => [privilege, permission.allowsIndex(privilege, name)] as const);
      index.set(name, { ...index.get(name), ...Object.fromEntries(answers) });
    }
  }
  const has_all_requested = [cluster, ...index.values()].every((answers) => Object.values(answers).every(Boolean));
  return { json: { username, has_all_requested, cluster, index: Object.fromEntries(index), application: {} } };
}

function ownPrivileges(_: RestRequest, node: NodeServices): RestResponse {
  const { roles, isLimited } = principalOf(node);
  if (isLimited) {
    throw illegalArgument("the privileges of an API key with role descriptors cannot be listed: use [_has_privileges]");
  }
  const cluster = [...new Set(roles.flatMap(([, role]) => role.cluster))].sort();
  const indices = roles.flatMap(([, role]) => role.indices.map(renderGrant));
  return { json: { cluster, global: [], indices, applications: [], run_as: [] } };
}

const NAMED = ["/_security/role/{name}"];

export const roleRoutes: Route[] = [
  { methods: ["GET"], privilege: "cluster:read_security", paths: ["/_security/role", ...NAMED], handle: get },
  { methods: ["PUT", "POST"], privilege: "cluster:manage_security", paths: NAMED, params: CHANGE_PARAMS, handle: put },
  { methods: ["DELETE"], privilege: "cluster:manage_security", paths: NAMED, params: CHANGE_PARAMS, handle: remove },
  {
    methods: ["GET", "POST"],
    privilege: "authenticated",
    paths: ["/_security/user/_has_privileges", "/_security/user/{user}/_has_privileges"],
    handle: hasPrivileges,
  },
  { methods: ["GET"], privilege: "authenticated", paths: ["/_security/user/_privileges"], handle: ownPrivileges },
  {
    methods: ["GET"],
    privilege: "cluster:read_security",
    paths: ["/_security/privilege/_builtin"],
    handle: () => ({ json: { cluster: CLUSTER_PRIVILEGES.names, index: INDEX_PRIVILEGES.names, remote_cluster: [] } }),
  },
];
