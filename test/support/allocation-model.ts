import assert from "node:assert/strict";
import type { JsonObject } from "../../node/base/json.js";
import type { Settings } from "../../node/base/settings.js";
import { allocate, nextRetryAt } from "../../node/cluster/allocation/allocate.js";
import * as changes from "../../node/cluster/allocation/copy-changes.js";
import { explain } from "../../node/cluster/allocation/explain.js";
import type { Change, ChangeContext, DiskUsage } from "../../node/cluster/change.js";
import { EMPTY_STATE, type ClusterState, type NodeInfo, type ShardCopy } from "../../node/cluster/cluster-state.js";
import { healthOf, type Health } from "../../node/cluster/health.js";
import type { PrimaryRequest } from "../../node/cluster/master-actions.js";
import { addIndex } from "../../node/cluster/metadata/create-index.js";
import { changeSettings } from "../../node/cluster/metadata/update-index.js";
import { changeClusterSettings } from "../../node/cluster/settings/cluster-settings.js";
import { flattenSettings } from "../../node/cluster/settings/flat-settings.js";

export const GB = 2 ** 30;

/** Its id is its name, and it has a host of its own. */
export function dataNode(name: string, extra: Partial<NodeInfo> = {}): NodeInfo {
  const addresses = { transportAddress: undefined, httpAddress: undefined };
  return { id: name, name, host: name, incarnation: "1", roles: ["data"], attributes: {}, ...addresses, ...extra };
}

const NO_SETTINGS: Settings = {};

/** The master's pure functions, with nodes that do as they are told. Every state is checked against the one before. */
export class AllocationModel {
  state: ClusterState = EMPTY_STATE;
  now = 1_000_000;
  ids = 0;
  /** Relocations begun. */
  moves = 0;
  readonly disks = new Map<string, DiskUsage>();

  constructor(...nodes: (string | NodeInfo)[]) {
    for (const node of nodes) this.join(node);
  }

  get context(): ChangeContext {
    return { now: this.now, newId: () => `id-${++this.ids}`, nodeSettings: NO_SETTINGS, diskUsage: this.disks };
  }

  get health(): Health {
    return healthOf(this.state, [...this.state.indices.values()]);
  }

  /** As one batch of the master's. */
  apply(change: Change = (state) => state): this {
    const before = this.state;
    const changed = change(before, this.context);
    checkStep(before, changed);
    this.state = this.allocate(changed);
    checkStep(changed, this.state);
    assert.ok((nextRetryAt(this.state) ?? Infinity) > this.now, "the master would spin");
    for (const [uuid, shards] of this.state.routing) {
      if (shards === before.routing.get(uuid)) continue;
      shards.forEach((copies, shard) => {
        const old = before.routing.get(uuid)?.[shard] ?? [];
        const isNewTarget = (copy: ShardCopy): boolean =>
          !!copy.replaces && !old.some((other) => other.replaces === copy.replaces && other.nodeId === copy.nodeId);
        this.moves += copies.filter(isNewTarget).length;
      });
    }
    return this;
  }

  protected allocate(state: ClusterState): ClusterState {
    return allocate(state, this.context);
  }

  join(node: string | NodeInfo): this {
    const info = typeof node === "string" ? dataNode(node) : node;
    return this.apply((state) => ({ ...state, nodes: new Map(state.nodes).set(info.id, info) }));
  }

  leave(id: string): this {
    return this.apply((state, context) => changes.removeNode(state, id, context));
  }

  markStopping(id: string): this {
    return this.join({ ...this.state.nodes.get(id)!, stopping: true });
  }

  pass(millis: number): this {
    this.now += millis;
    return this.apply();
  }

  fillDisk(id: string, usedPercent: number): this {
    this.disks.set(id, { totalBytes: 10 * GB, availableBytes: ((100 - usedPercent) * GB) / 10 });
    return this.apply();
  }

  create(name: string, shards: number, replicas: number, extra: JsonObject = {}): this {
    const settings = flattenSettings({ number_of_shards: shards, number_of_replicas: replicas, ...extra }, "index.");
    return this.apply((state, context) => addIndex(state, { name, settings: settings as Settings }, context));
  }

  setIndex(name: string, settings: JsonObject): this {
    const request = { indexUuids: [this.uuid(name)], settings: flattenSettings(settings, "index.") };
    return this.apply((state, context) => changeSettings(state, request, context));
  }

  /** Names that do not start with `cluster.` are under `cluster.routing.allocation.`. */
  setCluster(settings: JsonObject): this {
    const named = Object.entries(settings).map(([name, value]) => [
      name.startsWith("cluster.") ? name : `cluster.routing.allocation.${name}`,
      value,
    ]);
    const persistent = flattenSettings(Object.fromEntries(named));
    return this.apply((state) => changeClusterSettings(state, { persistent, transient: {} }));
  }

  uuid(name: string): string {
    return this.state.indices.get(name)!.uuid;
  }

  copies(name: string, shard = 0): readonly ShardCopy[] {
    return this.state.routing.get(this.uuid(name))![shard];
  }

  /** The primary's node first; `-` for an unassigned copy. */
  places(name: string, shard = 0): string[] {
    return this.copies(name, shard).map((copy) => copy.nodeId ?? "-");
  }

  inSyncNodes(name: string, shard = 0): string[] {
    return this.state.indices
      .get(name)!
      .inSync[shard].map(({ nodeId }) => nodeId)
      .sort();
  }

