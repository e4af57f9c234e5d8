/** What shippers rely on without installing it. Each part is put back if it goes missing, and never overwritten. */
import type { Settings } from "../base/settings.js";
import { isReadOnly } from "../cluster/blocks.js";
import type { ChangeContext } from "../cluster/change.js";
import type { ClusterState, IndexTemplate } from "../cluster/cluster-state.js";
import type { MasterService } from "../cluster/master-service.js";
import { addTemplate, overlapping } from "../cluster/metadata/templates.js";
import { clusterSetting } from "../cluster/settings/cluster-settings.js";
import { rowsOf } from "../cluster/tables.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { performDuty } from "./master-duty.js";
import { addPolicy } from "./policies/policy-changes.js";
import { POLICIES, type PolicyDefinition } from "./policies/tables.js";

const NAME = "logs";
const RETRY_MILLIS = 60_000;

const POLICY: PolicyDefinition = {
  phases: { hot: { min_age: "0ms", actions: { rollover: { max_age: "30d", max_primary_shard_size: "50gb" } } } },
  meta: { managed: true, description: "rolls logs over, and deletes nothing" },
};

const TEMPLATE: IndexTemplate = {
  patterns: ["logs-*-*"],
  priority: 100,
  composedOf: ["logs@settings", "logs@mappings", "logs@custom"],
  optionalComponents: ["logs@custom"],
  allowAutoCreate: true,
  dataStream: { hidden: false, allowCustomRouting: false },
  meta: { managed: true, description: "data streams of logs; put changes in the component template logs@custom" },
};

const KEYWORD = { type: "keyword", ignore_above: 1024 };

const COMPONENTS = Object.entries({
  "logs@settings": { settings: { "index.lifecycle.name": NAME, "index.mapping.ignore_malformed": "true" } },
  "logs@mappings": {
    mappings: {
      date_detection: false,
      dynamic_templates: [
        { messages_as_text: { match: "message", match_mapping_type: "string", mapping: { type: "text" } } },
        { strings_as_keyword: { match_mapping_type: "string", mapping: KEYWORD } },
      ],
      properties: { "@timestamp": { type: "date", ignore_malformed: false } },
    },
  },
});

/** A user's template of the same priority for such names stands in for the built-in one. */
function lacksTemplate({ indexTemplates }: ClusterState): boolean {
  if (indexTemplates.has(NAME)) return false;
  return !overlapping(indexTemplates, TEMPLATE.patterns).some(([, { priority }]) => priority === TEMPLATE.priority);
}

function isIncomplete(state: ClusterState, settings: Settings): boolean {
  if (clusterSetting(state, settings, "stack.templates.enabled") !== "true" || isReadOnly(state)) return false;
  return !rowsOf(state, POLICIES).has(NAME) || lacksTemplate(state);
}

function install(before: ClusterState, context: ChangeContext): ClusterState {
  if (!isIncomplete(before, context.nodeSettings)) return before;
  let state = rowsOf(before, POLICIES).has(NAME) ? before : addPolicy(before, { name: NAME, policy: POLICY }, context);
  if (!lacksTemplate(state)) return state;
  for (const [name, definition] of COMPONENTS) {
    if (state.componentTemplates.has(name)) continue;
    const template = { definition, meta: { managed: true } };
    state = addTemplate(state, { kind: "componentTemplates", name, createOnly: true, template });
  }
  return addTemplate(state, { kind: "indexTemplates", name: NAME, createOnly: true, template: TEMPLATE });
}

export function keepStackTemplates(node: NodeServices, service: MasterService): () => void {
  const pass = async (): Promise<void> => void (await service.submit("install-stack-templates", install));
  const isNeeded = (state: ClusterState): boolean => isIncomplete(state, node.settings);
  // A single node leads already. This queues ahead of its first write, which would otherwise make a plain index.
  if (service.leader && isNeeded(node.cluster.state)) pass().catch(() => undefined);
  return performDuty(node, { name: "stack-templates", isNeeded, intervalMillis: () => RETRY_MILLIS, pass });
}
