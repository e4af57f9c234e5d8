import { buildAnalysis } from "../../analysis/index-analysis.js";
import type { Settings } from "../../base/settings.js";
import { aliasLookup } from "../../cluster/alias-lookup.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { checkIndexSettings, GENERATED_SETTINGS, indexSetting } from "../../cluster/index-settings.js";
import { parseAlias } from "../../cluster/metadata/alias-json.js";
import { checkAliases } from "../../cluster/metadata/aliases.js";
import { checkIndex } from "../../cluster/metadata/check-index.js";
import { checkShardLimit } from "../../cluster/metadata/shard-limit.js";
import { checkIndexName, invalidIndexName } from "../../cluster/names.js";
import { applyUpdate, changedNames } from "../../cluster/settings/flat-settings.js";
import type { RestoreRequest } from "./actions.js";
import { withGlobalState } from "./global-state.js";
import { cannotRestore, type PlannedIndex, type RestorePlan } from "./restore-plan.js";

/** Each index gets a new UUID, even over a closed one, so that no copy of the old data can pass for one of the new. */
export function addRestoredIndices(
  state: ClusterState,
  request: RestoreRequest,
  plan: RestorePlan,
  context: ChangeContext,
): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const restored = plan.indices.map((planned) => restoredIndex(state, request, plan, planned, context));
  const replaced = restored.flatMap(({ name }) => state.indices.get(name)?.uuid ?? []);
  let next = withIndices(state, restored);
  if (replaced.length > 0) next = { ...next, deletedIndices: [...next.deletedIndices, ...replaced] };
  checkAliases(next, new Set(restored.flatMap(({ aliases }) => [...aliases.keys()])));
  checkShardLimit(state, next, context);
  return plan.global ? withGlobalState(next, plan.global) : next;
}

function checkTarget(state: ClusterState, request: RestoreRequest, { target, terms }: PlannedIndex): void {
  checkIndexName(target);
  if (aliasLookup(state).has(target)) throw invalidIndexName(target, "already exists as alias");
  const existing = state.indices.get(target);
  const refuse = (problem: string): never => {
    throw cannotRestore(request, `cannot restore index [${target}] ${problem}`);
  };
  if (existing?.state === "open") {
    refuse(
      "because an open index with same name already exists in the cluster. Either close or delete the existing index " +
        "or restore the index under a different name by providing a rename pattern and replacement name",
    );
  }
  if (existing && existing.numberOfShards !== terms.length) {
    refuse(`with [${existing.numberOfShards}] shards from a snapshot of an index with [${terms.length}] shards`);
  }
}

function restoredSettings(request: RestoreRequest, original: Settings): Settings {
  const isFixed = (name: string): boolean => GENERATED_SETTINGS.includes(name) || indexSetting(name).scope === "final";
  const reset = applyUpdate(original, Object.fromEntries(request.ignoredSettings.map((pattern) => [pattern, null])));
  // A wildcard passes over what must stay. Naming it is a mistake.
  const kept = changedNames(original, reset).filter((name) => !request.ignoredSettings.includes(name) && isFixed(name));
  const settings = applyUpdate(
    { ...reset, ...Object.fromEntries(kept.map((name) => [name, original[name]])) },
    request.settings,
  );
  for (const name of changedNames(original, settings).filter(isFixed)) {
    throw cannotRestore(request, `cannot ${name in settings ? "modify" : "remove"} setting [${name}] on restore`);
  }
  checkIndexSettings(settings);
  buildAnalysis(settings);
  return settings;
}

function restoredIndex(
  state: ClusterState,
  request: RestoreRequest,
  { snapshot }: RestorePlan,
  planned: PlannedIndex,
  { newId }: ChangeContext,
): IndexMetadata {
  const { target, blob, stored, terms } = planned;
  checkTarget(state, request, planned);
  const settings = restoredSettings(request, stored.settings);
  const numberOfReplicas = Number(settings["index.number_of_replicas"] ?? 1);
  const uuid = newId();
  const index: IndexMetadata = {
    name: target,
    uuid,
    state: "open",
    numberOfShards: terms.length,
    numberOfReplicas,
    routingShards: stored.routingShards,
    settings: { ...settings, "index.uuid": uuid, "index.number_of_replicas": String(numberOfReplicas) },
    settingsVersion: 1,
    mapping: stored.mapping,
    mappingVersion: 1,
    aliases: request.includeAliases
      ? new Map(Object.entries(stored.aliases).map(([name, alias]) => [name, parseAlias(alias, name)]))
      : (state.indices.get(target)?.aliases ?? new Map()),
    primaryTerms: terms,
    inSync: terms.map(() => []),
    recoverySource: {
      type: "SNAPSHOT",
      repository: request.repository,
      snapshot: snapshot.name,
      snapshotUuid: snapshot.uuid,
      index: stored.name,
      blob,
      restoreUuid: request.id,
    },
  };
  checkIndex(index);
  return index;
}
