import { TrawlError } from "../base/errors.js";
import type { ClusterView, IndexGuard } from "../cluster/cluster-state.js";
import { rowsOf } from "../cluster/tables.js";
import { shortened, type AuditLog, type RequestOrigin } from "./audit-log.js";
import { knownIndices } from "./known-indices.js";
import { MappedView } from "./mapped-view.js";
import { userPrincipal, type Principal } from "./principal.js";
import { CLUSTER_PRIVILEGES, INDEX_PRIVILEGES, type ClusterPrivilege, type IndexPrivilege } from "./privileges.js";
import { API_KEYS, isActive, USERS } from "./records.js";

/** A principal during one request. Each `require` throws a 403, and writes it to the audit log. */
export class Caller {
  constructor(
    readonly principal: Principal,
    readonly origin: RequestOrigin,
    /** With nothing left out. */
    readonly wholeCluster: ClusterView,
    private readonly audit: AuditLog,
  ) {}

  /** Whether any check of an index can fail. */
  get isRestricted(): boolean {
    return !this.principal.permission.hasAllOfEveryIndex;
  }

  /** `name` may be a pattern. Without a privilege, any will do. One on a data stream covers its indices. */
  allowsIndex(privilege: IndexPrivilege | undefined, name: string): boolean {
    const { permission } = this.principal;
    if (privilege ? permission.allowsIndex(privilege, name) : permission.knows(name)) return true;
    const stream = this.wholeCluster.state.indices.get(name)?.dataStream;
    return stream !== undefined && this.allowsIndex(privilege, stream);
  }

  requireIndex(privilege: IndexPrivilege | undefined, name: string): void {
    if (!this.allowsIndex(privilege, name)) throw this.denied(this.indexRefusal(privilege, name), name);
  }

  requireSomeIndex(privilege: IndexPrivilege): void {
    if (!this.principal.permission.allowsSomeIndex(privilege)) throw this.denied(this.indexRefusal(privilege));
  }

  requireCluster(privilege: ClusterPrivilege): void {
    if (this.principal.permission.allowsCluster(privilege)) return;
    const granting = CLUSTER_PRIVILEGES.granting(privilege);
    throw this.denied(this.#refusal(`, this action is granted by the cluster privileges [${granting}]`));
  }

  /** It is the same whether or not there is such an index. It is not logged until it has been through `denied`. */
  indexRefusal(privilege: IndexPrivilege | undefined, name?: string): TrawlError {
    const where = name === undefined ? "" : ` on indices [${shortened(name)}]`;
    const granting = privilege
      ? `the index privileges [${INDEX_PRIVILEGES.granting(privilege)}]`
      : "any index privilege";
    return this.#refusal(`${where}, this action is granted by ${granting}`);
  }

  denied(refusal: TrawlError, index?: string): TrawlError {
    const details = { indices: index === undefined ? undefined : [shortened(index)], reason: refusal.message };
    this.audit.refused("access_denied", this.origin, this.principal, details);
    return refusal;
  }

  /** The cluster as this caller may know it. Names resolve only where it has the privilege, or without one, any. */
  view(privilege: IndexPrivilege | undefined): ClusterView {
    if (!this.isRestricted) return this.wholeCluster;
    const guard: IndexGuard = {
      allows: (name) => this.allowsIndex(privilege, name),
      require: (name) => this.requireIndex(privilege, name),
    };
    return new MappedView(this.wholeCluster, (state) => ({
      ...state,
      indices: knownIndices(state.indices, this.principal.permission),
      guard,
    }));
  }

  /** The same caller with today's roles. Throws if its user or key has since been disabled, or has gone. */
  renewed(now: number): Caller {
    const { state } = this.wholeCluster;
    const { username, realm, apiKey } = this.principal;
    if (apiKey) {
      const key = rowsOf(state, API_KEYS).get(apiKey.id);
      if (key && isActive(key, now)) return this;
    } else {
      if (realm !== "native") return this;
      const user = rowsOf(state, USERS).get(username);
      if (user?.enabled)
        return new Caller(userPrincipal(state, username, user), this.origin, this.wholeCluster, this.audit);
    }
    throw this.denied(this.#refusal(", whose credentials are no longer valid"));
  }

  #refusal(remedy: string): TrawlError {
    const { username, apiKey, roleNames } = this.principal;
    const who = apiKey
      ? `API key id [${apiKey.id}] of user [${username}]`
      : `user [${username}] with effective roles [${shortened(roleNames.join(","))}]`;
    const action = `${this.origin.method} ${shortened(this.origin.path)}`;
    return new TrawlError(403, "security_exception", `action [${action}] is unauthorized for ${who}${remedy}`);
  }
}
