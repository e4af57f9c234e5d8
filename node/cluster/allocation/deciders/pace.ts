/** When work may be done, and how much of it at once. */
import type { Decider, Subject } from "../decider.js";
import type { Round } from "../round.js";
import { no, throttle, YES, type Verdict } from "../verdict.js";

const PREFIX = "cluster.routing.allocation";

/** An index's own switch wins over the cluster's. */
function checkSwitch(
  kind: "allocation" | "rebalance",
  { index }: Subject,
  { rules }: Round,
  allows: (value: string) => boolean,
): Verdict {
  const own = index.settings[`index.routing.${kind}.enable`];
  const value = String(own ?? rules.setting(`cluster.routing.${kind}.enable`));
  if (value === "all" || allows(value)) return YES;
  return no(`[${own === undefined ? "cluster" : "index"}.routing.${kind}.enable] is [${value}]`);
}

export const enable: Decider = {
  name: "enable",
  satisfied: "it is not switched off",
  canAllocate: (subject, _, round) =>
    subject.manual
      ? YES
      : checkSwitch("allocation", subject, round, (value) => value !== "none" && subject.need === "create"),
  canRebalance: (subject, round) =>
    checkSwitch("rebalance", subject, round, (value) => value === (subject.copy.primary ? "primaries" : "replicas")),
};

export const backOff: Decider = {
  name: "back_off",
  satisfied: "the copy has not just failed on this node",
  bindsReopening: true,
  canAllocate({ copy: { retryAt = 0, failedNodes, failedAttempts }, manual }, node, { now }) {
    if (manual || retryAt <= now || !failedNodes?.includes(node.id)) return YES;
    return throttle(
      `after [${failedAttempts}] failures, this node is tried again in [${Math.ceil(retryAt - now)}ms], ` +
        "or at once with [POST /_cluster/reroute?retry_failed]",
    );
  },
};

function checkBusy(running: number, limit: number, what: string, setting: string): Verdict {
  return running < limit ? YES : throttle(`[${running}] ${what}, and [${PREFIX}.${setting}] is [${limit}]`);
}

export const throttling: Decider = {
  name: "throttling",
  satisfied: "the nodes are within their limits on recoveries",
  bindsReopening: true,
  canAllocate({ need, group }, node, { counts, rules }) {
    if (need === "create") return YES;
    const { opening, incoming } = counts.on(node.id);
    if (need === "reopen") {
      return checkBusy(opening, rules.maxOpening, "primaries are opening here", "node_initial_primaries_recoveries");
    }
    const here = checkBusy(incoming, rules.maxIncoming, "copies are arriving", "node_concurrent_incoming_recoveries");
    const source = group.copies[0].nodeId;
    if (here !== YES || source === undefined) return here;
    const what = "copies are recovering from the primary's node";
    return checkBusy(counts.on(source).outgoing, rules.maxOutgoing, what, "node_concurrent_outgoing_recoveries");
  },
};

/** Weights mean little while copies are about to come back, and acting on them would move data for nothing. */
export function checkClusterIsCalm({ counts, rules }: Round): Verdict {
  const value = rules.setting(`${PREFIX}.allow_rebalance`);
  const missing = value === "indices_all_active" ? counts.inactive : counts.inactivePrimaries;
  if (value !== "always" && missing > 0) {
    return no(`[${missing}] copies have not started, and [${PREFIX}.allow_rebalance] is [${value}]`);
  }
  if (counts.awaited > 0) return throttle(`[${counts.awaited}] copies are starting, or waiting for their nodes`);
  const stopping = rules.dataNodes.find((node) => node.stopping);
  return stopping ? throttle(`[${stopping.name}] is stopping`) : YES;
}

export const clusterRebalance: Decider = {
  name: "cluster_rebalance",
  satisfied: "no copy or node is being waited for",
  canRebalance: (_, round) => checkClusterIsCalm(round),
};

export const concurrentRebalance: Decider = {
  name: "concurrent_rebalance",
  satisfied: "few enough shards are moving",
  canRebalance: (_, { counts, rules }) =>
    checkBusy(counts.moving, rules.maxMoving, "shards are moving", "cluster_concurrent_rebalance"),
};
