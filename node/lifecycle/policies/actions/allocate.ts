import { illegalArgument } from "../../../base/errors.js";
import { checkIndexSettings } from "../../../cluster/index-settings.js";
import { applyUpdate, flattenSettings } from "../../../cluster/settings/flat-settings.js";
import { placementStep, settingsStep } from "../shared-steps.js";
import type { LifecycleAction } from "../step.js";

export const allocate: LifecycleAction = {
  phases: ["warm", "cold"],
  steps(options) {
    const settings = flattenSettings({
      "index.number_of_replicas": options.integer("number_of_replicas"),
      "index.routing.allocation": {
        total_shards_per_node: options.integer("total_shards_per_node"),
        require: options.object("require"),
        include: options.object("include"),
        exclude: options.object("exclude"),
      },
    });
    if (Object.keys(settings).length === 0) {
      throw illegalArgument(
        "At least one of include, exclude or require must contain attributes for action allocate. Otherwise the " +
          "number_of_replicas or the total_shards_per_node options must be configured.",
      );
    }
    checkIndexSettings(applyUpdate({}, settings));
    // It would override the number.
    const fixed = "index.number_of_replicas" in settings ? { "index.auto_expand_replicas": null } : undefined;
    return [settingsStep("allocate", { ...settings, ...fixed }), placementStep("check-allocation")];
  },
};
