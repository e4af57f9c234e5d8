/**
 * A restore marks each index that it makes, in the change that makes it. So an operator that dies before it has noted
 * the start finds the marks, and does not start again.
 */
import type { z } from "zod";
import { RESTORE_ID_ANNOTATION, SNAPSHOT_RESTORE } from "../api/contents/snapshot-restore.js";
import { listed } from "../plan/finding.js";
import { contentModule, waiting, type ContentPlan, type Subject } from "./content-module.js";
import { flatSettings, type FlatSettings } from "./differences.js";

type Status = z.output<typeof SNAPSHOT_RESTORE.status>;
type Restore = Subject<z.output<typeof SNAPSHOT_RESTORE.spec>, Status>;

const MARK = "index.restore.id";

interface Snapshot {
  readonly snapshot: string;
  readonly state: string;
  readonly include_global_state?: boolean;
  readonly start_time_in_millis: number;
}

interface Copy {
  readonly index: string;
  readonly shard: string;
  readonly prirep: string;
  readonly state: string;
  readonly "unassigned.details": string | null;
}

interface Live {
  /** The snapshot of each index that bears the mark. */
  readonly restored: ReadonlyMap<string, string>;
  /** Asked for only once there are such indices. */
  readonly copies?: readonly Copy[];
  /** Asked for only before that. */
  readonly snapshots?: readonly Snapshot[];
}

/** The snapshot's name follows. */
function markOf({ resource: { metadata } }: Restore): string {
  return `${metadata.annotations?.[RESTORE_ID_ANNOTATION] ?? metadata.uid}/`;
}

function begin(subject: Restore, snapshots: readonly Snapshot[]): ContentPlan<Status> {
  const { spec } = subject.resource;
  // Those of the archive hold one index each, and no global state.
  const snapshot = snapshots
    .filter((each) => each.state === "SUCCESS" && (spec.snapshot !== undefined || each.include_global_state))
    .sort((a, b) => a.start_time_in_millis - b.start_time_in_millis)
    .at(-1)?.snapshot;
  if (snapshot === undefined) {
    const wanted = spec.snapshot === undefined ? "with the global state" : `named ${spec.snapshot}`;
    return {
      obstacle: waiting("NoSuchSnapshot", `No repository ${spec.repository} has a complete snapshot ${wanted}`),
    };
  }
  const body = {
    indices: spec.indices,
    rename_pattern: spec.renamePattern,
    rename_replacement: spec.renameReplacement,
    include_aliases: spec.includeAliases,
    include_global_state: spec.includeGlobalState,
    replace_closed_indices: spec.replaceClosedIndices,
    index_settings: { ...flatSettings(spec.indexSettings, "index."), [MARK]: markOf(subject) + snapshot },
    ignore_index_settings: spec.ignoreIndexSettings,
  };
  const path = `/_snapshot/${spec.repository}/${encodeURIComponent(snapshot)}/_restore`;
  const difference = `${snapshot} has not been restored`;
  return { changes: [{ request: { method: "POST", path, body }, difference, notes: { snapshot } }] };
}

function follow({ known }: Restore, { restored, copies = [] }: Live): ContentPlan<Status> {
  const snapshot = known.snapshot ?? [...restored.values()][0];
  const indexCount = Math.max(known.indexCount ?? 0, restored.size);
  const lacking = copies.filter(
    ({ index, prirep, state }) => restored.has(index) && prirep === "p" && !["STARTED", "RELOCATING"].includes(state),
  );
  const notes = { snapshot, indexCount, isFinished: lacking.length === 0 || undefined };
  const failed = lacking.find((copy) => copy["unassigned.details"]);
  if (failed) {
    const message = `[${failed.index}][${failed.shard}] will be tried again: ${failed["unassigned.details"]}`;
    return { changes: [], notes, obstacle: { phase: "Restoring", reason: "ShardFailed", message } };
  }
  if (lacking.length > 0) {
    const message = `Restoring ${listed([...new Set(lacking.map(({ index }) => index))].sort())}`;
    return { changes: [], notes, obstacle: { phase: "Restoring", reason: "Restoring", message } };
  }
  if (restored.size === indexCount) return { changes: [], notes };
  // A policy may have found them too old, or a person may have given up on a damaged one.
  const handedOver = `The restore has ended, but ${indexCount - restored.size} of its ${indexCount} indices were deleted meanwhile`;
  return { changes: [], notes, handedOver };
}

export const restores = contentModule({
  kind: SNAPSHOT_RESTORE,
  isNeededToStart: true,
  async observe(subject, { read }): Promise<Live> {
    const mark = markOf(subject);
    const path = `/_all/_settings/${MARK}?expand_wildcards=all&flat_settings=true`;
    const indices = await read<Record<string, { settings: FlatSettings }>>(path);
    const restored = new Map<string, string>();
    for (const [index, { settings }] of Object.entries(indices ?? {})) {
      const value = String(settings[MARK]);
      if (value.startsWith(mark)) restored.set(index, value.slice(mark.length));
    }
    if (restored.size > 0 || subject.known.snapshot !== undefined) {
      const copies = await read<Copy[]>("/_cat/shards?format=json&h=index,shard,prirep,state,unassigned.details");
      return { restored, copies };
    }
    const { repository, snapshot = "*" } = subject.resource.spec;
    const reply = await read<{ snapshots: Snapshot[] }>(
      `/_snapshot/${repository}/${encodeURIComponent(snapshot)}?index_names=false`,
    );
    return { restored, snapshots: reply?.snapshots ?? [] };
  },
  plan: (subject, live) => (live.snapshots ? begin(subject, live.snapshots) : follow(subject, live)),
  removals: () => [],
  isFinished: ({ isFinished }) => isFinished === true,
});
