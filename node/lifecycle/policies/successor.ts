/**
 * For actions that replace an index by another with the same data in a new form. The successor is made out of readers'
 * sight, and takes the index's place in one change, so a search sees exactly one of the two.
 */
import { illegalArgument } from "../../base/errors.js";
import { sum } from "../../base/sum.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { isWriteIndex, streamsOf, withHidden, withStream } from "../../cluster/data-streams.js";
import { isHidden } from "../../cluster/index-resolver.js";
import { removeIndices } from "../../cluster/metadata/index-lifecycle.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import { broadcast } from "../../coordinator/admin/broadcast.js";
import { refreshCopies } from "../../coordinator/admin/shard-jobs.js";
import { measurePrimaries } from "../primary-figures.js";
import { lifecycleDate } from "./progress.js";
import { awaitPrimaries, hasAsManyCopies } from "./shared-steps.js";
import type { Step, StepContext, Verdict } from "./step.js";
import { PROGRESS } from "./tables.js";

/**
 * Call it in the change that creates the index `name`. That is then hidden, has no aliases and follows no policy, and
 * it is deleted if `source` leaves its action before the swap.
 */
export function asSuccessor(state: ClusterState, source: IndexMetadata, name: string): ClusterState {
  const { runId } = rowsOf(state, PROGRESS).get(source.uuid)!;
  const index = withHidden(state.indices.get(name)!, true);
  const succeeds = { uuid: source.uuid, runId };
  return withIndices(state, [{ ...index, aliases: new Map(), dataStream: undefined, succeeds }]);
}

export function successorOf(state: ClusterState, { uuid }: IndexMetadata): IndexMetadata | undefined {
  const runId = rowsOf(state, PROGRESS).get(uuid)?.runId;
  return [...state.indices.values()].find(({ succeeds }) => succeeds?.uuid === uuid && succeeds.runId === runId);
}

export function withoutSuccessor(state: ClusterState, index: IndexMetadata): ClusterState {
  const successor = successorOf(state, index);
  return successor ? removeIndices(state, { indexUuids: [successor.uuid] }) : state;
}

/** Throws unless both indices hold the same number of documents, and the successor has every write. */
export async function compareContents({ node, index }: StepContext, successor: IndexMetadata): Promise<Verdict> {
  await broadcast(node, [index, successor], refreshCopies, {});
  const [before, after] = await Promise.all([index, successor].map((each) => measurePrimaries(node, each)));
  if (before.docs.length < index.numberOfShards || after.docs.length < successor.numberOfShards) {
    return { wait: "not every shard has reported how many documents it has" };
  }
  // An update changes no count. A shrink and a mount both keep the sum of the sequence numbers.
  if (before.operations > after.operations) {
    throw illegalArgument(`[${index.name}] has been written to since [${successor.name}] was made from it`);
  }
  if (sum(before.docs) === sum(after.docs)) return undefined;
  throw illegalArgument(
    `[${successor.name}] has [${sum(after.docs)}] documents, but [${index.name}] has [${sum(before.docs)}]`,
  );
}

function awaitReplicas({ node, state, index }: StepContext, successor: IndexMetadata): Verdict {
  if (hasAsManyCopies(state, index, successor, node.settings)) return undefined;
  return { wait: `replicas of [${successor.name}] have yet to start; see _cluster/allocation/explain` };
}

/** The source is deleted. An index outside a stream lives on as an alias, so that its name and patterns still work. */
function swap(before: ClusterState, source: IndexMetadata): ClusterState {
  const made = successorOf(before, source);
  if (!made) throw illegalArgument(`the successor of [${source.name}] has been deleted`);
  if (isWriteIndex(before, source)) throw illegalArgument(`[${source.name}] is the write index of its data stream`);
  if (source.settings["index.blocks.write"] !== "true") {
    throw illegalArgument(`[index.blocks.write] has been lifted from [${source.name}], which is about to be replaced`);
  }
  const inherited = Object.entries(source.settings).filter(([name]) => name.startsWith("index.lifecycle."));
  const successor: IndexMetadata = {
    ...withHidden(made, isHidden(source)),
    succeeds: undefined,
    rolledOverAt: source.rolledOverAt,
  };
  const settings = {
    ...successor.settings,
    ...Object.fromEntries(inherited),
    "index.lifecycle.origination_date": String(lifecycleDate(source)),
  };
  const aliases = new Map(source.aliases).set(source.name, { isHidden: isHidden(source) || undefined });
  let state = withIndices(before, [{ ...successor, settings, settingsVersion: made.settingsVersion + 1, aliases }]);
  const stream = streamsOf(state).get(source.dataStream ?? "");
  if (stream) {
    const indices = stream.indices.map((name) => (name === source.name ? successor.name : name));
    state = withStream(state, source.dataStream!, { ...stream, indices });
  }
  state = withRow(state, PROGRESS, successor.uuid, rowsOf(state, PROGRESS).get(source.uuid));
  state = withRow(state, PROGRESS, source.uuid, undefined);
  return removeIndices(state, { indexUuids: [source.uuid] });
}

/**
 * Waits for the successor's copies, has it verified, and swaps. Later steps then run on the successor. If it has
 * been deleted, the action goes back to the step `restartAt`.
 */
export function swapStep(
  restartAt: string,
  verify: (context: StepContext, successor: IndexMetadata) => Promise<Verdict>,
): Step {
  return {
    name: "swap-for-successor",
    check(context) {
      const successor = successorOf(context.state, context.index);
      if (!successor) return { goTo: restartAt };
      return (
        awaitPrimaries(context.state, context.index) ??
        awaitPrimaries(context.state, successor) ??
        awaitReplicas(context, successor) ??
        verify(context, successor)
      );
    },
    apply: swap,
  };
}
