import { illegalArgument } from "../base/errors.js";
import type { ClusterState, ShardCopy } from "./cluster-state.js";
import { selectNodes } from "./node-selector.js";
import { routingHash } from "./routing-hash.js";

export interface Preference {
  /** Set by `_shards:`. */
  readonly shards?: ReadonlySet<number>;
  readonly allows: (copy: ShardCopy) => boolean;
  /** Copies with a lower number are tried first. Among those with the same, the coordinator chooses. */
  readonly order: (copy: ShardCopy, shard: number) => number;
}

const NO_PREFERENCE: Preference = { allows: () => true, order: () => 0 };
const SHARDS = "_shards:";

export function parsePreference(text: string | undefined, state: ClusterState, localNodeId: string): Preference {
  if (!text?.startsWith(SHARDS)) return parseChoice(text, state, localNodeId);
  const [list, ...rest] = text.slice(SHARDS.length).split("|");
  const numbers = list.split(",").map((item) => {
    if (!/^\d+$/.test(item)) throw illegalArgument(`[${item}] in preference [${text}] is not a shard number`);
    return Number(item);
  });
  return { ...parseChoice(rest.join("|"), state, localNodeId), shards: new Set(numbers) };
}

function parseChoice(text: string | undefined, state: ClusterState, localNodeId: string): Preference {
  if (!text) return NO_PREFERENCE;
  if (!text.startsWith("_")) return sticky(text);
  const colon = text.indexOf(":");
  const selectors = text.slice(colon + 1).split(",");
  const selected = (): Set<string | undefined> =>
    new Set(selectNodes(state, selectors, localNodeId).map((node) => node.id));
  switch (colon < 0 ? text : text.slice(0, colon + 1)) {
    case "_local":
      return first((copy) => copy.nodeId === localNodeId);
    case "_only_local":
      return only((copy) => copy.nodeId === localNodeId);
    case "_primary":
      return only((copy) => copy.primary);
    case "_primary_first":
      return first((copy) => copy.primary);
    case "_replica":
      return only((copy) => !copy.primary);
    case "_replica_first":
      return first((copy) => !copy.primary);
    case "_prefer_nodes:": {
      const nodeIds = selected();
      return first((copy) => nodeIds.has(copy.nodeId));
    }
    case "_only_nodes:": {
      const nodeIds = selected();
      if (nodeIds.size === 0) throw illegalArgument(`no data nodes with criteria [${selectors.join(",")}] found`);
      return only((copy) => nodeIds.has(copy.nodeId));
    }
    default:
      throw illegalArgument(`no Preference for [${text}]`);
  }
}

function only(allows: (copy: ShardCopy) => boolean): Preference {
  return { ...NO_PREFERENCE, allows };
}

function first(wanted: (copy: ShardCopy) => boolean): Preference {
  return { ...NO_PREFERENCE, order: (copy) => Number(!wanted(copy)) };
}

/**
 * One string always leads to the same copies, so that a user's pages agree with each other. Each node is hashed by
 * itself, so a promotion or the loss of another copy moves nobody.
 */
function sticky(text: string): Preference {
  const seed = routingHash(text);
  return { ...NO_PREFERENCE, order: ({ nodeId }, shard) => routingHash(`${seed}/${shard}/${nodeId}`) };
}
