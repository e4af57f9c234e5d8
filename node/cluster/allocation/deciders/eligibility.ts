/** Which nodes are meant for an index at all. */
import type { NodeInfo } from "../../cluster-state.js";
import { isReturning, type Decider, type Subject } from "../decider.js";
import { admits, describeFilter } from "../node-filters.js";
import type { Round } from "../round.js";
import { TIER_PREFERENCE } from "../tiers.js";
import { no, throttle, YES, type Verdict } from "../verdict.js";

/** A rule for arriving and for staying alike. The index's policy has already applied it to the nodes that it lists. */
function standing(
  name: string,
  satisfied: string,
  objection: (subject: Subject, node: NodeInfo, round: Round) => string | undefined,
): Decider {
  const check = (subject: Subject, node: NodeInfo, round: Round): Verdict => {
    const reason = subject.policy.positions.has(node.id) ? undefined : objection(subject, node, round);
    return reason === undefined ? YES : no(reason);
  };
  return { name, satisfied, canAllocate: check, canRemain: check };
}

export const filter = standing("filter", "this node passes every filter", ({ policy }, node) => {
  const failed = policy.filters.find((one) => !admits(one, node));
  return failed && `this node ${failed.kind === "exclude" ? "matches" : "does not match"} ${describeFilter(failed)}`;
});

export const tier = standing("data_tier", "this node is in the index's tier", ({ policy: { tier } }, node) =>
  tier && !tier.holds(node)
    ? `the index belongs in the [${tier.name}] tier, and this node is not in it; see [${TIER_PREFERENCE}]`
    : undefined,
);

export const draining = standing("draining", "this node is not being drained", (_, node, { rules }) =>
  rules.drainingNodes.has(node.id) ? "this node is being drained" : undefined,
);

export const stopping: Decider = {
  name: "stopping",
  satisfied: "this node is not stopping",
  bindsReopening: true,
  canAllocate(subject, node) {
    if (!node.stopping) return YES;
    return isReturning(subject, node) ? throttle("this node is stopping, and may return") : no("this node is stopping");
  },
};
