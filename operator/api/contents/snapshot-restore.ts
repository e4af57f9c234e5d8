import { z } from "zod";
import { GROUP, rules } from "../resource-kind.js";
import { cluster, contentKind, contentStatus, json, names, plainName } from "./content-kind.js";

/** What the restored indices are marked with, if not the resource's uid. Resources that share it are one restore. */
export const RESTORE_ID_ANNOTATION = `${GROUP}/restore-id`;

/** A SearchCluster's `startFrom` has these too. */
export const restoreSource = {
  repository: plainName.describe("The repository's name in the cluster."),
  snapshot: z
    .string()
    .max(255)
    .regex(/^[^-_,\s][^,\s]*$/)
    .optional()
    .describe("A name, or a pattern with * for the newest match. Without it, the newest that has the global state."),
  indices: names.optional().describe("The indices and data streams, if not all."),
  indexSettings: json.optional().describe("Settings to change in each index."),
  ignoreIndexSettings: names.optional().describe("Settings to reset, such as index.lifecycle.name."),
};

export const SNAPSHOT_RESTORE = contentKind({
  kind: "SnapshotRestore",
  plural: "snapshotrestores",
  description: "A restore, which is carried out once. Deleting it leaves the restored indices.",
  spec: z
    .object({
      cluster,
      ...restoreSource,
      renamePattern: z.string().max(255).optional().describe("A regular expression on the names."),
      renameReplacement: z.string().max(255).optional().describe("What takes its place, with $1."),
      includeAliases: z.boolean().default(true).describe("Whether the indices get their aliases."),
      includeGlobalState: z
        .boolean()
        .default(false)
        .describe("Replaces the cluster's persistent settings, templates and policies."),
      replaceClosedIndices: z
        .boolean()
        .default(false)
        .describe("Replaces closed indices that have the same names. An open one is never replaced."),
    })
    .meta(
      rules({
        rule: "has(self.renamePattern) == has(self.renameReplacement)",
        message: "renamePattern and renameReplacement go together",
      }),
    ),
  status: contentStatus.extend({
    snapshot: z.string().optional().describe("The snapshot, once its restore has begun."),
    indexCount: z.int().optional().describe("How many indices it has made."),
    isFinished: z.boolean().optional().describe("Nothing more will be done, whatever becomes of spec or cluster."),
  }),
  columns: [{ name: "Snapshot", type: "string", jsonPath: ".status.snapshot" }],
});
