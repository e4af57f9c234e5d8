/** What shippers rely on without installing it. Each part is put back if it goes missing, and never overwritten. */
import type { Settings } from "../base/settings.js";
import { isReadOnly } from "../cluster/blocks.js";
import type { ChangeContext } from "../cluster/change.js";
import type { ClusterState } from "../cluster/cluster-state.js";
import type { MasterService } from "../cluster/master-service.js";
import { addTemplate, overlapping } from "../cluster/metadata/templates.js";
import { clusterSetting } from "../cluster/settings/cluster-settings.js";
import { rowsOf } from "../cluster/tables.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { performDuty } from "./master-duty.js";
import { addPolicy } from "./policies/policy-changes.js";
import { POLICIES } from "./policies/tables.js";
import { STACKS, type Stack } from "./stack-definitions.js";

const RETRY_MILLIS = 60_000;

/** A user's template of the same priority for such names stands in for the built-in one. */
function lacksTemplate({ indexTemplates }: ClusterState, { name, template }: Stack): boolean {
  if (indexTemplates.has(name)) return false;
  return !overlapping(indexTemplates, template.patterns).some(([, { priority }]) => priority === template.priority);
}

function isIncomplete(state: ClusterState, settings: Settings): boolean {
  if (clusterSetting(state, settings, "stack.templates.enabled") !== "true" || isReadOnly(state)) return false;
  return STACKS.some((stack) => !rowsOf(state, POLICIES).has(stack.name) || lacksTemplate(state, stack));
}

function withStack(before: ClusterState, stack: Stack, context: ChangeContext): ClusterState {
  let state = rowsOf(before, POLICIES).has(stack.name)
    ? before
    : addPolicy(before, { name: stack.name, policy: stack.policy }, context);
  if (!lacksTemplate(state, stack)) return state;
  for (const [name, definition] of stack.components) {
    if (state.componentTemplates.has(name)) continue;
    const template = { definition, meta: { managed: true } };
    state = addTemplate(state, { kind: "componentTemplates", name, createOnly: true, template });
  }
  return addTemplate(state, { kind: "indexTemplates", name: stack.name, createOnly: true, template: stack.template });
}

function install(before: ClusterState, context: ChangeContext): ClusterState {
  if (!isIncomplete(before, context.nodeSettings)) return before;
  return STACKS.reduce((state, stack) => withStack(state, stack, context), before);
}

export function keepStackTemplates(node: NodeServices, service: MasterService): () => void {
  const pass = async (): Promise<void> => void (await service.submit("install-stack-templates", install));
  const isNeeded = (state: ClusterState): boolean => isIncomplete(state, node.settings);
  // A single node leads already. This queues ahead of its first write, which would otherwise make a plain index.
  if (service.leader && isNeeded(node.cluster.state)) pass().catch(() => undefined);
  return performDuty(node, { name: "stack-templates", isNeeded, intervalMillis: () => RETRY_MILLIS, pass });
}
