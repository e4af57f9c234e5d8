/** Which of a leader's index settings its follower has. */
import { illegalArgument } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { TIER_PREFERENCE } from "../../cluster/allocation/tiers.js";
import { GENERATED_SETTINGS } from "../../cluster/index-settings.js";
import { applyUpdate, type SettingsUpdate } from "../../cluster/settings/flat-settings.js";

/** They are about the leader's nodes or its past. */
const NEVER_COPIED = [
  ...GENERATED_SETTINGS,
  ...["index.blocks.*", "index.resize.*", "index.store.*", "index.routing.allocation.*", "index.routing.rebalance.*"],
];

/** They change no result. A follower starts with the leader's, and then has its own. */
const COPIED_ONCE = [
  TIER_PREFERENCE,
  ...[
    "index.number_of_replicas",
    "index.auto_expand_replicas",
    "index.write.*",
    "index.unassigned.*",
    "index.priority",
  ],
  ...["index.refresh_interval", "index.max_refresh_listeners", "index.codec", "index.translog.*", "index.merge.*"],
  ...["index.lifecycle.name", "index.lifecycle.rollover_alias", "index.shrink.*", "index.allocation.*"],
  ...["index.search.slowlog.*", "index.indexing.slowlog.*", "index.search.idle.*", "index.*.cache.*"],
];

const isLocal = (name: string): boolean =>
  matchesAnyWildcard(NEVER_COPIED, name) || matchesAnyWildcard(COPIED_ONCE, name);

function picked(settings: Settings, isWanted: (name: string) => boolean): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => isWanted(name)));
}

export function checkOverrides(overrides: SettingsUpdate): void {
  const carried = Object.keys(overrides).filter((name) => !isLocal(name));
  if (carried.length === 0) return;
  throw illegalArgument(`can not put follower index that could override leader settings [${carried.join(", ")}]`);
}

export function firstSettings(leader: Settings, overrides: SettingsUpdate): Settings {
  checkOverrides(overrides);
  return applyUpdate(
    picked(leader, (name) => matchesAnyWildcard(COPIED_ONCE, name) || !isLocal(name)),
    overrides,
  );
}

/** The follower's own settings, and the leader's for all the rest. */
export function carriedSettings(leader: Settings, follower: Settings): Settings {
  return { ...picked(leader, (name) => !isLocal(name)), ...picked(follower, isLocal) };
}
