import { illegalArgument, validationError } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { SUPERUSER } from "../../../security/built-in-roles.js";
import { changeUser, type UserChange } from "../../../security/changes.js";
import { ADMIN_USER, describeRealm, USERS, type User } from "../../../security/records.js";
import { checkName, readMetadata, refuseUnsupported, renderMetadata } from "../../../security/role-json.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { CHANGE_PARAMS, commit, principalOf, secretFields } from "./security-request.js";

type ShownUser = Omit<User, "passwordHash">;

const MIN_PASSWORD_LENGTH = 6;
const MAX_PASSWORD_LENGTH = 1024;
const RESERVED_USER: ShownUser = { roles: [SUPERUSER], enabled: true, metadata: '{"_reserved":true}' };

function renderUser(username: string, { roles, fullName, email, metadata, enabled }: ShownUser): JsonObject {
  const details = { full_name: fullName ?? null, email: email ?? null, metadata: renderMetadata(metadata) };
  return { username, roles, ...details, enabled };
}

function changeableName(name: string, { security }: NodeServices): string {
  if (name === ADMIN_USER && security.hasAdminPassword) {
    throw validationError(`user [${name}] is reserved: its password comes from the node's file or environment`);
  }
  // Basic authentication ends the name at the first colon.
  if (name.includes(":") || name.startsWith("_"))
    throw validationError("user names may not hold [:] or start with [_]");
  return checkName("user", name);
}

function targetName({ params }: RestRequest, node: NodeServices): string {
  return changeableName(params.string("username") ?? "", node);
}

function readPassword(fields: JsonFields): string | undefined {
  refuseUnsupported(fields, "password_hash");
  const password = fields.string("password");
  if (password === undefined) return undefined;
  if (password.length >= MIN_PASSWORD_LENGTH && password.length <= MAX_PASSWORD_LENGTH) return password;
  throw validationError(`passwords must be [${MIN_PASSWORD_LENGTH}] to [${MAX_PASSWORD_LENGTH}] characters long`);
}

function submit(
  request: RestRequest,
  node: NodeServices,
  event: string,
  change: Omit<UserChange, "hasSpareKey">,
): Promise<void> {
  const { name, user } = change;
  const hasSpareKey = node.security.hasAdminPassword || principalOf(node).realm === "pki";
  const shown = { name, roles: user?.roles, enabled: user?.enabled, has_password: user && "passwordHash" in user };
  return commit(request, node, { action: changeUser, request: { ...change, hasSpareKey }, event, shown });
}

function isOwn(name: string, node: NodeServices): boolean {
  const { username, realm, apiKey } = principalOf(node);
  return username === name && realm === "native" && !apiKey;
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = targetName(request, node);
  const fields = secretFields(request, "user");
  if ((fields.string("username") ?? name) !== name)
    throw illegalArgument("[username] differs from the one in the path");
  const password = readPassword(fields);
  const shown = {
    roles: (fields.strings("roles") ?? fields.missing("roles")).map((role) => checkName("role", role)),
    enabled: fields.boolean("enabled") ?? true,
    fullName: fields.string("full_name"),
    email: fields.string("email"),
    metadata: readMetadata(fields),
  };
  fields.finish();
  const secret = password !== undefined && { passwordHash: await node.security.hash(password, principalOf(node)) };
  const created = !rowsOf(node.cluster.state, USERS).has(name);
  await submit(request, node, "put_user", { name, kind: "put", user: { ...shown, ...secret } });
  return { json: { created } };
}

function get({ params }: RestRequest, { cluster, security }: NodeServices): RestResponse {
  const all = new Map<string, ShownUser>(rowsOf(cluster.state, USERS));
  if (security.hasAdminPassword) all.set(ADMIN_USER, RESERVED_USER);
  const names = params.list("username");
  const found = [...all].filter(([name]) => names?.includes(name) ?? true);
  return {
    status: names && found.length === 0 ? 404 : 200,
    json: Object.fromEntries(found.map(([name, user]) => [name, renderUser(name, user)])),
  };
}

async function remove(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = targetName(request, node);
  const found = rowsOf(node.cluster.state, USERS).has(name);
  // This node's view may be behind, so the master is asked in any case.
  await submit(request, node, "delete_user", { name, kind: "delete" });
  return { status: found ? 200 : 404, json: { found } };
}

async function changePassword(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = request.params.string("username") ?? principalOf(node).username;
  if (!isOwn(name, node)) node.caller?.requireCluster("manage_security");
  changeableName(name, node);
  const fields = secretFields(request, "change_password");
  const password = readPassword(fields) ?? fields.missing("password");
  fields.finish();
  const passwordHash = await node.security.hash(password, principalOf(node));
  await submit(request, node, "change_password", { name, kind: "patch", user: { passwordHash } });
  return { json: {} };
}

function switchRoute(verb: "enable" | "disable"): Route {
  return {
    methods: ["PUT", "POST"],
    privilege: "cluster:manage_security",
    paths: [`/_security/user/{username}/_${verb}`],
    params: CHANGE_PARAMS,
    async handle(request, node) {
      const name = targetName(request, node);
      if (isOwn(name, node)) throw illegalArgument("users may not update the enabled status of their own account");
      await submit(request, node, `change_${verb}_user`, { name, kind: "patch", user: { enabled: verb === "enable" } });
      return { json: {} };
    },
  };
}

function whoAmI(_: RestRequest, node: NodeServices): RestResponse {
  const { username, realm, roleNames, apiKey } = principalOf(node);
  const stored = isOwn(username, node) ? rowsOf(node.cluster.state, USERS).get(username) : undefined;
  const source = describeRealm(apiKey ? "_es_api_key" : realm);
  return {
    json: {
      ...renderUser(username, stored ?? { roles: roleNames, enabled: true }),
      authentication_realm: source,
      lookup_realm: source,
      authentication_type: apiKey ? "api_key" : realm === "anonymous" ? "anonymous" : "realm",
      api_key: apiKey,
    },
  };
}

const NAMED = ["/_security/user/{username}"];

export const userRoutes: Route[] = [
  { methods: ["GET"], privilege: "authenticated", paths: ["/_security/_authenticate"], handle: whoAmI },
  { methods: ["GET"], privilege: "cluster:read_security", paths: ["/_security/user", ...NAMED], handle: get },
  { methods: ["PUT", "POST"], privilege: "cluster:manage_security", paths: NAMED, params: CHANGE_PARAMS, handle: put },
  { methods: ["DELETE"], privilege: "cluster:manage_security", paths: NAMED, params: CHANGE_PARAMS, handle: remove },
  {
    methods: ["PUT", "POST"],
    // For one's own. Any other needs `manage_security`.
    privilege: "authenticated",
    paths: ["/_security/user/_password", "/_security/user/{username}/_password"],
    params: CHANGE_PARAMS,
    handle: changePassword,
  },
  switchRoute("enable"),
  switchRoute("disable"),
];
