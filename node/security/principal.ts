import { EMPTY_STATE, type ClusterState } from "../cluster/cluster-state.js";
import { findRoles, SUPERUSER } from "./built-in-roles.js";
import { Permission } from "./permission.js";
import type { ApiKey, NamedRoles, Realm, User } from "./records.js";

/** Whom a request has been shown to come from. */
export interface Principal {
  /** For an API key, its owner's. */
  readonly username: string;
  readonly realm: Realm;
  readonly apiKey?: { readonly id: string; readonly name: string };
  readonly roleNames: readonly string[];
  /** For an API key, its own if it has any, and otherwise its owner's. */
  readonly roles: NamedRoles;
  /** An API key whose own roles are cut down to its owner's. */
  readonly isLimited?: boolean;
  readonly permission: Permission;
}

export function superuser(username: string, realm: Realm): Principal {
  const roles = findRoles(EMPTY_STATE, [SUPERUSER]);
  return { username, realm, roleNames: [SUPERUSER], roles, permission: new Permission(roles) };
}

export function userPrincipal(state: ClusterState, username: string, user: User): Principal {
  const roles = findRoles(state, user.roles);
  return { username, realm: "native", roleNames: user.roles, roles, permission: new Permission(roles) };
}

export function keyPrincipal(id: string, { name, owner, realm, roles, ownerRoles }: ApiKey): Principal {
  const isLimited = roles.length > 0;
  return {
    username: owner,
    realm,
    apiKey: { id, name },
    roleNames: [],
    roles: isLimited ? roles : ownerRoles,
    isLimited,
    permission: isLimited ? new Permission(roles, ownerRoles) : new Permission(ownerRoles),
  };
}
