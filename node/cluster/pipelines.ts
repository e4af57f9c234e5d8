import { illegalArgument, resourceNotFound } from "../base/errors.js";
import { sumBy } from "../base/sum.js";
import { formatBytes, MIB } from "../base/units.js";
import { matchesWildcard } from "../base/wildcard.js";
import type { ClusterState } from "./cluster-state.js";
import { onceOnlyAction } from "./master-actions.js";
import { defineTable, rowsOf, withoutRows, withRow } from "./tables.js";

export interface StoredPipeline {
  /** JSON as text, which can tell 1.0 from 1. */
  readonly source: string;
  readonly version?: number;
  /** What statistics call its processors. */
  readonly steps: readonly { readonly name: string; readonly type: string }[];
}

export type StoredPipelines = ReadonlyMap<string, StoredPipeline>;

interface PutPipeline {
  readonly id: string;
  readonly pipeline: StoredPipeline;
  readonly ifVersion?: number;
}

export const NO_PIPELINE = "_none";

const PIPELINES = defineTable<StoredPipeline>("pipelines", { global: true });
// Every node holds all of them in memory, and so does each worker that runs one.
const MAX_PIPELINES = 10_000;
const MAX_TOTAL_LENGTH = 16 * MIB;

export const putPipeline = onceOnlyAction<PutPipeline>("put-pipeline");
export const deletePipelines = onceOnlyAction<{ readonly pattern: string }>("delete-pipelines");

export function storedPipelines(state: ClusterState): StoredPipelines {
  return rowsOf(state, PIPELINES);
}

function checkVersion(current: StoredPipeline | undefined, { id, pipeline, ifVersion }: PutPipeline): void {
  if (!current || current.version !== ifVersion) {
    const found = current ? `current version is [${current.version ?? null}]` : "no pipeline was found";
    throw illegalArgument(`version conflict, required version [${ifVersion}] for pipeline [${id}] but ${found}`);
  }
  if (pipeline.version === ifVersion) {
    throw illegalArgument(`cannot update pipeline [${id}] with the same version [${ifVersion}]`);
  }
}

export function addPipeline(state: ClusterState, request: PutPipeline): ClusterState {
  const { id, pipeline } = request;
  const current = storedPipelines(state).get(id);
  if (request.ifVersion !== undefined) checkVersion(current, request);
  // Shippers put their pipelines each time they start.
  if (current?.source === pipeline.source) return state;
  const next = withRow(state, PIPELINES, id, pipeline);
  const all = [...storedPipelines(next).values()];
  if (all.length > MAX_PIPELINES || sumBy(all, ({ source }) => source.length) > MAX_TOTAL_LENGTH) {
    throw illegalArgument(
      `there may be at most [${MAX_PIPELINES}] pipelines, of [${formatBytes(MAX_TOTAL_LENGTH)}] together`,
    );
  }
  return next;
}

export function removePipelines(state: ClusterState, { pattern }: { readonly pattern: string }): ClusterState {
  const ids = [...storedPipelines(state).keys()].filter((id) => matchesWildcard(pattern, id));
  if (ids.length === 0 && pattern !== "*") {
    throw resourceNotFound(`pipeline [${pattern}] is missing`);
  }
  return withoutRows(state, PIPELINES, ids);
}
