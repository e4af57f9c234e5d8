import type { ClusterState, IndexMetadata } from "../cluster/cluster-state.js";
import type { Permission } from "./permission.js";

type Indices = ClusterState["indices"];

const MAX_CACHED_PERMISSIONS = 128;

const cache = new WeakMap<Indices, Map<string, Indices>>();

/** The indices on which there is some privilege. One that only aliases lead to shows only those aliases. */
export function knownIndices(all: Indices, permission: Permission): Indices {
  let byPermission = cache.get(all);
  if (!byPermission) cache.set(all, (byPermission = new Map<string, Indices>()));
  let known = byPermission.get(permission.indexKey);
  if (known) return known;
  if (byPermission.size >= MAX_CACHED_PERMISSIONS) byPermission.delete([...byPermission.keys()][0]);
  byPermission.set(permission.indexKey, (known = select(all, permission)));
  return known;
}

function select(all: Indices, permission: Permission): Indices {
  const known = new Map<string, IndexMetadata>();
  for (const [name, index] of all) {
    if (permission.knows(name) || (index.dataStream && permission.knows(index.dataStream))) known.set(name, index);
    else if (index.aliases.size > 0) {
      const aliases = new Map([...index.aliases].filter(([alias]) => permission.knows(alias)));
      if (aliases.size > 0) known.set(name, { ...index, aliases });
    }
  }
  return known;
}
