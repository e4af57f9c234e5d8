import { isObject, type Json } from "../../base/json.js";
import type { ComponentTemplate } from "../../cluster/cluster-state.js";
import { namedTemplates } from "../routes/indices/templates.js";
import { column, type CatTable } from "./table.js";

interface ComponentRow extends ComponentTemplate {
  readonly name: string;
  readonly includedIn: readonly string[];
}

/** Fields at any depth, but not the objects that hold them. */
function countFields(mapping: Json | undefined): number {
  const fields = isObject(mapping) && isObject(mapping.properties) ? Object.values(mapping.properties) : [];
  return fields.reduce((sum: number, field) => sum + (isObject(field) && field.properties ? countFields(field) : 1), 0);
}

export const componentTemplatesTable: CatTable<ComponentRow> = {
  paths: ["/_cat/component_templates", "/_cat/component_templates/{name}"],
  privilege: "cluster:read_templates",
  columns: [
    column("name n", "component template name", (row) => row.name),
    column("version v", "version", (row) => row.version),
    column("alias_count a", "aliases", (row) => Object.keys(row.definition.aliases ?? {}).length),
    column("mapping_count m", "fields", (row) => countFields(row.definition.mappings)),
    column("settings_count s", "settings", (row) => Object.keys(row.definition.settings ?? {}).length),
    column("metadata_count me", "keys of _meta", (row) => Object.keys(row.meta ?? {}).length),
    column("included_in i", "index templates that use it", (row) => `[${row.includedIn.join(", ")}]`),
  ],
  rows: ({ params }, { cluster: { state } }) =>
    namedTemplates(state.componentTemplates, params).map(([name, template]) => ({
      ...template,
      name,
      includedIn: [...state.indexTemplates]
        .flatMap(([user, { composedOf }]) => (composedOf.includes(name) ? user : []))
        .sort(),
    })),
};
