import { contentError, illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";
import { parseDuration } from "../../base/units.js";
import { checkCoarser } from "../rollup/target.js";
import { ACTIONS } from "./actions.js";
import type { Step } from "./step.js";
import { PHASES, type PhaseDefinition, type PhaseName, type PolicyDefinition } from "./tables.js";

/** The others would act on an index that still takes writes. */
const HOT_WITHOUT_ROLLOVER = ["set_priority", "unfollow", "rollover"];
const NOT_AFTER_ARCHIVING = ["forcemerge", "freeze", "shrink", "downsample"];

export interface PlannedAction {
  readonly name: string;
  readonly steps: readonly Step[];
}

/** An index moves to its phase's tier, unless the phase says where it goes. */
function withDefaults(phase: PhaseName, actions: PhaseDefinition["actions"]): PhaseDefinition["actions"] {
  const { allocate = {} } = actions;
  const hasFilters = [allocate.require, allocate.include, allocate.exclude].some(
    (each) => Object.keys(each ?? {}).length,
  );
  const migrates = ACTIONS.get("migrate")!.phases.includes(phase) && !hasFilters && !actions.searchable_snapshot;
  return migrates ? { migrate: {}, ...actions } : actions;
}

/** The actions that have something to do, in order. Throws a 400 for a bad option. */
export function planPhase(phase: PhaseName, definition: PhaseDefinition): PlannedAction[] {
  const actions = withDefaults(phase, definition.actions);
  return [...ACTIONS].flatMap(([name, action]) => {
    if (!Object.hasOwn(actions, name)) return [];
    const options = new JsonFields(actions[name], name, contentError);
    const steps = action.steps(options, phase);
    options.finish();
    return steps.length > 0 ? { name, steps } : [];
  });
}

export function minAgeOf({ min_age }: PhaseDefinition): number {
  return parseDuration(min_age, "min_age");
}

function parsePhase(phase: PhaseName, json: JsonObject): PhaseDefinition {
  const fields = new JsonFields(json, phase, contentError);
  const actions = (fields.object("actions") ?? {}) as PhaseDefinition["actions"];
  const definition = { min_age: fields.string("min_age") ?? "0ms", actions };
  fields.finish();
  if (minAgeOf(definition) < 0) throw illegalArgument(`[min_age] of phase [${phase}] must not be negative`);
  for (const name of Object.keys(actions)) {
    const action = ACTIONS.get(name);
    if (!action)
      throw contentError(`[actions] unknown field [${name}]: it is misspelt, or Trawl does not implement it`);
    if (!action.phases.includes(phase)) throw illegalArgument(`invalid action [${name}] defined in phase [${phase}]`);
  }
  planPhase(phase, definition);
  return definition;
}

function checkSequence(phases: readonly (readonly [PhaseName, PhaseDefinition])[]): void {
  phases.forEach(([phase, definition], position) => {
    const names = Object.keys(definition.actions);
    const premature = names.filter((name) => !HOT_WITHOUT_ROLLOVER.includes(name));
    if (phase === "hot" && !names.includes("rollover") && premature.length > 0) {
      throw illegalArgument(
        `the [${premature.join(", ")}] action(s) may not be used in the [hot] phase without an accompanying [rollover] action`,
      );
    }
    for (const [earlier, other] of phases.slice(0, position)) {
      if (minAgeOf(definition) > 0 && minAgeOf(definition) < minAgeOf(other)) {
        throw illegalArgument(
          `Your policy is configured to run the ${phase} phase (min_age: ${definition.min_age}) before the ${earlier} ` +
            `phase (min_age: ${other.min_age}). You should change the phase timing so that the phases will execute in ` +
            "the order of hot, warm, then cold.",
        );
      }
      const [finer, coarser] = [other, definition].map(({ actions }) => actions.downsample?.fixed_interval);
      if (finer && coarser) checkCoarser(finer as string, coarser as string);
      const late = names.filter((name) => NOT_AFTER_ARCHIVING.includes(name));
      if (other.actions.searchable_snapshot && late.length > 0) {
        throw illegalArgument(
          `phase [${phase}] defines [${late.join(", ")}], which may not follow [searchable_snapshot]`,
        );
      }
    }
  });
}

export function parsePolicy(json: Json | undefined): PolicyDefinition {
  const body = new JsonFields(json, "put_lifecycle_request", contentError);
  const fields = new JsonFields(body.object("policy") ?? body.missing("policy"), "policy", contentError);
  body.finish();
  const given = new JsonFields(fields.object("phases") ?? fields.missing("phases"), "phases", contentError);
  const unknown = Object.keys(given.source).find((name) => !PHASES.includes(name as PhaseName));
  if (unknown !== undefined) throw illegalArgument(`Timeseries lifecycle does not support phase [${unknown}]`);
  const phases = PHASES.flatMap((phase) => {
    const definition = given.object(phase);
    return definition ? [[phase, parsePhase(phase, definition)] as const] : [];
  });
  checkSequence(phases);
  const policy = {
    phases: Object.fromEntries(phases),
    meta: fields.object("_meta"),
    deprecated: fields.boolean("deprecated"),
  };
  fields.finish();
  return policy;
}
