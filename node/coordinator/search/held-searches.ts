/** Scrolls and points in time: searches whose snapshots outlive a request. */
import type { JsonObject } from "../../base/json.js";
import { sum } from "../../base/sum.js";
import { isDataNode } from "../../cluster/allocation/tiers.js";
import { holdShard, releaseHolds, type HoldKind } from "../../shards/search/search-actions.js";
import type { NodeServices } from "../node-services.js";
import { decodeContextId, encodeContextId } from "./context-id.js";
import { holdIdOf, newTicket, redeemTicket } from "./hold-ticket.js";
import { SearchPhases, type SearchOutcome } from "./search-phases.js";
import { shardsSection } from "./shard-failures.js";
import { ShardGroup, type GroupOptions, type ParentTask } from "./shard-group.js";
import { selectTargets, type ShardSelection } from "./targets.js";

export interface Released {
  /** Whether every node concerned answered. */
  readonly succeeded: boolean;
  readonly snapshots: number;
}

/** A scroll's next page. Without a keep-alive it is the last, and the scroll is released. */
export async function continueScroll(
  node: NodeServices,
  scrollId: string,
  keepAliveMillis: number | undefined,
  task: ParentTask,
): Promise<SearchOutcome> {
  const { ticket, targets, total, maxScore } = decodeContextId("scroll", scrollId);
  const holdId = redeemTicket(node, ticket);
  const group = new ShardGroup(node, targets, { id: holdId, kind: "scroll", keepAliveMillis }, { task });
  const outcome = await new SearchPhases(node, group, { startedAt: node.clock.elapsed(), now: node.clock.now() }).run();
  const summary = { ...outcome.summary, total, totalIsLowerBound: false, maxScore };
  if (keepAliveMillis !== undefined) return { ...outcome, summary, scrollId };
  group.release();
  return { ...outcome, summary };
}

export async function openPointInTime(
  node: NodeServices,
  request: ShardSelection & GroupOptions,
  keepAliveMillis: number,
): Promise<{ id: string; shards: JsonObject }> {
  const targets = await selectTargets(node, request);
  const ticket = newTicket(node, targets);
  const hold = { id: holdIdOf(node, ticket), kind: "point_in_time", keepAliveMillis } as const;
  const group = new ShardGroup(node, targets, hold, request);
  try {
    await group.ask(
      holdShard,
      (snapshot) => snapshot,
      () => undefined,
    );
    group.check("open_search_context");
  } catch (error) {
    group.release();
    throw error;
  }
  return {
    id: encodeContextId(hold.kind, { ticket, targets: group.live, total: 0, maxScore: NaN }),
    shards: shardsSection(group.targets.length, group.failures),
  };
}

/** Without ids, releases every context of the kind on every node. */
export async function releaseContexts(node: NodeServices, kind: HoldKind, ids?: readonly string[]): Promise<Released> {
  if (!ids) node.caller?.requireCluster("manage");
  const contexts = ids?.map((id) => decodeContextId(kind, id));
  const nodeIds = contexts?.flatMap(({ targets }) => targets.map((target) => target.holder!));
  const request = { kind, ids: contexts?.map(({ ticket }) => holdIdOf(node, ticket)) };
  const answers = await Promise.allSettled(
    Array.from(new Set(nodeIds ?? dataNodeIds(node)), (nodeId) =>
      node.copies.watch.send(nodeId, releaseHolds, request),
    ),
  );
  const counts = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  return { succeeded: counts.length === answers.length, snapshots: sum(counts) };
}

function dataNodeIds({ cluster }: NodeServices): string[] {
  return [...cluster.state.nodes.values()].filter(isDataNode).map(({ id }) => id);
}
