import { illegalArgument } from "../base/errors.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import { resolveIndices, type IndicesOptions } from "../cluster/index-resolver.js";
import { clusterSetting } from "../cluster/settings/cluster-settings.js";
import type { NodeServices } from "../coordinator/node-services.js";
import type { Parameters } from "./route.js";

export type IndicesDefaults = Partial<Omit<IndicesOptions, "now">>;

/** For a route's `params`. No index is ever throttled, so `ignore_throttled` changes nothing. */
export const INDICES_PARAMS = ["ignore_unavailable", "allow_no_indices", "expand_wildcards", "ignore_throttled"];

/** For a route's `params`, if it asks the master for a change. */
export const MASTER_PARAMS = ["timeout", "master_timeout", "cluster_manager_timeout"];

/** How long to wait for a master, if the request says. */
export function masterTimeout(params: Parameters): number | undefined {
  return params.duration("master_timeout") ?? params.duration("cluster_manager_timeout");
}

export const OPEN = { open: true, closed: false, hidden: false };
export const OPEN_AND_CLOSED = { open: true, closed: true, hidden: false };
export const EVERY_INDEX = { open: true, closed: true, hidden: true };

/** The defaults of requests that read or change metadata. */
export const METADATA_DEFAULTS: IndicesDefaults = { expand: OPEN_AND_CLOSED, forbidClosed: false };

const WILDCARD_STATES = ["open", "closed", "hidden", "all", "none"];

export function parseExpandWildcards(states: readonly string[]): IndicesOptions["expand"] {
  const unknown = states.find((state) => !WILDCARD_STATES.includes(state));
  if (unknown !== undefined) throw illegalArgument(`No valid expand wildcard value [${unknown}]`);
  const has = (state: string): boolean => states.includes(state) || states.includes("all");
  return { open: has("open"), closed: has("closed"), hidden: has("hidden") };
}

/** Without `defaults`, those of a search: wildcards match open indices, and a closed or missing one is an error. */
export function indicesOptions(
  params: Pick<Parameters, "boolean" | "list">,
  now: number,
  defaults: IndicesDefaults = {},
): IndicesOptions {
  const states = params.list("expand_wildcards");
  return {
    ignoreUnavailable: params.boolean("ignore_unavailable") ?? defaults.ignoreUnavailable ?? false,
    allowNoIndices: params.boolean("allow_no_indices") ?? defaults.allowNoIndices ?? true,
    expand: states ? parseExpandWildcards(states) : (defaults.expand ?? OPEN),
    forbidClosed: defaults.forbidClosed ?? true,
    forbidAliases: defaults.forbidAliases,
    now,
  };
}

/** The indices that the `index` parameter names; all of them if there is none. */
export function requestedIndices(params: Parameters, node: NodeServices, defaults?: IndicesDefaults): IndexMetadata[] {
  const options = indicesOptions(params, node.clock.now(), defaults);
  return resolveIndices(node.cluster.state, params.list("index"), options).map(({ index }) => index);
}

/** For requests that destroy or disable: unless configured otherwise, they must spell out what they are about. */
export function refuseWildcards(expressions: readonly string[], { cluster, settings }: NodeServices): void {
  const isSweeping = expressions.some((name) => name === "_all" || name.includes("*"));
  if (isSweeping && clusterSetting(cluster.state, settings, "action.destructive_requires_name") === "true") {
    throw illegalArgument("Wildcard expressions or all indices are not allowed");
  }
}
