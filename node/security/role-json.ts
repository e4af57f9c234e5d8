/** Roles in the form of Elasticsearch's API. */
import { illegalArgument, validationError } from "../base/errors.js";
import { JsonFields } from "../base/json-fields.js";
import { isArray, parseJson, stringifyJson, type Json, type JsonObject } from "../base/json.js";
import { UNDOTTED_NAMES } from "./built-in-roles.js";
import { CLUSTER_PRIVILEGES, INDEX_PRIVILEGES, type PrivilegeKind } from "./privileges.js";
import type { IndexGrant, Role } from "./records.js";

const MAX_NAME_LENGTH = 507;

export function checkName(noun: string, name: string): string {
  if (name.length <= MAX_NAME_LENGTH && /^[ -~]+$/.test(name) && name === name.trim() && !name.includes(","))
    return name;
  throw validationError(
    `${noun} names must be 1 to ${MAX_NAME_LENGTH} printable ASCII characters, without commas or surrounding spaces`,
  );
}

export function readMetadata(fields: JsonFields): string | undefined {
  const metadata = fields.object("metadata");
  if (Object.keys(metadata ?? {}).some((key) => key.startsWith("_"))) {
    throw validationError("metadata keys may not start with [_]");
  }
  return metadata && stringifyJson(metadata);
}

export function renderMetadata(metadata: string | undefined): Json {
  return parseJson(metadata ?? "{}");
}

/** Empty ones pass, so that what a get shows can be put again. */
export function refuseUnsupported(fields: JsonFields, ...keys: string[]): void {
  for (const key of keys) {
    const value = fields.any(key);
    const isEmpty = value === undefined || (isArray(value) && value.length === 0);
    if (!isEmpty) throw illegalArgument(`[${key}] is not supported in [${fields.owner}]`);
  }
}

export function readPrivileges<Privilege extends string>(
  fields: JsonFields,
  key: string,
  kind: PrivilegeKind<Privilege>,
): Privilege[] {
  return (fields.strings(key) ?? [])
    .filter((name) => name !== "none")
    .map((name) => {
      const privilege = kind.names.find((known) => known === name);
      if (privilege) return privilege;
      throw illegalArgument(`unknown ${kind.noun} privilege [${name}]: it must be one of [${kind.names.join(",")}]`);
    });
}

export function readIndexNames(fields: JsonFields): string[] {
  const names = fields.strings("names") ?? [];
  if (names.length === 0) fields.missing("names");
  const unsupported = names.find((name) => name !== UNDOTTED_NAMES && /[/?\\]/.test(name));
  if (unsupported !== undefined) {
    throw illegalArgument(`index pattern [${unsupported}] is not supported: the only wildcard is [*]`);
  }
  // No index is restricted.
  fields.boolean("allow_restricted_indices");
  return names;
}

function parseGrant(json: Json): IndexGrant {
  const fields = new JsonFields(json, "indices");
  const names = readIndexNames(fields);
  if (!fields.list("privileges")?.length) fields.missing("privileges");
  const privileges = readPrivileges(fields, "privileges", INDEX_PRIVILEGES);
  const limit = ["field_security", "query"].find((key) => fields.any(key) !== undefined);
  if (limit) throw illegalArgument(`[${limit}] is not supported: there is no field or document level security`);
  fields.finish();
  return { names, privileges };
}

export function parseRole(json: Json | undefined): Role {
  const fields = new JsonFields(json, "role");
  const role = {
    cluster: readPrivileges(fields, "cluster", CLUSTER_PRIVILEGES),
    indices: [...(fields.list("indices") ?? []), ...(fields.list("index") ?? [])].map(parseGrant),
    description: fields.string("description"),
    metadata: readMetadata(fields),
  };
  refuseUnsupported(fields, "run_as", "applications", "global", "remote_indices", "remote_cluster", "restriction");
  fields.object("transient_metadata");
  fields.finish();
  return role;
}

export function renderGrant({ names, privileges }: IndexGrant): JsonObject {
  return { names, privileges, allow_restricted_indices: false };
}

export function renderRole({ cluster, indices, description, metadata }: Role): JsonObject {
  return {
    cluster,
    indices: indices.map(renderGrant),
    applications: [],
    run_as: [],
    metadata: renderMetadata(metadata),
    transient_metadata: { enabled: true },
    description,
  };
}
