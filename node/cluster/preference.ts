import { illegalArgument } from "../base/errors.js";
import type { ClusterState, ShardCopy } from "./cluster-state.js";
import { selectNodes } from "./node-selector.js";
import { routingHash } from "./routing-hash.js";

type Chooser = (copies: readonly ShardCopy[]) => readonly ShardCopy[];

export interface Preference {
  /** Set by `_shards:`. */
  readonly shards?: ReadonlySet<number>;
  /** Filters and orders a shard's started copies, which come with the primary first. */
  readonly choose: Chooser;
}

const NO_PREFERENCE: Preference = { choose: (copies) => copies };
const SHARDS = "_shards:";

export function parsePreference(text: string | undefined, state: ClusterState, localNodeId: string): Preference {
  if (!text) return NO_PREFERENCE;
  if (!text.startsWith(SHARDS)) return { choose: parseChooser(text, state, localNodeId) };
  const [list, ...rest] = text.slice(SHARDS.length).split("|");
  const numbers = list.split(",").map((item) => {
    if (!/^\d+$/.test(item)) throw illegalArgument(`[${item}] in preference [${text}] is not a shard number`);
    return Number(item);
  });
  return { shards: new Set(numbers), choose: parseChooser(rest.join("|"), state, localNodeId) };
}

function parseChooser(text: string, state: ClusterState, localNodeId: string): Chooser {
  if (!text.startsWith("_")) return rotated(routingHash(text) >>> 0);
  const colon = text.indexOf(":");
  const selectors = text.slice(colon + 1).split(",");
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
    case "_prefer_nodes:":
      return first((copy) => selectors.some((id) => id === copy.nodeId));
    case "_only_nodes:": {
      const nodes = selectNodes(state, selectors, localNodeId);
      if (nodes.length === 0) throw illegalArgument(`no data nodes with criteria [${selectors.join(",")}] found`);
      return only((copy) => nodes.some((node) => node.id === copy.nodeId));
    }
    default:
      throw illegalArgument(`no Preference for [${text}]`);
  }
}

function only(wanted: (copy: ShardCopy) => boolean): Chooser {
  return (copies) => copies.filter(wanted);
}

function first(wanted: (copy: ShardCopy) => boolean): Chooser {
  return (copies) => copies.toSorted((a, b) => Number(wanted(b)) - Number(wanted(a)));
}

/** One string always leads to the same copies, so that a user's pages agree with each other. */
function rotated(seed: number): Chooser {
  return (copies) => copies.map((_, i) => copies[(seed + i) % copies.length]);
}
