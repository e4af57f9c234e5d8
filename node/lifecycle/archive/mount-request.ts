import { TIER_PREFERENCE } from "../../cluster/allocation/tiers.js";
import type { RestoreRequest } from "../snapshots/actions.js";

export type Mount = Pick<RestoreRequest, "id" | "repository" | "snapshot" | "settings" | "ignoredSettings"> &
  NonNullable<RestoreRequest["mount"]> & { readonly index: string };

/** They were chosen for an index that took writes, and would keep this one on hot nodes or run its policy again. */
const OUTDATED_SETTINGS = ["index.routing.allocation.*", "index.auto_expand_replicas", "index.lifecycle.name"];

/** The repository has the data, so a replica would add availability for a minute and nothing else. */
const DEFAULTS = { "index.number_of_replicas": "0", [TIER_PREFERENCE]: "data_frozen,data_cold,data_warm,data_hot" };

/** A mount is a restore that leaves the segments where they are. */
export function mountRequest({ index, name, succeeds, ...request }: Mount): RestoreRequest {
  return {
    ...request,
    mount: { name, succeeds },
    indices: [index],
    ignoreUnavailable: false,
    includeAliases: false,
    includeGlobalState: false,
    partial: false,
    settings: { ...DEFAULTS, ...request.settings },
    ignoredSettings: [...OUTDATED_SETTINGS, ...request.ignoredSettings],
  };
}
