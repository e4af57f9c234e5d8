import { backingIndices, isWriteIndex } from "../../../cluster/data-streams.js";
import { removeStreams } from "../../../cluster/metadata/data-streams.js";
import { removeIndices } from "../../../cluster/metadata/index-lifecycle.js";
import type { LifecycleAction } from "../step.js";

export const deleteIndex: LifecycleAction = {
  phases: ["delete"],
  steps(options) {
    options.boolean("delete_searchable_snapshot");
    return [
      {
        name: "delete",
        apply(state, index) {
          const isLast = isWriteIndex(state, index) && backingIndices(state, index.dataStream!).length === 1;
          return isLast
            ? removeStreams(state, [index.dataStream!])
            : removeIndices(state, { indexUuids: [index.uuid] });
        },
      },
    ];
  },
};
