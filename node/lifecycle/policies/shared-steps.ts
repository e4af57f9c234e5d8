import type { Settings } from "../../base/settings.js";
import { activeCopies, allShardsActive } from "../../cluster/active-shards.js";
import { AllocationRules } from "../../cluster/allocation/allocation-rules.js";
import type { IndexPolicy } from "../../cluster/allocation/index-policy.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { isWriteIndex } from "../../cluster/data-streams.js";
import { changeSettings } from "../../cluster/metadata/update-index.js";
import type { SettingsUpdate } from "../../cluster/settings/flat-settings.js";
import { awaitEarlierWrites } from "../node-quiet.js";
import type { Step, Verdict } from "./step.js";

export function withSettings(
  state: ClusterState,
  { uuid }: IndexMetadata,
  settings: SettingsUpdate,
  context: ChangeContext,
): ClusterState {
  return changeSettings(state, { indexUuids: [uuid], settings }, context);
}

export function settingsStep(name: string, settings: SettingsUpdate): Step {
  return { name, apply: (state, index, context) => withSettings(state, index, settings, context) };
}

export function awaitPrimaries(state: ClusterState, index: IndexMetadata): Verdict {
  if (index.state === "close") return { wait: `[${index.name}] is closed` };
  const shard = index.inSync.findIndex((_, shard) => activeCopies(state, index, shard) === 0);
  if (shard < 0) return undefined;
  return { wait: `shard [${shard}] of [${index.name}] has not started; see _cluster/allocation/explain` };
}

/** Every node then has the index's latest settings too. */
export const settleWrites: Step = {
  name: "wait-for-earlier-writes",
  check: ({ node }) => awaitEarlierWrites(node).then(() => undefined),
};

/** After these the index's documents are final. */
export const READ_ONLY_STEPS: readonly Step[] = [
  {
    ...settingsStep("readonly", { "index.blocks.write": "true" }),
    check: ({ state, index }) =>
      isWriteIndex(state, index)
        ? {
            wait: `[${index.name}] is the write index of data stream [${index.dataStream}], which has to roll over first`,
          }
        : undefined,
  },
  settleWrites,
];

/** The nodes that an index may live on, and for how many copies of a shard they have room. */
export function eligibleNodes(
  state: ClusterState,
  index: IndexMetadata,
  nodeSettings: Settings,
): IndexPolicy & { readonly room: number } {
  const rules = new AllocationRules(state, nodeSettings);
  const policy = rules.policyFor(index.settings);
  return { ...policy, room: rules.separateHosts ? policy.hostCount : policy.nodes.length };
}

/** A swap must not leave the data with fewer copies than it has now, if there is room for as many. */
export function hasAsManyCopies(
  state: ClusterState,
  old: IndexMetadata,
  successor: IndexMetadata,
  nodeSettings: Settings,
): boolean {
  const present = old.inSync.map((_, shard) => activeCopies(state, old, shard));
  const { room } = eligibleNodes(state, successor, nodeSettings);
  return allShardsActive(state, successor, Math.max(1, Math.min(...present, successor.numberOfReplicas + 1, room)));
}

/** Waits until as many copies are where the settings want them as there is room for. Missing replicas hold up nothing. */
export function placementStep(name: string): Step {
  return {
    name,
    check({ node, state, index }) {
      const { positions, room } = eligibleNodes(state, index, node.settings);
      if (room === 0) return { wait: `no node matches the allocation settings of [${index.name}]` };
      const isPlaced = (state.routing.get(index.uuid) ?? []).every((copies) => {
        const started = copies.filter((copy) => copy.state === "started");
        const placed = started.filter(({ nodeId }) => positions.has(nodeId!));
        return placed.length >= Math.max(1, Math.min(room, started.length));
      });
      if (isPlaced) return undefined;
      return { wait: `shards of [${index.name}] have yet to move; see _cluster/allocation/explain` };
    },
  };
}
