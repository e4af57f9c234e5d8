import { nameInCluster } from "../api/contents/content-kind.js";
import { COMPONENT_TEMPLATE, INDEX_TEMPLATE } from "../api/contents/templates.js";
import { contentModule, waiting, type JsonObject } from "./content-module.js";
import { flatSettings, putIfDifferent, shownAlias } from "./differences.js";

interface Definition {
  readonly settings?: JsonObject;
  readonly mappings?: JsonObject;
  readonly aliases?: Readonly<Record<string, JsonObject>>;
}

function shownDefinition({ settings, mappings, aliases }: Definition): JsonObject {
  return {
    settings: settings && flatSettings(settings, "index."),
    mappings,
    aliases: aliases && Object.fromEntries(Object.entries(aliases).map(([name, alias]) => [name, shownAlias(alias)])),
  };
}

export const componentTemplates = contentModule({
  kind: COMPONENT_TEMPLATE,
  async observe({ name }, { read }) {
    type Reply = { component_templates: { component_template: JsonObject }[] };
    const reply = await read<Reply>(`/_component_template/${name}?flat_settings=true`);
    return reply?.component_templates[0].component_template;
  },
  plan({ name, resource: { spec } }, live) {
    const body = { template: shownDefinition(spec) };
    return { changes: putIfDifferent("the template", `/_component_template/${name}`, live, body) };
  },
  removals: ({ name }) => [`/_component_template/${name}`],
  mayStayInUse: true,
});

export const indexTemplates = contentModule({
  kind: INDEX_TEMPLATE,
  async observe({ name }, { read }) {
    type Reply = { index_templates: { index_template: JsonObject }[] };
    return (await read<Reply>(`/_index_template/${name}?flat_settings=true`))?.index_templates[0].index_template;
  },
  plan({ name, resource: { spec }, pending }, live) {
    const changes = putIfDifferent("the template", `/_index_template/${name}`, live, {
      index_patterns: spec.indexPatterns,
      priority: spec.priority,
      composed_of: spec.composedOf ?? [],
      data_stream: spec.dataStream ? { hidden: false, allow_custom_routing: false } : undefined,
      template: shownDefinition(spec),
    });
    const part = pending(COMPONENT_TEMPLATE).find((each) => spec.composedOf?.includes(nameInCluster(each)));
    if (!part || changes.length === 0) return { changes };
    return { obstacle: waiting("WaitingForTemplate", `ComponentTemplate ${part.metadata.name} goes first`) };
  },
  removals: ({ name }) => [`/_index_template/${name}`],
  mayStayInUse: true,
});
