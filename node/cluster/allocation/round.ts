import { shardKey, type ChangeContext, type DiskSpace } from "../change.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import { AllocationRules, type Watermark } from "./allocation-rules.js";
import type { IndexPolicy } from "./index-policy.js";
import { ShardCounts } from "./shard-counts.js";
import type { StepContext } from "./shard-group.js";
import { StateDraft, type IndexRouting } from "./state-draft.js";

/**
 * Carried from round to round, by the table of disks, which lasts as long as one master's spell in office. It saves work,
 * and never changes a result.
 */
const carried = new WeakMap<object, { readonly counts: ShardCounts; readonly rules: AllocationRules }>();

/**
 * One pass of the master over a state: a draft, with the rules and counts that decisions need. Rounds share their
 * counts, so one must be over before the next is made.
 */
export class Round extends StateDraft implements StepContext {
  readonly now: number;
  readonly newId: () => string;
  readonly nodes: ReadonlyMap<string, NodeInfo>;
  readonly diskUsage: ChangeContext["diskUsage"];
  readonly rules: AllocationRules;
  readonly counts: ShardCounts;

  constructor(state: ClusterState, { now, newId, nodeSettings, diskUsage }: ChangeContext) {
    super(state);
    this.now = now;
    this.newId = newId;
    this.nodes = state.nodes;
    this.diskUsage = diskUsage;
    const last = carried.get(diskUsage);
    this.rules = last?.rules.areFor(state, nodeSettings) ? last.rules : new AllocationRules(state, nodeSettings);
    this.counts = last?.counts ?? new ShardCounts();
    this.counts.follow(state.routing);
    carried.set(diskUsage, { counts: this.counts, rules: this.rules });
  }

  override setRouting(name: string, routing: IndexRouting): void {
    super.setRouting(name, routing);
    this.counts.followIndex(this.index(name).uuid, routing);
  }

  policy(name: string): IndexPolicy {
    return this.rules.policyFor(this.index(name).settings);
  }

  /** A disk that has not been reported yet is taken to have room. */
  isPast(watermark: Watermark, disk: DiskSpace | undefined): boolean {
    return disk !== undefined && disk.availableBytes < this.rules.reserve(watermark, disk);
  }

  /** The disk on which a node has a shard, or else its roomiest. */
  diskOf(nodeId: string, indexUuid: string, shard: number): DiskSpace | undefined {
    const usage = this.diskUsage.get(nodeId);
    return usage?.otherDisks?.find(({ shards }) => shards.includes(shardKey(indexUuid, shard))) ?? usage;
  }

  /** A node's weight for an index, less the averages, which are the same for every node. */
  weight(indexUuid: string, nodeId: string): number {
    const { counts, rules } = this;
    const ofIndex = counts.ofIndex(indexUuid).get(nodeId) ?? 0;
    return rules.indexBalance * ofIndex + rules.shardBalance * counts.on(nodeId).copies;
  }
}
