/** A repository, and the schedule that has its name. */
import type { z } from "zod";
import { SNAPSHOT_REPOSITORY } from "../api/contents/snapshot-repository.js";
import { contentModule, refused, type Change, type JsonObject, type Obstacle } from "./content-module.js";
import { slmSchedule } from "./cron.js";
import { flatSettings, putIfDifferent } from "./differences.js";

type Spec = z.output<typeof SNAPSHOT_REPOSITORY.spec>;

interface Run {
  readonly snapshot_name: string;
  readonly time: number;
  readonly details?: string;
}

interface Schedule {
  readonly policy: JsonObject;
  readonly last_success?: Run;
  readonly last_failure?: Run;
}

function definitionOf({ s3, fs, settings, readOnly }: Spec): JsonObject {
  const { basePath, ...rest } = s3 ?? {};
  const own = { ...fs, ...rest, base_path: basePath, readonly: readOnly || undefined };
  return { type: s3 ? "s3" : "fs", settings: { ...flatSettings(settings), ...flatSettings(own) } };
}

function scheduleOf(name: string, schedule: string, { indices, keep, keepAtLeast, expireAfter }: Spec): JsonObject {
  const retention = { max_count: keep, min_count: keepAtLeast, expire_after: expireAfter };
  return { name: "<scheduled-{now/d}>", schedule, repository: name, config: { indices }, retention };
}

function failureOf({ last_success: success, last_failure: failure }: Schedule): Obstacle | undefined {
  if (!failure || failure.time < (success?.time ?? 0)) return undefined;
  return { phase: "Failed", reason: "SnapshotFailed", message: `${failure.snapshot_name}: ${failure.details}` };
}

export const repositories = contentModule({
  kind: SNAPSHOT_REPOSITORY,
  isNeededToStart: true,
  async observe({ name }, { read }) {
    const [repositories, schedules] = await Promise.all([
      read<Record<string, JsonObject>>(`/_snapshot/${name}`),
      read<Record<string, Schedule>>(`/_slm/policy/${name}`),
    ]);
    const found = repositories?.[name];
    return { repository: found && { ...found, settings: flatSettings(found.settings) }, schedule: schedules?.[name] };
  },
  plan({ name, known, resource: { spec } }, live) {
    const path = `/_slm/policy/${name}`;
    const changes: Change<{ hasSchedule: boolean }>[] = [
      ...putIfDifferent("the repository", `/_snapshot/${name}`, live.repository, definitionOf(spec)),
    ];
    if (spec.schedule === undefined) {
      if (known.hasSchedule && live.schedule)
        changes.unshift({ request: { method: "DELETE", path }, difference: "the schedule is no longer wanted" });
      return { changes, notes: { hasSchedule: undefined } };
    }
    const schedule = slmSchedule(spec.schedule);
    if (schedule === undefined)
      return { obstacle: refused("InvalidSpec", "spec.schedule may name days of the month or of the week, not both") };
    const puts = putIfDifferent("the schedule", path, live.schedule?.policy, scheduleOf(name, schedule, spec));
    const last = live.schedule?.last_success;
    return {
      changes: [...changes, ...puts.map((put) => ({ ...put, notes: { hasSchedule: true } }))],
      obstacle: live.schedule && failureOf(live.schedule),
      notes: {
        hasSchedule: true,
        lastSnapshot: last?.snapshot_name,
        lastSnapshotTime: last && new Date(last.time).toISOString(),
      },
    };
  },
  removals: ({ name, known }) => [...(known.hasSchedule ? [`/_slm/policy/${name}`] : []), `/_snapshot/${name}`],
  mayStayInUse: true,
});