  /** Copies by node, in the order in which the nodes joined. */
  load(): number[] {
    const copies = [...this.state.routing.values()].flat(2);
    return [...this.state.nodes.keys()].map((id) => copies.filter((copy) => copy.nodeId === id).length);
  }

  asPrimary(name: string, shard = 0): PrimaryRequest {
    const { uuid, primaryTerms } = this.state.indices.get(name)!;
    const allocationId = this.copies(name, shard)[0].allocationId!;
    return { shardId: { indexUuid: uuid, shard }, allocationId, primaryTerm: primaryTerms[shard] };
  }

  fail(name: string, nodeId: string, shard = 0): this {
    const { allocationId } = this.copies(name, shard).find((copy) => copy.nodeId === nodeId)!;
    const report = { ...this.asPrimary(name, shard), allocationId: allocationId!, reason: "broken" };
    return this.apply((state, context) => changes.failCopy(state, report, context));
  }

  /** What the nodes have to tell the master, once they have done what the state asks. */
  reports(): Change[] {
    return [...this.state.indices.values()].flatMap(({ name, uuid }) =>
      (this.state.routing.get(uuid) ?? []).flatMap((copies, shard) =>
        copies.flatMap(({ state: copyState, primary, allocationId, handOverTo: target }): Change[] => {
          if (copyState !== "initializing" && !target) return [];
          const request = this.asPrimary(name, shard);
          if (target) return [(state, context) => changes.finishHandOver(state, { ...request, target }, context)];
          if (primary) return [(state) => changes.startPrimary(state, request)];
          return [(state) => changes.startReplica(state, { ...request, replica: allocationId! })];
        }),
      ),
    );
  }

  /** Delivers a report as the master would: one from a deposed primary is refused, and that is all. */
  deliver(...reports: Change[]): this {
    return this.apply((first, context) =>
      reports.reduce((state, report) => {
        try {
          return report(state, context);
        } catch (error) {
          if ((error as { type?: string }).type === "stale_primary_exception") return state;
          throw error;
        }
      }, first),
    );
  }

  step(): this {
    return this.deliver(...this.reports());
  }

  /** Runs until the nodes have nothing to do. No time passes. */
  settle(maxSteps = 500): this {
    for (let steps = 0; this.reports().length > 0; steps++) {
      assert.ok(steps < maxSteps, "it does not settle");
      this.step();
    }
    return this;
  }

  explain(index: string, primary: boolean, shard = 0): ReturnType<typeof JSON.parse> {
    return explain(
      this.state,
      { copy: { index, shard, primary }, includeYes: false, includeDisks: false },
      this.context,
    );
  }
}

function checkStep(before: ClusterState, after: ClusterState): void {
  for (const index of after.indices.values()) {
    const earlier = before.indices.get(index.name);
    const routing = after.routing.get(index.uuid);
    if (index === earlier && routing === before.routing.get(index.uuid) && after.nodes === before.nodes) continue;
    routing?.forEach((copies, shard) => {
      const check = (holds: boolean, rule: string): void => {
        if (!holds) assert.fail(`${rule}: ${JSON.stringify({ copies, inSync: index.inSync[shard] })}`);
      };
      const [primary, ...replicas] = copies;
      const inSync = index.inSync[shard];
      const assigned = copies.filter((copy) => copy.state !== "unassigned");
      const isListed = (copy: ShardCopy): boolean =>
        inSync.some((entry) => entry.allocationId === copy.allocationId && entry.nodeId === copy.nodeId);
      const hasCopy = (id: string | undefined): boolean => !id || assigned.some((copy) => copy.allocationId === id);
      check(primary.primary && replicas.every((copy) => !copy.primary), "one primary, first");
      check(
        assigned.every((copy) => after.nodes.has(copy.nodeId!)),
        "copies are on present nodes",
      );
      check(new Set(assigned.map((copy) => copy.nodeId)).size === assigned.length, "one copy per node");
      check(new Set(inSync.map((entry) => entry.nodeId)).size === inSync.length, "one entry per node");
      check(primary.state === "started" || replicas.every((copy) => !copy.nodeId), "replicas follow a primary");
      check(
        copies.every((copy) => copy.state !== "started" || isListed(copy)),
        "started copies are in sync",
      );
      check(
        replicas.every(
          (copy) => copy.state !== "initializing" || !inSync.some((entry) => entry.nodeId === copy.nodeId),
        ),
        "a recovering node is not in sync",
      );
      check(
        copies.every((copy) => hasCopy(copy.replaces) && hasCopy(copy.handOverTo)),
        "no dangling reference",
      );
      if (earlier?.uuid !== index.uuid) return;
      const old = before.routing.get(index.uuid)?.[shard][0];
      const wasInSync = earlier.inSync[shard];
      check(inSync.length > 0 || wasInSync.length === 0, "the set is never emptied");
      check(index.primaryTerms[shard] >= earlier.primaryTerms[shard], "terms never fall");
      if (!primary.nodeId || primary.allocationId === old?.allocationId) return;
      check(index.primaryTerms[shard] > earlier.primaryTerms[shard], "a new primary has a new term");
      const isEntitled = wasInSync.length === 0 || wasInSync.some((entry) => entry.nodeId === primary.nodeId);
      check(isEntitled || !!primary.forced, "only an in-sync copy becomes primary");
    });
  }
}
