import type { ClusterState } from "../../cluster/cluster-state.js";
import type { Committed } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import * as actions from "./actions.js";
import { isBeingDeleted } from "./job-changes.js";
import { concurrentOperation, repositoryRow } from "./records.js";
import type { Repositories } from "./repositories.js";
import { addRestoredIndices } from "./restore-change.js";
import { checkWhole, planRestore } from "./restore-plan.js";
import { snapshotSourceOf } from "./restore-progress.js";

export function serveRestores(master: MasterService, repositories: Repositories): void {
  master.answer(actions.previewRestore, (state, request) => preview(repositories, state, request));
  master.answer(actions.startRestore, (state, request) => restore(master, repositories, state, request));
}

async function preview(
  repositories: Repositories,
  state: ClusterState,
  request: actions.RestoreRequest,
): Promise<actions.RestorePreview> {
  const { snapshot, indices, streams } = await planRestore(await repositories.get(request.repository), request);
  const backing = new Set(streams.flatMap(({ stream }) => stream.indices));
  const aliases = request.includeAliases ? indices.flatMap(({ stored }) => Object.keys(stored.aliases)) : [];
  return {
    snapshotUuid: snapshot.uuid,
    sources: indices.map(({ stored }) => stored.dataStream ?? stored.name),
    targets: [
      // The privilege on a stream covers its new indices, but not one that they would replace.
      ...indices.map(({ target }) => target).filter((name) => !backing.has(name) || state.indices.has(name)),
      ...streams.map(({ target }) => target),
      ...aliases,
    ],
  };
}

async function restore(
  master: MasterService,
  repositories: Repositories,
  before: ClusterState,
  request: actions.RestoreRequest & { snapshotUuid?: string },
): Promise<Committed> {
  const { id, repository, snapshot } = request;
  const { deletions } = repositoryRow(before, repository);
  const source = await repositories.get(repository);
  const plan = await planRestore(source, request);
  for (const planned of plan.indices) {
    if (before.indices.get(planned.target)?.state === "close") await checkWhole(source, request, planned);
  }
  const { uuid } = plan.snapshot;
  const committed = await master.submit(`restore-snapshot [${snapshot}]`, (state, context) => {
    const isRepeated = [...state.indices.values()].some((index) => snapshotSourceOf(index)?.restoreUuid === id);
    if (isRepeated) return state;
    const mayBeGone =
      repositoryRow(state, repository).deletions !== deletions || isBeingDeleted(before, repository, uuid);
    if (mayBeGone || uuid !== (request.snapshotUuid ?? uuid)) {
      throw concurrentOperation(
        repository,
        snapshot,
        "cannot restore a snapshot while a snapshot deletion is in-progress",
      );
    }
    return addRestoredIndices(state, request, plan, context);
  });
  await master.leader?.delivered(committed.version);
  return committed;
}
