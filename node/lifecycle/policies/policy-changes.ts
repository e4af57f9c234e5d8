/** What users may ask of the master about policies. */
import { isDeepStrictEqual } from "node:util";
import { illegalArgument, resourceNotFound, type TrawlError } from "../../base/errors.js";
import { parseJson, stringifyJson, type Json } from "../../base/json.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { indicesByUuid } from "../../cluster/index-lookup.js";
import { onceOnlyAction, type IndicesRequest } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import { changeSettings } from "../../cluster/metadata/update-index.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import { describeKey, entering } from "./progress.js";
import { COMPLETE, isStopped, POLICIES, policyNameOf, PROGRESS, SWITCHES } from "./tables.js";
import type { PhaseName, PolicyDefinition, Progress, StepKey } from "./tables.js";
import { cachePhase, currentStep, planOf, startOf } from "./transitions.js";

interface PutPolicy {
  readonly name: string;
  readonly policy: PolicyDefinition;
}

export interface MoveRequest extends IndicesRequest {
  readonly from: Record<keyof StepKey, string>;
  readonly to: { readonly phase: PhaseName; readonly action?: string; readonly step?: string };
}

export const putPolicy = onceOnlyAction<PutPolicy>("put-lifecycle-policy");
export const deletePolicy = onceOnlyAction<{ readonly name: string }>("delete-lifecycle-policy");
export const setStopped = onceOnlyAction<boolean>("set-lifecycle-stopped");
export const removePolicy = onceOnlyAction<IndicesRequest>("remove-lifecycle-policy");
export const retryStep = onceOnlyAction<IndicesRequest>("retry-lifecycle-step");
export const moveToStep = onceOnlyAction<MoveRequest>("move-to-lifecycle-step");

export function policyNotFound(name: string): TrawlError {
  return resourceNotFound(`Lifecycle policy not found: ${name}`);
}

/** An unchanged policy keeps its version. */
export function addPolicy(state: ClusterState, { name, policy }: PutPolicy, { now }: ChangeContext): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const known = rowsOf(state, POLICIES).get(name);
  const asStored = ({ phases, meta, deprecated, scope }: PolicyDefinition): Json =>
    parseJson(stringifyJson({ phases, meta, deprecated, scope }));
  if (known && isDeepStrictEqual(asStored(known), asStored(policy))) return state;
  return withRow(state, POLICIES, name, { ...policy, version: (known?.version ?? 0) + 1, modifiedAt: now });
}

function dropPolicy(state: ClusterState, { name }: { name: string }): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  if (!rowsOf(state, POLICIES).has(name)) throw policyNotFound(name);
  const users = [...state.indices.values()].filter((index) => policyNameOf(index) === name).map((index) => index.name);
  if (users.length === 0) return withRow(state, POLICIES, name, undefined);
  throw illegalArgument(`Cannot delete policy [${name}]. It is in use by one or more indices: [${users.join(", ")}]`);
}

function detach(before: ClusterState, { indexUuids }: IndicesRequest, context: ChangeContext): ClusterState {
  const names = ["name", "rollover_alias", "indexing_complete"];
  const settings = Object.fromEntries(names.map((name) => [`index.lifecycle.${name}`, null]));
  const state = changeSettings(before, { indexUuids, settings }, context);
  return indexUuids.reduce((next, uuid) => withRow(next, PROGRESS, uuid, undefined), state);
}

function retry(before: ClusterState, { indexUuids }: IndicesRequest, context: ChangeContext): ClusterState {
  return indicesByUuid(before, indexUuids).reduce((state, { name, uuid }) => {
    const progress = rowsOf(state, PROGRESS).get(uuid);
    if (progress?.failure) return withRow(state, PROGRESS, uuid, entering(progress, progress, context));
    throw illegalArgument(
      `cannot retry an action for an index [${name}] that has not encountered an error when running a Lifecycle Policy`,
    );
  }, before);
}

/** As `explain` shows it. */
export function shownKey({ phase, action, step, failure }: Progress): StepKey {
  return { phase, action, step: failure ? "ERROR" : step };
}

function move(state: ClusterState, { indexUuids, from, to }: MoveRequest, context: ChangeContext): ClusterState {
  const [index] = indicesByUuid(state, indexUuids);
  const name = policyNameOf(index) ?? "";
  const [progress, policy] = [rowsOf(state, PROGRESS).get(index.uuid), rowsOf(state, POLICIES).get(name)];
  if (!progress || !policy) {
    throw illegalArgument(`index [${index.name}] is not associated with an Index Lifecycle Policy`);
  }
  const [expected, actual] = [describeKey(from as StepKey), describeKey(shownKey(progress))];
  if (expected !== actual) {
    throw illegalArgument(`index [${index.name}] is not on current step [${expected}], currently: [${actual}]`);
  }
  const target = { ...progress, phase: to.phase, cached: cachePhase(name, policy, to.phase) };
  const action = planOf(target).find((planned) => planned.name === (to.action ?? planned.name));
  const first = startOf(to.phase, action);
  const key = { ...first, action: to.action ?? first.action, step: to.step ?? first.step };
  const exists = (key.action === COMPLETE && key.step === COMPLETE) || currentStep({ ...target, ...key });
  if (!target.cached || !exists) {
    throw illegalArgument(`step [${describeKey(key)}] for index [${index.name}] with policy [${name}] does not exist`);
  }
  return withRow(state, PROGRESS, index.uuid, entering({ ...progress, cached: target.cached }, key, context));
}

export function servePolicies(service: MasterService): void {
  service.serve(putPolicy, addPolicy);
  service.serve(deletePolicy, dropPolicy);
  service.serve(setStopped, (state, stopped) =>
    stopped === isStopped(state) ? state : withRow(state, SWITCHES, "stopped", stopped ? {} : undefined),
  );
  service.serve(removePolicy, detach);
  service.serve(retryStep, retry);
  service.serve(moveToStep, move);
}
