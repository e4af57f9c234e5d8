import { randomBytes } from "node:crypto";
import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { parseDuration } from "../../../base/units.js";
import { matchesWildcard } from "../../../base/wildcard.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { addApiKey, invalidateApiKeys } from "../../../security/changes.js";
import { digest } from "../../../security/password-hash.js";
import { API_KEYS, describeRealm, isActive, type ApiKey, type NamedRoles } from "../../../security/records.js";
import { checkName, parseRole, readMetadata, renderMetadata, renderRole } from "../../../security/role-json.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { CHANGE_PARAMS, commit, principalOf, securityBody } from "./security-request.js";

interface KeyQuery {
  readonly ids: readonly string[] | undefined;
  readonly name: string | undefined;
  readonly username: string | undefined;
  readonly realmName: string | undefined;
  readonly ownOnly: boolean;
}

const SECRET_BYTES = 16;
const MAX_NAME_LENGTH = 1024;
/** Keeps each change small enough for one transaction. */
const KEYS_PER_CHANGE = 100;

function renderRoles(roles: NamedRoles): JsonObject {
  return Object.fromEntries(roles.map(([name, role]) => [name, renderRole(role)]));
}

function readExpiry(fields: JsonFields, now: number): number | undefined {
  const text = fields.string("expiration");
  if (text === undefined) return undefined;
  const millis = parseDuration(text, "expiration");
  const expiresAt = Math.ceil(now + millis);
  if (millis >= 0 && Number.isSafeInteger(expiresAt)) return expiresAt;
  throw illegalArgument(`[expiration] is out of range: [${text}]`);
}

async function create(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  if (!node.caller) throw illegalArgument("an API key needs an owner: create a user first, which turns security on");
  const { username: owner, realm, roles: ownerRoles, apiKey, permission } = node.caller.principal;
  // The new one could outlive it.
  if (apiKey) throw illegalArgument("an API key cannot create API keys");
  const fields = new JsonFields(securityBody(request), "api_key_request");
  const name = fields.string("name") ?? "";
  if (name === "" || name.length > MAX_NAME_LENGTH) {
    throw validationError(`api key name is required, and may be at most [${MAX_NAME_LENGTH}] characters long`);
  }
  const roles = Object.entries(fields.object("role_descriptors") ?? {}).map(
    ([roleName, json]) => [checkName("role", roleName), parseRole(json)] as const,
  );
  const createdAt = node.clock.now();
  const expiresAt = readExpiry(fields, createdAt);
  const metadata = readMetadata(fields);
  fields.finish();

  const id = node.newId();
  const secret = randomBytes(SECRET_BYTES).toString("base64url");
  const secretHash = digest(secret).toString("base64url");
  const key = { name, secretHash, owner, realm, roles, ownerRoles, createdAt, expiresAt, metadata };
  await commit(request, node, {
    action: addApiKey,
    request: { id, key, isRationed: !permission.allowsCluster("manage_api_key") },
    event: "create_apikey",
    shown: { id, name, expiration: expiresAt, role_descriptors: renderRoles(roles.map(withoutMetadata)) },
  });
  const encoded = Buffer.from(`${id}:${secret}`).toString("base64");
  return { json: { id, name, expiration: expiresAt, api_key: secret, encoded } };
}

function withoutMetadata([name, { cluster, indices }]: NamedRoles[number]): NamedRoles[number] {
  return [name, { cluster, indices }];
}

/** Without the privilege for everyone's keys, a user finds only its own, and a key only itself. */
function findKeys(node: NodeServices, query: KeyQuery, mayFindAll: boolean): [string, ApiKey][] {
  const { username, realm, apiKey } = principalOf(node);
  const ids = query.ids && new Set(query.ids);
  return [...rowsOf(node.cluster.state, API_KEYS)].filter(([id, key]) => {
    if ((query.ownOnly || !mayFindAll) && (key.owner !== username || key.realm !== realm)) return false;
    if (!mayFindAll && apiKey && apiKey.id !== id) return false;
    if (query.name !== undefined && !matchesWildcard(query.name, key.name)) return false;
    if (query.realmName !== undefined && query.realmName !== describeRealm(key.realm).name) return false;
    return (ids?.has(id) ?? true) && key.owner === (query.username ?? key.owner);
  });
}

function get({ params }: RestRequest, node: NodeServices): RestResponse {
  const { permission, apiKey } = principalOf(node);
  const id = params.string("id");
  const query = {
    ids: id ? [id] : undefined,
    name: params.string("name"),
    username: params.string("username"),
    realmName: params.string("realm_name"),
    ownOnly: params.boolean("owner") ?? false,
  };
  const withLimits = params.boolean("with_limited_by");
  if (withLimits && apiKey) node.caller?.requireCluster("manage_api_key");
  const activeOnly = params.boolean("active_only");
  const mayFindAll = permission.allowsCluster("manage_api_key") || permission.allowsCluster("read_security");
  const keys = findKeys(node, query, mayFindAll).filter(([, key]) => !activeOnly || isActive(key, node.clock.now()));
  const api_keys = keys.map(([id, key]) => ({
    id,
    name: key.name,
    type: "rest",
    creation: key.createdAt,
    expiration: key.expiresAt,
    invalidated: key.invalidatedAt !== undefined,
    invalidation: key.invalidatedAt,
    username: key.owner,
    realm: describeRealm(key.realm).name,
    realm_type: key.realm,
    metadata: renderMetadata(key.metadata),
    role_descriptors: renderRoles(key.roles),
    limited_by: withLimits ? [renderRoles(key.ownerRoles)] : undefined,
  }));
  return { status: id && keys.length === 0 ? 404 : 200, json: { api_keys } };
}

async function invalidate(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const fields = new JsonFields(securityBody(request), "invalidate_api_key");
  const query = {
    ids: fields.strings("ids") ?? fields.strings("id"),
    name: fields.string("name"),
    username: fields.string("username"),
    realmName: fields.string("realm_name"),
    ownOnly: fields.boolean("owner") ?? false,
  };
  fields.finish();
  if (!query.ownOnly && (query.ids ?? query.name ?? query.username ?? query.realmName) === undefined) {
    throw validationError("one of [ids], [name], [username] and [realm_name] must be specified if [owner] is false");
  }
  const keys = findKeys(node, query, principalOf(node).permission.allowsCluster("manage_api_key"));
  const idsOf = (invalidated: boolean): string[] =>
    keys.filter(([, key]) => (key.invalidatedAt !== undefined) === invalidated).map(([id]) => id);
  const live = idsOf(false);
  for (let start = 0; start < live.length; start += KEYS_PER_CHANGE) {
    const some = { ids: live.slice(start, start + KEYS_PER_CHANGE) };
    await commit(request, node, { action: invalidateApiKeys, request: some, event: "invalidate_apikeys", shown: some });
  }
  return { json: { invalidated_api_keys: live, previously_invalidated_api_keys: idsOf(true), error_count: 0 } };
}

const paths = ["/_security/api_key"];

export const apiKeyRoutes: Route[] = [
  { methods: ["PUT", "POST"], privilege: "cluster:manage_own_api_key", paths, params: CHANGE_PARAMS, handle: create },
  {
    methods: ["GET"],
    privilege: "cluster:read_api_keys",
    paths,
    params: ["id", "name", "username", "realm_name", "owner", "with_limited_by", "active_only"],
    handle: get,
  },
  { methods: ["DELETE"], privilege: "cluster:manage_own_api_key", paths, params: CHANGE_PARAMS, handle: invalidate },
];
