import { matchesWildcard } from "../base/wildcard.js";
import { UNDOTTED_NAMES } from "./built-in-roles.js";
import { CLUSTER_PRIVILEGES, INDEX_PRIVILEGES, type ClusterPrivilege, type IndexPrivilege } from "./privileges.js";
import type { NamedRoles } from "./records.js";

/** The union of some roles, with every privilege expanded. */
interface Grants {
  readonly cluster: ReadonlySet<string>;
  readonly indices: readonly { readonly names: readonly string[]; readonly privileges: ReadonlySet<string> }[];
}

function compile(roles: NamedRoles): Grants {
  return {
    cluster: CLUSTER_PRIVILEGES.expand(roles.flatMap(([, role]) => role.cluster)),
    indices: roles
      .flatMap(([, role]) => role.indices)
      .map(({ names, privileges }) => ({ names, privileges: INDEX_PRIVILEGES.expand(privileges) })),
  };
}

/** Also under the prefixes with which a lifecycle policy replaces such an index. */
const MAYBE_DOTTED = /^(?:[.*]|(?:shrink|downsample|restored|partial)-(?:.*-)?\.)/;

/** `name` may be a pattern too: only a `*` can match its `*`, so it is covered if all that it could match is. */
function covers(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) =>
    pattern === UNDOTTED_NAMES ? !MAYBE_DOTTED.test(name) : matchesWildcard(pattern, name),
  );
}

/** The names on which some privilege is held, as plain data: those that each list of patterns covers. */
export type NameScope = readonly (readonly string[])[];

export function isInScope(scope: NameScope, name: string): boolean {
  return scope.every((patterns) => covers(patterns, name));
}

/** What all of several sets of roles allow. A user has one set; an API key may have its own and its owner's. */
export class Permission {
  /** The same for two permissions that name the same indices and privileges. */
  readonly indexKey: string;
  readonly hasAllOfEveryIndex: boolean;
  readonly #layers: readonly Grants[];

  constructor(first: NamedRoles, ...limits: NamedRoles[]) {
    const layers = [first, ...limits];
    this.#layers = layers.map(compile);
    this.indexKey = JSON.stringify(layers.map((roles) => roles.map(([, role]) => role.indices)));
    this.hasAllOfEveryIndex = this.allowsIndex("all", "*");
  }

  allowsCluster(privilege: ClusterPrivilege): boolean {
    return this.#layers.every(({ cluster }) => cluster.has(privilege));
  }

  allowsIndex(privilege: IndexPrivilege, name: string): boolean {
    return this.#layers.every(({ indices }) =>
      indices.some(({ names, privileges }) => privileges.has(privilege) && covers(names, name)),
    );
  }

  scopeOf(privilege: IndexPrivilege): NameScope {
    return this.#layers.map(({ indices }) =>
      indices.flatMap(({ names, privileges }) => (privileges.has(privilege) ? names : [])),
    );
  }

  allowsSomeIndex(privilege: IndexPrivilege): boolean {
    return this.#layers.every(({ indices }) => indices.some(({ privileges }) => privileges.has(privilege)));
  }

  /** Whether there is any privilege on this name. */
  knows(name: string): boolean {
    return this.#layers[0].indices.some(
      ({ names, privileges }) =>
        covers(names, name) && [...privileges].some((each) => this.allowsIndex(each as IndexPrivilege, name)),
    );
  }
}
