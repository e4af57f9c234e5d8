/** How an index gets from step to step and from phase to phase. All of it is pure. */
import { isDeepStrictEqual } from "node:util";
import { TrawlError } from "../../base/errors.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { removeIndices } from "../../cluster/metadata/index-lifecycle.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import { minAgeOf, planPhase, type PlannedAction } from "./policy-json.js";
import { entering, lifecycleDate, NEW } from "./progress.js";
import type { Step } from "./step.js";
import { COMPLETE, PHASES, POLICIES, policyNameOf, PROGRESS } from "./tables.js";
import type { CachedPhase, PhaseDefinition, PhaseName, Policy, Progress, StepKey } from "./tables.js";

type Moment = Pick<ChangeContext, "now" | "newId">;

const plans = new WeakMap<PhaseDefinition, PlannedAction[]>();

export function planOf({ phase, cached }: Pick<Progress, "phase" | "cached">): PlannedAction[] {
  if (phase === "new" || !cached) return [];
  const plan = plans.get(cached.definition) ?? planPhase(phase, cached.definition);
  plans.set(cached.definition, plan);
  return plan;
}

/** Nothing once the phase is complete. */
export function currentStep(progress: Progress): Step | undefined {
  const action = planOf(progress).find(({ name }) => name === progress.action);
  return action?.steps.find(({ name }) => name === progress.step);
}

export function startOf(phase: StepKey["phase"], action: PlannedAction | undefined): StepKey {
  return { phase, action: action?.name ?? COMPLETE, step: action?.steps[0].name ?? COMPLETE };
}

/** The step after the current one, or with `skipsAction`, after all of its action's. */
export function nextKey(progress: Progress, skipsAction: boolean): StepKey {
  const { phase, action } = progress;
  const plan = planOf(progress);
  const position = plan.findIndex(({ name }) => name === action);
  const { steps } = plan[position];
  const step = skipsAction ? undefined : steps.at(steps.findIndex(({ name }) => name === progress.step) + 1);
  return step ? { phase, action, step: step.name } : startOf(phase, plan.at(position + 1));
}

export function cachePhase(name: string, policy: Policy, phase: PhaseName): CachedPhase | undefined {
  const { version, modifiedAt, scope, phases } = policy;
  return phases[phase] && { policy: name, version, modifiedAt, scope, definition: phases[phase] };
}

function nextPhase(policy: Policy, { phase }: StepKey): PhaseName | undefined {
  return PHASES.slice(PHASES.indexOf(phase as PhaseName) + 1).find((name) => policy.phases[name]);
}

/** A changed phase is taken up if it has the same actions. The current one starts again if its options differ. */
function refreshed(progress: Progress, name: string, policy: Policy, moment: Moment): Progress {
  const { phase, action, cached } = progress;
  if (phase === "new" || (cached?.policy === name && cached.version === policy.version)) return progress;
  const fresh = { ...progress, cached: cachePhase(name, policy, phase) };
  const [before, after] = [progress, fresh].map((each) => planOf(each).map((planned) => planned.name));
  if (!fresh.cached || !isDeepStrictEqual(before, after)) return progress;
  if (isDeepStrictEqual(cached?.definition.actions[action], fresh.cached.definition.actions[action])) return fresh;
  const restarted = planOf(fresh).find((planned) => planned.name === action);
  return entering(fresh, startOf(phase, restarted), moment, true);
}

function waiting(progress: Progress, waitingFor: string | undefined): Progress {
  return progress.waitingFor === waitingFor ? progress : { ...progress, waitingFor };
}

function advanced(state: ClusterState, index: IndexMetadata, known: Progress | undefined, moment: Moment): Progress {
  const progress = known ?? entering({ origin: index.name }, NEW, moment);
  const name = policyNameOf(index)!;
  const policy = rowsOf(state, POLICIES).get(name);
  if (!policy) return waiting(progress, `policy [${name}] does not exist`);
  if (progress.action !== COMPLETE) return refreshed(progress, name, policy, moment);
  const phase = nextPhase(policy, progress);
  if (!phase) return waiting(progress, undefined);
  const cached = cachePhase(name, policy, phase)!;
  try {
    const minAge = minAgeOf(cached.definition);
    if (minAge > 0 && moment.now - lifecycleDate(index) < minAge) {
      return waiting(progress, `phase [${phase}] begins at the age of [${cached.definition.min_age}]`);
    }
  } catch (error) {
    return waiting(progress, TrawlError.from(error).message);
  }
  return entering({ ...progress, cached }, startOf(phase, planOf({ phase, cached }).at(0)), moment);
}

export function isManaged(index: IndexMetadata): boolean {
  return policyNameOf(index) !== undefined && index.succeeds === undefined;
}

/** Takes on and lets go of indices, starts the phases that are due, and deletes successors that were abandoned. */
export function reconcile(before: ClusterState, moment: Moment): ClusterState {
  let state = before;
  const gone = new Set(rowsOf(state, PROGRESS).keys());
  for (const index of before.indices.values()) {
    if (!isManaged(index)) continue;
    gone.delete(index.uuid);
    state = withRow(
      state,
      PROGRESS,
      index.uuid,
      advanced(state, index, rowsOf(state, PROGRESS).get(index.uuid), moment),
    );
  }
  for (const uuid of gone) state = withRow(state, PROGRESS, uuid, undefined);
  for (const { uuid, succeeds } of before.indices.values()) {
    if (!succeeds || rowsOf(state, PROGRESS).get(succeeds.uuid)?.runId === succeeds.runId) continue;
    try {
      state = removeIndices(state, { indexUuids: [uuid] });
    } catch (error) {
      // A block or a running snapshot keeps it for now, which must not hold up the other indices.
      if (!(error instanceof TrawlError)) throw error;
    }
  }
  return state;
}
