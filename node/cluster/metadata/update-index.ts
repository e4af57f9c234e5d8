import { buildAnalysis } from "../../analysis/index-analysis.js";
import { illegalArgument } from "../../base/errors.js";
import { mergeMapping } from "../../mapping/merge-mapping.js";
import { checkBlocks, checkClusterBlocks, refusedByFollower } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { indicesByUuid } from "../index-lookup.js";
import { checkIndexSettings, GENERATED_SETTINGS, indexSetting } from "../index-settings.js";
import type { PutMappingRequest, UpdateSettingsRequest } from "../master-actions.js";
import { applyUpdate, changedNames } from "../settings/flat-settings.js";
import { checkIndex } from "./check-index.js";
import { restartShards } from "./index-lifecycle.js";
import { checkShardLimit } from "./shard-limit.js";
import { checkEndTime, checkTimeSeries } from "./time-series.js";

export function changeMapping(state: ClusterState, request: PutMappingRequest): ClusterState {
  const changed = indicesByUuid(state, request.indexUuids).map((index) => {
    checkBlocks(state, index, "metadata_write");
    const mapping = mergeMapping(index.mapping, request.mapping, index.settings);
    if (mapping !== index.mapping) checkTimeSeries({ ...index, mapping });
    if (index.following && mapping !== index.mapping) throw refusedByFollower(index, "change the mapping of");
    return mapping === index.mapping ? index : { ...index, mapping, mappingVersion: index.mappingVersion + 1 };
  });
  return withIndices(state, changed);
}

export function changeSettings(
  state: ClusterState,
  request: UpdateSettingsRequest,
  context: ChangeContext,
): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  checkIndexSettings(applyUpdate({}, request.settings));
  const restarted: string[] = [];
  const changed = indicesByUuid(state, request.indexUuids).map((index) => {
    const updated = withUpdatedSettings(index, request);
    const names = changedNames(index.settings, updated.settings);
    if (names.length === 0) return index;
    // A block must not prevent its own removal.
    if (!names.every((name) => name.startsWith("index.blocks."))) checkBlocks(state, index, "metadata_write");
    if (needsRestart(index, names, request)) restarted.push(index.uuid);
    buildAnalysis(updated.settings);
    checkIndex(updated);
    checkEndTime(index.settings, updated.settings);
    return updated;
  });
  const next = restartShards(withIndices(state, changed), restarted);
  checkShardLimit(state, next, context);
  return next;
}

function withUpdatedSettings(index: IndexMetadata, request: UpdateSettingsRequest): IndexMetadata {
  const update = Object.entries(request.settings).filter(
    ([name]) => !(request.preserveExisting && name in index.settings),
  );
  const kept = [...GENERATED_SETTINGS, "index.creation_date"].map((name) => [name, index.settings[name]] as const);
  const settings = applyUpdate(index.settings, Object.fromEntries([...update, ...kept]));
  const numberOfReplicas = Number(settings["index.number_of_replicas"] ?? 1);
  return {
    ...index,
    numberOfReplicas,
    settings: { ...settings, "index.number_of_replicas": String(numberOfReplicas) },
    settingsVersion: index.settingsVersion + 1,
  };
}

/** Throws if these settings may not change on this index now. */
function needsRestart(index: IndexMetadata, names: readonly string[], { reopen }: UpdateSettingsRequest): boolean {
  const final = names.find((name) => indexSetting(name).scope === "final");
  if (final) throw illegalArgument(`final ${index.name} setting [${final}], not updateable`);
  const fixed = index.state === "open" ? names.filter((name) => indexSetting(name).scope === "static") : [];
  if (fixed.length === 0 || reopen) return fixed.length > 0;
  throw illegalArgument(
    `Can't update non dynamic settings [[${fixed.join(", ")}]] for open indices [[${index.name}/${index.uuid}]] ` +
      "unless the `reopen` query parameter is set to true",
  );
}
