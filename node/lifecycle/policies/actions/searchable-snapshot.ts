import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isMounted, type ClusterState, type IndexMetadata } from "../../../cluster/cluster-state.js";
import { askMaster, queryMaster } from "../../../cluster/master-actions.js";
import { markOf } from "../../archive/mount-marker.js";
import { mountRequest } from "../../archive/mount-request.js";
import { startDeletion, startRestore } from "../../snapshots/actions.js";
import { checkWritable } from "../../snapshots/records.js";
import { beginCreating, jobEnded, snapshotsIn, type ListedSnapshot } from "../../snapshots/snapshot-client.js";
import { awaitPrimaries, READ_ONLY_STEPS } from "../shared-steps.js";
import type { LifecycleAction, Step, StepContext, Verdict } from "../step.js";
import { compareContents, successorOf, swapStep } from "../successor.js";
import { forceMerge } from "./force-merge.js";

const CREATE = "create-snapshot";
const MOUNT = "mount-snapshot";
/** In characters of up to four bytes, which leaves a snapshot's name room for the rest. */
const MAX_NAME_PART = 56;
const MARK_WAIT_MILLIS = 1000;
const ONE_INDEX = {
  ignoreUnavailable: false,
  allowNoIndices: false,
  expand: { open: true, closed: false, hidden: true },
  includeGlobalState: false,
  partial: false,
};

/** The same on every attempt, so that the next master finds what this one has begun. */
function snapshotName({ index, progress }: StepContext): string {
  const day = new Date(progress.actionAt).toISOString().slice(0, 10).replaceAll("-", ".");
  const part = [...index.name.replace(/\s/g, "_")].slice(0, MAX_NAME_PART).join("");
  return `${day}-${part}-${progress.runId}`;
}

async function takeSnapshot(context: StepContext, repository: string): Promise<Verdict> {
  const { node, index } = context;
  const name = snapshotName(context);
  const find = async (): Promise<ListedSnapshot | undefined> =>
    (await snapshotsIn(node, repository)).find((snapshot) => snapshot.name === name);
  const earlier = await find();
  const id = earlier?.uuid ?? node.newId();
  if (!earlier) await beginCreating(node, { id, repository, name, config: { ...ONE_INDEX, indices: [index.name] } });
  await jobEnded(node, id);
  const snapshot = await find();
  if (!snapshot || snapshot.job) return { wait: `snapshot [${name}] has not finished` };
  if (snapshot.failures.length === 0) return undefined;
  await askMaster(node, startDeletion, { id: node.newId(), repository, snapshots: [{ name, uuid: snapshot.uuid }] });
  throw illegalArgument(`snapshot [${name}] lacks a shard, and will be taken again: ${snapshot.failures[0].reason}`);
}

async function mount(
  context: StepContext,
  repository: string,
  prefix: string,
  perNode: number | undefined,
): Promise<Verdict> {
  const { node, index, progress } = context;
  const snapshot = snapshotName(context);
  if (!(await snapshotsIn(node, repository)).some(({ name }) => name === snapshot)) return { goTo: CREATE };
  const request = mountRequest({
    id: node.newId(),
    repository,
    snapshot,
    index: index.name,
    name: prefix + index.name,
    succeeds: { uuid: index.uuid, runId: progress.runId },
    settings: { "index.hidden": "true", "index.routing.allocation.total_shards_per_node": perNode?.toString() ?? null },
    ignoredSettings: [],
  });
  await queryMaster(node, startRestore, request);
  return undefined;
}

/** The swap leaves the snapshot as the only copy, so other clusters must know of the mount first. */
async function verifyMount(context: StepContext, successor: IndexMetadata): Promise<Verdict> {
  const { node } = context;
  const isMarked = (state: ClusterState): boolean => markOf(state, successor) !== undefined;
  const mark = markOf((await node.cluster.waitFor(isMarked, MARK_WAIT_MILLIS)) ?? node.cluster.state, successor);
  if (!mark) return { wait: `the repository has yet to record that [${successor.name}] is mounted` };
  if (mark.isLate)
    throw illegalArgument(`the snapshot of [${successor.name}] is gone; delete that index to start again`);
  return compareContents(context, successor);
}

export const searchableSnapshot: LifecycleAction = {
  phases: ["hot", "cold", "frozen"],
  steps(options, phase) {
    const repository = options.string("snapshot_repository") || options.missing("snapshot_repository");
    const perNode = options.integer("total_shards_per_node");
    if ((perNode ?? 1) < 1) throw illegalArgument("[total_shards_per_node] must be >= 1");
    const merges = options.boolean("force_merge_index") ?? true;
    const prefix = phase === "frozen" ? "partial-" : "restored-";
    const steps: Step[] = [
      {
        name: "branch-check-prerequisites",
        check({ state, index }) {
          if (isMounted(index)) return "skip";
          checkWritable(state, repository, "create snapshot in");
          return undefined;
        },
      },
      ...(merges ? forceMerge.steps(new JsonFields({ max_num_segments: 1 }, "forcemerge"), phase) : READ_ONLY_STEPS),
      {
        name: CREATE,
        isHeavy: true,
        check: (context) => awaitPrimaries(context.state, context.index) ?? takeSnapshot(context, repository),
      },
      {
        name: MOUNT,
        check: (context) =>
          successorOf(context.state, context.index) ? undefined : mount(context, repository, prefix, perNode),
      },
      swapStep(MOUNT, verifyMount),
    ];
    return steps;
  },
};
