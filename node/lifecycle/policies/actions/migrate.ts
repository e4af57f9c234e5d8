import { TIER_PREFERENCE, tiersOf } from "../../../cluster/allocation/tiers.js";
import { placementStep, withSettings } from "../shared-steps.js";
import type { LifecycleAction } from "../step.js";

/** From the coldest. An index takes the first of its phase's tier and the warmer ones that has a node. */
const FALLBACKS = ["data_frozen", "data_cold", "data_warm", "data_hot"];
const BOX_TYPE = "index.routing.allocation.require.box_type";

export const migrate: LifecycleAction = {
  phases: ["warm", "cold", "frozen"],
  steps(options, phase) {
    if (options.boolean("enabled") === false) return [];
    const tiers = FALLBACKS.slice(FALLBACKS.indexOf(`data_${phase}`));
    return [
      {
        name: "migrate",
        check({ state }) {
          const present = [...state.nodes.values()].flatMap(tiersOf);
          if (present.length === 0) return { wait: "the cluster has no data node" };
          return present.some((tier) => tiers.includes(tier)) ? undefined : "skip";
        },
        apply(state, index, context) {
          // A template that pins new indices to hot nodes would leave no node that suits both settings.
          const unpinned = index.settings[BOX_TYPE] === "hot" ? { [BOX_TYPE]: null } : undefined;
          return withSettings(state, index, { [TIER_PREFERENCE]: tiers.join(","), ...unpinned }, context);
        },
      },
      placementStep("check-migration"),
    ];
  },
};
