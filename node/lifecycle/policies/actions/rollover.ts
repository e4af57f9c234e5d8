import { illegalArgument } from "../../../base/errors.js";
import { aliasLookup, writeMember } from "../../../cluster/alias-lookup.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { isWriteIndex } from "../../../cluster/data-streams.js";
import { applyRollover, planRollover } from "../../../cluster/metadata/rollover.js";
import { checkConditions, readConditions, type Condition } from "../../rollover-conditions.js";
import { settingsStep, settleWrites } from "../shared-steps.js";
import type { LifecycleAction } from "../step.js";

const ALIAS_SETTING = "index.lifecycle.rollover_alias";
const NOT_EMPTY: Condition = { bound: "min", measure: "docs", threshold: 1, label: "[min_docs: 1]" };
const SHARD_IS_FULL: Condition = {
  bound: "max",
  measure: "primary_shard_docs",
  threshold: 200_000_000,
  label: "[max_primary_shard_docs: 200000000]",
};

/** The stream or alias to roll over; nothing if its writes already go elsewhere. */
function pendingTarget(state: ClusterState, index: IndexMetadata): string | undefined {
  if (index.dataStream !== undefined) return isWriteIndex(state, index) ? index.dataStream : undefined;
  const alias = String(index.settings[ALIAS_SETTING] ?? "");
  const members = aliasLookup(state).get(alias);
  if (members && writeMember(members)?.index.uuid === index.uuid) return alias;
  if (index.rolledOverAt !== undefined || index.settings["index.lifecycle.indexing_complete"] === "true")
    return undefined;
  if (!alias) throw illegalArgument(`setting [${ALIAS_SETTING}] for index [${index.name}] is empty or not defined`);
  if (index.aliases.has(alias))
    throw illegalArgument(`index [${index.name}] is not the write index for alias [${alias}]`);
  throw illegalArgument(`${ALIAS_SETTING} [${alias}] does not point to index [${index.name}]`);
}

export const rollover: LifecycleAction = {
  phases: ["hot"],
  steps(options) {
    const given = readConditions(options);
    if (!given.some(({ bound }) => bound === "max")) {
      throw illegalArgument("At least one max_* rollover condition must be set.");
    }
    const countsDocs = given.some(({ bound, measure }) => bound === "min" && measure.endsWith("docs"));
    const conditions = [...given, SHARD_IS_FULL, ...(countsDocs ? [] : [NOT_EMPTY])];
    const wait = `the conditions for a rollover are not met: ${given.map(({ label }) => label).join(", ")}`;
    return [
      {
        name: "check-rollover-ready",
        polls: true,
        check({ node, state, index }) {
          if (pendingTarget(state, index) === undefined) return undefined;
          return checkConditions(node, index, conditions).then(({ isDue }) => (isDue ? undefined : { wait }));
        },
      },
      {
        name: "attempt-rollover",
        apply(state, index, context) {
          const name = pendingTarget(state, index);
          return name === undefined ? state : applyRollover(state, planRollover(state, name, context.now), context);
        },
      },
      settleWrites,
      settingsStep("set-indexing-complete", { "index.lifecycle.indexing_complete": "true" }),
    ];
  },
};
