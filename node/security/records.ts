/** Users, roles and API keys as the cluster state keeps them. The property names are the stored format. */
import type { JsonObject } from "../base/json.js";
import { defineTable } from "../cluster/tables.js";

export interface IndexGrant {
  readonly names: readonly string[];
  readonly privileges: readonly string[];
}

export interface Role {
  readonly cluster: readonly string[];
  readonly indices: readonly IndexGrant[];
  readonly description?: string;
  /** As JSON text, which keeps 64-bit integers exact. */
  readonly metadata?: string;
}

export interface User {
  /** From `hashPassword`. It names its own algorithm and cost. */
  readonly passwordHash: string;
  readonly roles: readonly string[];
  readonly enabled: boolean;
  readonly fullName?: string;
  readonly email?: string;
  readonly metadata?: string;
}

export type NamedRoles = readonly (readonly [name: string, role: Role])[];

/** `reserved` is `admin` with the node's password, and `pki` a client of the admin port. */
export type Realm = "native" | "reserved" | "pki" | "anonymous";

export interface ApiKey {
  readonly name: string;
  /** SHA-256 is enough, as the secret is 128 random bits. */
  readonly secretHash: string;
  readonly owner: string;
  readonly realm: Realm;
  /** If there are none, the key may do all that `ownerRoles` allow. */
  readonly roles: NamedRoles;
  /** The owner's, when the key was made. */
  readonly ownerRoles: NamedRoles;
  readonly createdAt: number;
  readonly expiresAt?: number;
  readonly invalidatedAt?: number;
  readonly metadata?: string;
}

export const USERS = defineTable<User>("security-users");
export const ROLES = defineTable<Role>("security-roles");
/** By id. */
export const API_KEYS = defineTable<ApiKey>("security-api-keys");

export const ADMIN_USER = "admin";

export function isActive({ invalidatedAt, expiresAt = Infinity }: ApiKey, now: number): boolean {
  return invalidatedAt === undefined && now < expiresAt;
}

export function describeRealm(realm: Realm | "_es_api_key"): JsonObject {
  return { name: realm === "native" ? "default_native" : realm, type: realm };
}
