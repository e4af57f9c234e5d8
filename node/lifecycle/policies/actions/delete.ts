import type { ChangeContext } from "../../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { backingIndices, isWriteIndex } from "../../../cluster/data-streams.js";
import { removeStreams } from "../../../cluster/metadata/data-streams.js";
import { removeIndices } from "../../../cluster/metadata/index-lifecycle.js";
import { addDeleteJob, deletionObstacle } from "../../snapshots/job-changes.js";
import { snapshotSourceOf } from "../../snapshots/restore-progress.js";
import type { LifecycleAction } from "../step.js";

/** Only one that a policy took for this index, and that nothing else needs. */
function withoutOwnSnapshot(state: ClusterState, index: IndexMetadata, context: ChangeContext): ClusterState {
  const source = snapshotSourceOf(index);
  if (source?.mounted !== "owner") return state;
  const { repository, snapshot: name, snapshotUuid: uuid } = source;
  if (deletionObstacle(state, repository, uuid)) return state;
  return addDeleteJob(state, { id: context.newId(), repository, snapshots: [{ name, uuid }] }, context);
}

export const deleteIndex: LifecycleAction = {
  phases: ["delete"],
  steps(options) {
    const deletesSnapshot = options.boolean("delete_searchable_snapshot") ?? true;
    return [
      {
        name: "delete",
        apply(state, index, context) {
          const isLast = isWriteIndex(state, index) && backingIndices(state, index.dataStream!).length === 1;
          const next = isLast
            ? removeStreams(state, [index.dataStream!])
            : removeIndices(state, { indexUuids: [index.uuid] });
          return deletesSnapshot ? withoutOwnSnapshot(next, index, context) : next;
        },
      },
    ];
  },
};
