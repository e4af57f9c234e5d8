/** The cluster's persistent settings. Only those that the operator has set are ever unset. */
import { NO_ZONE, ZONE_ANNOTATION } from "../../resources/names.js";
import { listed, step, wait, type Finding } from "../finding.js";
import { UNKNOWN, type MasterView } from "../observed.js";
import { annotation, MANAGED_SETTINGS, record } from "../records.js";
import { isRecovering } from "../restart-checks.js";
import { lastingClaims, type Situation } from "../situation.js";
import { isAvailable } from "../slot.js";
import { isBeingEmptied, isOutdated } from "../tier.js";

type Value = string | readonly string[];

const AWARENESS = "cluster.routing.allocation.awareness.attributes";
const SAME_HOST = "cluster.routing.allocation.same_shard.host";
const MIN_DELAY = "cluster.routing.allocation.node_left.min_delay";
/** Enough to pull an image and attach a volume. A pod that takes longer has its shards rebuilt elsewhere. */
const RESTART_DELAY = "10m";

export function applySettings(situation: Situation): Finding[] {
  const { master, tiers, restore } = situation;
  const claims = lastingClaims(tiers.master.wanted);
  if (master === UNKNOWN || restore || claims.length === 0) return [];
  const managed = new Set(claims.flatMap((claim) => annotation(claim, MANAGED_SETTINGS)?.split(" ") ?? []));
  const wanted = wantedSettings(situation, master, managed);
  const removed = [...managed].filter((name) => !wanted.has(name) && Object.hasOwn(master.settings, name));

  // A name is recorded before it is set and until it is unset, so that a crash leaves no setting behind.
  const names = [...wanted.keys(), ...removed].sort().join(" ") || undefined;
  const records = claims
    .filter((claim) => annotation(claim, MANAGED_SETTINGS) !== names)
    .map((claim) =>
      step(
        record(claim, MANAGED_SETTINGS, names ?? null),
        "RecordingSettings",
        `Noting the settings on ${claim.metadata.name}`,
      ),
    );
  const changes = [
    ...[...wanted].filter(([name, value]) => managed.has(name) && String(master.settings[name]) !== String(value)),
    ...removed.map((name) => [name, null] as const),
  ];
  // The operator's own go apart, as the master refuses a whole request for one mistake in the spec.
  const isOwn = ([name]: readonly [string, unknown]): boolean => [AWARENESS, SAME_HOST, MIN_DELAY].includes(name);
  const puts = [changes.filter(isOwn), changes.filter((change) => !isOwn(change))]
    .filter((group) => group.length > 0)
    .map((group) => {
      const message = listed(
        group.map(([name, value]) => `${name} to ${value === null ? "its default" : String(value)}`),
      );
      return step(
        { kind: "putSettings", persistent: Object.fromEntries(group) },
        "ApplyingSettings",
        `Setting ${message}`,
      );
    });
  const isSettling = wanted.has(MIN_DELAY) && !(MIN_DELAY in (situation.spec.settings ?? {})) && isRecovering(master);
  const waits = isSettling ? [wait("ShardsRecovering", "The shards of a restarted pod are recovering")] : [];
  return [...records, ...puts, ...waits];
}

function wantedSettings(situation: Situation, master: MasterView, managed: ReadonlySet<string>): Map<string, Value> {
  const isOurs = (name: string): boolean => managed.has(name) && Object.hasOwn(master.settings, name);
  // A value that a person has set through the API is theirs.
  const isFree = (name: string): boolean => managed.has(name) || !Object.hasOwn(master.settings, name);
  const wanted = new Map<string, Value>();
  if (situation.spec.placement.sameHost === "Allow") wanted.set(SAME_HOST, "false");
  if (isFree(AWARENESS) && (haveZones(situation) ?? isOurs(AWARENESS))) wanted.set(AWARENESS, "zone");
  if (isFree(MIN_DELAY) && isRestartingData(situation, master, isOurs(MIN_DELAY))) wanted.set(MIN_DELAY, RESTART_DELAY);
  for (const [name, value] of Object.entries(situation.spec.settings ?? {})) {
    wanted.set(name, Array.isArray(value) ? value : String(value));
  }
  return wanted;
}

/** Under awareness a node without a zone gets no shards, so all must have one. Nothing while no pod says. */
function haveZones({ tiers }: Situation): boolean | undefined {
  const zones = [...tiers.hot.slots, ...tiers.warm.slots].flatMap(({ pod }) => annotation(pod, ZONE_ANNOTATION) ?? []);
  return zones.length === 0 ? undefined : !zones.includes(NO_ZONE);
}

/** From before the first data pod is restarted until the last one has its shards back. */
function isRestartingData({ tiers, spec }: Situation, master: MasterView, hasBegun: boolean): boolean {
  return [tiers.hot, tiers.warm].some(
    (tier) =>
      (!spec.rollout.paused && tier.slots.some((slot) => isOutdated(slot, tier.set) && !isBeingEmptied(tier, slot))) ||
      (hasBegun && (isRecovering(master) || !tier.wanted.every(isAvailable))),
  );
}

export function areShardsHeld({ master }: Situation): boolean {
  return master !== UNKNOWN && Object.hasOwn(master.settings, MIN_DELAY);
}
