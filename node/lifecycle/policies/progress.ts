/** Where an index is in its life, and how old it is. */
import { createHash } from "node:crypto";
import { illegalArgument } from "../../base/errors.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { COMPLETE, type Progress, type StepKey } from "./tables.js";

const RUN_ID_LENGTH = 6;
const DATED_NAME = /^.*-(\d{4})\.(\d\d)\.(\d\d)(?:-\d+)?$/s;

export const NEW: StepKey = { phase: "new", action: COMPLETE, step: COMPLETE };

/** What a phase's `min_age` counts from. Throws if it is to be read from a name that holds no date. */
export function lifecycleDate({ name, settings, rolledOverAt }: IndexMetadata): number {
  const given = Number(settings["index.lifecycle.origination_date"] ?? -1);
  if (given >= 0) return given;
  if (settings["index.lifecycle.parse_origination_date"] !== "true") {
    return rolledOverAt ?? Number(settings["index.creation_date"]);
  }
  const date = Date.parse(DATED_NAME.exec(name)?.slice(1).join("-") ?? "");
  if (Number.isNaN(date))
    throw illegalArgument(`index name [${name}] does not match pattern '^.*-{yyyy.MM.dd}(-\\d+)?$'`);
  return date;
}

export function describeKey({ phase, action, step }: StepKey): string {
  return `${phase}/${action}/${step}`;
}

/** The progress on entering a step. With `anew`, even the same action counts as entered again. */
export function entering(
  from: Pick<Progress, "origin"> & Partial<Progress>,
  { phase, action, step }: StepKey,
  { now, newId }: Pick<ChangeContext, "now" | "newId">,
  anew = false,
): Progress {
  const samePhase = from.phase === phase;
  const sameAction = samePhase && from.action === action && !anew;
  return {
    origin: from.origin,
    cached: from.cached,
    phase,
    action,
    step,
    phaseAt: samePhase ? from.phaseAt! : now,
    actionAt: sameAction ? from.actionAt! : now,
    stepAt: now,
    runId: sameAction ? from.runId! : createHash("sha256").update(newId()).digest("hex").slice(0, RUN_ID_LENGTH),
  };
}
