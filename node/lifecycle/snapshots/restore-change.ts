import { buildAnalysis } from "../../analysis/index-analysis.js";
import type { Settings } from "../../base/settings.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { DATA_STREAMS, streamsOf } from "../../cluster/data-streams.js";
import { checkIndexSettings, GENERATED_SETTINGS, indexSetting } from "../../cluster/index-settings.js";
import { parseAlias } from "../../cluster/metadata/alias-json.js";
import { checkAliases } from "../../cluster/metadata/aliases.js";
import { checkIndex } from "../../cluster/metadata/check-index.js";
import { checkNewName } from "../../cluster/metadata/create-index.js";
import { checkShardLimit } from "../../cluster/metadata/shard-limit.js";
import { keepSuperseded } from "../../cluster/metadata/supersede.js";
import { applyUpdate, changedNames } from "../../cluster/settings/flat-settings.js";
import type { SnapshotName } from "../../cluster/snapshot-jobs.js";
import { checkNotInSnapshot } from "../../cluster/snapshot-jobs.js";
import { withRow } from "../../cluster/tables.js";
import type { RestoreRequest } from "./actions.js";
import { withGlobalState } from "./global-state.js";
import { cannotRestore, type RestoredStream } from "./restore-names.js";
import type { PlannedIndex, RestorePlan } from "./restore-plan.js";

/** Each index gets a new UUID, even over a closed one, so that no copy of the old data can pass for one of the new. */
export function addRestoredIndices(
  state: ClusterState,
  request: RestoreRequest,
  plan: RestorePlan,
  context: ChangeContext,
): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const restored = plan.indices.map((planned) => restoredIndex(state, request, plan, planned, context));
  const replaced = restored.flatMap(({ name }) => state.indices.get(name) ?? []);
  checkNotInSnapshot(
    state,
    replaced.map(({ uuid }) => uuid),
    "delete",
  );
  let next = withIndices(state, restored);
  // What is put aside is on its way out, and must not keep a full cluster from being restored.
  checkShardLimit(state, next, context);
  next = keepSuperseded(next, replaced);
  for (const restoredStream of plan.streams) {
    checkStream(next, request, restoredStream);
    next = withRow(next, DATA_STREAMS, restoredStream.target, restoredStream.stream);
  }
  checkAliases(next, new Set(restored.flatMap(({ aliases }) => [...aliases.keys()])));
  return plan.global ? withGlobalState(next, plan.global) : next;
}

/** One that exists may be replaced, if every one of its indices is. */
function checkStream(state: ClusterState, request: RestoreRequest, { target, stream }: RestoredStream): void {
  const existing = streamsOf(state).get(target);
  if (!existing) return checkNewName(state, target);
  const extra = existing.indices.find((name) => !stream.indices.includes(name));
  if (extra === undefined) return;
  throw cannotRestore(request, `cannot restore data stream [${target}], which has [${extra}] now; delete it or rename`);
}

function checkTarget(state: ClusterState, request: RestoreRequest, { target, terms }: PlannedIndex): void {
  const existing = state.indices.get(target);
  if (!existing || request.mount) checkNewName(state, target);
  const refuse = (problem: string): never => {
    throw cannotRestore(request, `cannot restore index [${target}] ${problem}`);
  };
  if (existing?.state === "open") {
    refuse(
      "because an open index with same name already exists in the cluster. Either close or delete the existing index " +
        "or restore the index under a different name by providing a rename pattern and replacement name",
    );
  }
  if (existing && request.keepsClosed) refuse("because a closed index with that name exists, and may not be replaced");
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

/** How Elasticsearch's tools recognise a mounted index. Nothing here reads them. */
function mountSettings({ repository }: RestoreRequest, { name, uuid }: SnapshotName, index: string): Settings {
  return {
    "index.blocks.write": "true",
    "index.store.type": "snapshot",
    "index.store.snapshot.partial": "true",
    "index.store.snapshot.repository_name": repository,
    "index.store.snapshot.snapshot_name": name,
    "index.store.snapshot.snapshot_uuid": uuid,
    "index.store.snapshot.index_name": index,
  };
}

/** The stream and the aliases through which a restored index is reached. */
function membershipOf(
  state: ClusterState,
  request: RestoreRequest,
  streams: readonly RestoredStream[],
  { target, stored }: PlannedIndex,
): Pick<IndexMetadata, "aliases" | "dataStream"> {
  const existing = state.indices.get(target);
  const restoredStream = streams.find(({ stream }) => stream.indices.includes(target))?.target;
  const dataStream = restoredStream ?? existing?.dataStream;
  if (existing?.dataStream !== undefined && existing.dataStream !== dataStream) {
    throw cannotRestore(request, `cannot restore index [${target}], which backs data stream [${existing.dataStream}]`);
  }
  // All of a stream's indices have the same aliases, and one that is restored alone has none of the stream's.
  const isPartOfStream = restoredStream === undefined && (dataStream ?? stored.dataStream) !== undefined;
  if (request.includeAliases && !isPartOfStream) {
    const aliases = Object.entries(stored.aliases).map(([name, alias]) => [name, parseAlias(alias, name)] as const);
    return { dataStream, aliases: new Map(aliases) };
  }
  const sibling = restoredStream === undefined ? undefined : streamsOf(state).get(restoredStream)?.indices[0];
  return { dataStream, aliases: state.indices.get(sibling ?? target)?.aliases ?? new Map() };
}

function restoredIndex(
  state: ClusterState,
  request: RestoreRequest,
  { snapshot, streams }: RestorePlan,
  planned: PlannedIndex,
  { newId }: ChangeContext,
): IndexMetadata {
  const { target, blob, stored, terms } = planned;
  checkTarget(state, request, planned);
  const settings = restoredSettings(request, stored.settings);
  const numberOfReplicas = Number(settings["index.number_of_replicas"] ?? 1);
  const uuid = newId();
  const existing = state.indices.get(target);
  const mounted = request.mount?.succeeds ? "owner" : request.mount || stored.isMounted ? "guest" : undefined;
  const index: IndexMetadata = {
    name: target,
    uuid,
    state: "open",
    numberOfShards: terms.length,
    numberOfReplicas,
    routingShards: stored.routingShards,
    settings: {
      ...settings,
      ...(mounted && mountSettings(request, snapshot, stored.name)),
      "index.uuid": uuid,
      "index.number_of_replicas": String(numberOfReplicas),
    },
    settingsVersion: 1,
    mapping: stored.mapping,
    mappingVersion: 1,
    ...membershipOf(state, request, streams, planned),
    rolledOverAt: stored.rolledOverAt,
    succeeds: request.mount?.succeeds,
    // A restore that has failed hands on what it was to replace.
    supersedes: existing && [existing.uuid, ...(existing.supersedes ?? [])],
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
      mounted,
    },
  };
  checkIndex(index);
  return index;
}
