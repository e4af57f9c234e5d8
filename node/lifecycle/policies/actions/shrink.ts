import { illegalArgument, TrawlError } from "../../../base/errors.js";
import { parseBytes } from "../../../base/units.js";
import type { ChangeContext } from "../../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { addResizedIndex, nodesWithAllShards } from "../../../cluster/metadata/resize.js";
import { askMaster, updateSettings } from "../../../cluster/master-actions.js";
import { shardsForSize } from "../../primary-figures.js";
import { awaitPrimaries, eligibleNodes, READ_ONLY_STEPS, settingsStep, withSettings } from "../shared-steps.js";
import type { LifecycleAction, Step, StepContext, Verdict } from "../step.js";
import { asSuccessor, compareContents, successorOf, swapStep, withoutSuccessor } from "../successor.js";

const PINNED_TO = "index.routing.allocation.require._id";
const PER_NODE = "index.routing.allocation.total_shards_per_node";
/** Keeps the number of shards from the step that works it out to the one that uses it. */
const WANTED_SHARDS = "index.shrink.number_of_shards";
const CHOOSE_NODE = "set-single-node-allocation";

/** Of the nodes that the index may live on, one that has most of it already, and then most room. */
function chooseNode(state: ClusterState, index: IndexMetadata, { nodeSettings, diskUsage }: ChangeContext): string {
  const settings = Object.fromEntries(Object.entries(index.settings).filter(([name]) => name !== PINNED_TO));
  const copies = state.routing.get(index.uuid)?.flat() ?? [];
  const held = (id: string): number => copies.filter(({ nodeId }) => nodeId === id).length;
  const free = (id: string): number => diskUsage.get(id)?.availableBytes ?? 0;
  const { nodes } = eligibleNodes(state, { ...index, settings }, nodeSettings);
  const best = nodes
    .filter(({ stopping }) => !stopping)
    .sort((a, b) => held(b.id) - held(a.id) || free(b.id) - free(a.id));
  if (best.length > 0) return best[0].id;
  throw new TrawlError(
    503,
    "no_node_available_exception",
    `no node matches the allocation settings of [${index.name}]`,
  );
}

/** It may have left or be draining, or a node of a better tier may have joined since it was chosen. */
function ifNodeIsUnfit({ node, state, index }: StepContext): Verdict {
  const id = String(index.settings[PINNED_TO]);
  return eligibleNodes(state, index, node.settings).positions.has(id) ? undefined : { goTo: CHOOSE_NODE };
}

const gatherShards: readonly Step[] = [
  {
    name: CHOOSE_NODE,
    isHeavy: true,
    apply(state, index, context) {
      const settings = { [PINNED_TO]: chooseNode(state, index, context), [PER_NODE]: null };
      return withSettings(withoutSuccessor(state, index), index, settings, context);
    },
  },
  {
    name: "check-shrink-allocation",
    check(context) {
      const id = String(context.index.settings[PINNED_TO]);
      if (nodesWithAllShards(context.state, context.index).includes(id)) return undefined;
      const name = context.state.nodes.get(id)?.name;
      return (
        ifNodeIsUnfit(context) ?? {
          wait: `a copy of each shard has yet to reach node [${name}]; see _cluster/allocation/explain`,
        }
      );
    },
  },
];

const copyShards: readonly Step[] = [
  {
    name: "shrink",
    check: (context) =>
      nodesWithAllShards(context.state, context.index).length > 0 ? undefined : { goTo: CHOOSE_NODE },
    apply(state, index, context) {
      const name = `shrink-${context.progress.runId}-${index.name}`;
      const settings = {
        "index.number_of_shards": index.settings[WANTED_SHARDS],
        "index.number_of_replicas": String(index.numberOfReplicas),
        "index.auto_expand_replicas": index.settings["index.auto_expand_replicas"] ?? null,
        [PINNED_TO]: null,
        [WANTED_SHARDS]: null,
      };
      const request = { kind: "shrink", sourceUuid: index.uuid, name, settings } as const;
      return asSuccessor(addResizedIndex(state, request, context), index, name);
    },
  },
  {
    name: "shrunk-shards-allocated",
    check(context) {
      const successor = successorOf(context.state, context.index);
      if (!successor) return { goTo: CHOOSE_NODE };
      const waiting = awaitPrimaries(context.state, successor);
      return waiting && (ifNodeIsUnfit(context) ?? waiting);
    },
  },
  swapStep(CHOOSE_NODE, compareContents),
];

export const shrink: LifecycleAction = {
  phases: ["hot", "warm"],
  steps(options) {
    const count = options.integer("number_of_shards");
    const size = options.string("max_primary_shard_size");
    const allowsWrites = options.boolean("allow_write_after_shrink");
    if ((count === undefined) === (size === undefined)) {
      throw illegalArgument("Exactly one of [number_of_shards] and [max_primary_shard_size] must be set");
    }
    const maxBytes = size === undefined ? 0 : parseBytes(size, "max_primary_shard_size");
    if ((count ?? maxBytes) < 1) {
      throw illegalArgument(
        `[${size === undefined ? "number_of_shards" : "max_primary_shard_size"}] must be greater than 0`,
      );
    }
    const chooseCount: Step = {
      name: "check-target-shards-count",
      async check({ node, index }) {
        const shards = count ?? (await shardsForSize(node, index, maxBytes));
        if (shards === index.numberOfShards || index.numberOfShards === 1) return "skip";
        if (index.numberOfShards % shards !== 0) {
          throw illegalArgument(
            `the target number of shards [${shards}] must be a factor of the [${index.numberOfShards}] shards of [${index.name}]`,
          );
        }
        await askMaster(node, updateSettings, {
          indexUuids: [index.uuid],
          settings: { [WANTED_SHARDS]: String(shards) },
        });
        return undefined;
      },
    };
    const unblock = allowsWrites ? [settingsStep("allow-writes", { "index.blocks.write": null })] : [];
    return [chooseCount, ...READ_ONLY_STEPS, ...gatherShards, ...copyShards, ...unblock];
  },
};
