/** The copies of a shard must not fail together. */
import { own } from "../../../base/json.js";
import type { NodeInfo } from "../../cluster-state.js";
import { neighbours, type Decider, type Subject } from "../decider.js";
import type { Round } from "../round.js";
import { no, YES, type Verdict } from "../verdict.js";

export const sameShard: Decider = {
  name: "same_shard",
  satisfied: "this node holds no copy of the shard",
  canAllocate: ({ group }, node) =>
    group.copies.some((copy) => copy.nodeId === node.id) ? no("this node already holds a copy of the shard") : YES,
};

function checkHost(subject: Subject, node: NodeInfo, round: Round): Verdict {
  if (!round.rules.separateHosts) return YES;
  const neighbour = neighbours(subject, round).find((other) => other.host === node.host && other !== node);
  if (!neighbour) return YES;
  return no(
    `[${neighbour.name}] on host [${node.host}] already holds a copy of the shard, ` +
      "and [cluster.routing.allocation.same_shard.host] is [true]",
  );
}

export const sameHost: Decider = {
  name: "same_host",
  satisfied: "no other node on this host holds a copy of the shard, or that is allowed",
  canAllocate: checkHost,
  canRemain: checkHost,
};

function checkZones(subject: Subject, node: NodeInfo, round: Round): Verdict {
  const setting = "[cluster.routing.allocation.awareness.attributes]";
  for (const [attribute, zones] of subject.policy.zoneCounts) {
    const zone = own(node.attributes, attribute);
    if (zone === undefined) return no(`this node lacks the attribute [${attribute}], which ${setting} names`);
    const copies = subject.index.numberOfReplicas + 1;
    const allowed = Math.ceil(copies / zones);
    const present = neighbours(subject, round).filter((other) => own(other.attributes, attribute) === zone).length;
    if (present < allowed) continue;
    const forced = round.rules.awareness.get(attribute)!;
    return no(
      `${setting} spreads the shard's [${copies}] copies over [${zones}] values of [${attribute}]` +
        (forced.length > 0 ? `, of which [${forced.join(",")}] are forced` : "") +
        `, so [${zone}] may hold [${allowed}], and it has [${present}] besides this one`,
    );
  }
  return YES;
}

export const awareness: Decider = {
  name: "awareness",
  satisfied: "the shard's copies are spread over every awareness attribute",
  canAllocate: checkZones,
  canRemain: checkZones,
};
