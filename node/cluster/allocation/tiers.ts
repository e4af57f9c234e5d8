import { own } from "../../base/json.js";
import type { NodeInfo } from "../cluster-state.js";

export const TIERS = ["data_content", "data_hot", "data_warm", "data_cold", "data_frozen"];

export const TIER_PREFERENCE = "index.routing.allocation.include._tier_preference";

export function isDataNode({ roles }: NodeInfo): boolean {
  return roles.some((role) => role.startsWith("data"));
}

/** The plain `data` role is in every tier. Hot nodes hold content too, so that a hot and warm cluster needs no third kind. */
export function tiersOf({ roles }: NodeInfo): readonly string[] {
  if (roles.includes("data")) return TIERS;
  return TIERS.filter((tier) => roles.includes(tier) || (tier === "data_content" && roles.includes("data_hot")));
}

/** Where an index goes that asks for nothing. Older clusters mark their warm nodes by `box_type` alone. */
export function takesNewIndices(node: NodeInfo): boolean {
  const boxType = own(node.attributes, "box_type") ?? "hot";
  const isMarkedColder = node.roles.includes("data") && ["warm", "cold", "frozen"].includes(boxType);
  return tiersOf(node).includes("data_content") && !isMarkedColder;
}
