import { illegalArgument, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";
import type { ComponentTemplate, IndexDefinition, IndexTemplate, LegacyTemplate } from "../cluster-state.js";
import { applyUpdate, flattenSettings, renderSettings } from "../settings/flat-settings.js";
import { parseAlias, renderAliases } from "./alias-json.js";

/** Reads `settings`, `mappings` and `aliases` from an object that may hold other keys too. */
export function readDefinition(fields: JsonFields): IndexDefinition {
  const settings = fields.object("settings");
  const mappings = fields.object("mappings");
  const aliases = fields.object("aliases");
  if (mappings && Object.keys(mappings).join() === "_doc") {
    throw illegalArgument("The mapping definition cannot be nested under a type");
  }
  return {
    settings: settings && applyUpdate({}, flattenSettings(settings, "index.")),
    mappings,
    aliases: aliases && renderAliases(Object.entries(aliases).map(([name, json]) => [name, parseAlias(json, name)])),
  };
}

function parseDefinition(json: JsonObject): IndexDefinition {
  const fields = new JsonFields(json, "template");
  const definition = readDefinition(fields);
  fields.finish();
  return definition;
}

function readPatterns(fields: JsonFields): string[] {
  const patterns = fields.strings("index_patterns");
  if (!patterns?.length) throw validationError("index patterns are missing");
  return patterns;
}

export function parseLegacyTemplate(json: Json | undefined, defaultOrder = 0): LegacyTemplate {
  const fields = new JsonFields(json, "template");
  const template = {
    patterns: readPatterns(fields),
    order: fields.integer("order") ?? defaultOrder,
    version: fields.integer("version"),
    definition: readDefinition(fields),
  };
  fields.finish();
  return template;
}

export function parseComponentTemplate(json: Json | undefined): ComponentTemplate {
  const fields = new JsonFields(json, "component_template");
  const template = {
    definition: parseDefinition(fields.object("template") ?? fields.missing("template")),
    version: fields.integer("version"),
    meta: fields.object("_meta"),
    deprecated: fields.boolean("deprecated"),
  };
  fields.finish();
  return template;
}

function parseDataStream(json: JsonObject | undefined): IndexTemplate["dataStream"] {
  if (!json) return undefined;
  const fields = new JsonFields(json, "data_stream");
  const dataStream = {
    hidden: fields.boolean("hidden") ?? false,
    allowCustomRouting: fields.boolean("allow_custom_routing") ?? false,
  };
  fields.finish();
  return dataStream;
}

export function parseIndexTemplate(json: Json | undefined): IndexTemplate {
  const fields = new JsonFields(json, "index_template");
  const definition = fields.object("template");
  const template = {
    patterns: readPatterns(fields),
    priority: fields.integer("priority"),
    composedOf: fields.strings("composed_of") ?? [],
    optionalComponents: fields.strings("ignore_missing_component_templates"),
    definition: definition && parseDefinition(definition),
    allowAutoCreate: fields.boolean("allow_auto_create"),
    dataStream: parseDataStream(fields.object("data_stream")),
    version: fields.integer("version"),
    meta: fields.object("_meta"),
    deprecated: fields.boolean("deprecated"),
  };
  fields.finish();
  if ((template.priority ?? 0) < 0) throw validationError("index template priority must be >= 0");
  return template;
}

function renderDefinition({ settings, mappings, aliases }: IndexDefinition, flat: boolean): JsonObject {
  return { settings: settings && renderSettings(settings, flat), mappings, aliases };
}

export function renderLegacyTemplate(
  { order, version, patterns, definition }: LegacyTemplate,
  flat: boolean,
): JsonObject {
  const { settings = {}, mappings = {}, aliases = {} } = renderDefinition(definition, flat);
  return { order, version, index_patterns: patterns, settings, mappings, aliases };
}

export function renderComponentTemplate(template: ComponentTemplate, flat: boolean): JsonObject {
  const { definition, version, meta, deprecated } = template;
  return { template: renderDefinition(definition, flat), version, _meta: meta, deprecated };
}

export function renderIndexTemplate(template: IndexTemplate, flat: boolean): JsonObject {
  return {
    index_patterns: template.patterns,
    template: template.definition && renderDefinition(template.definition, flat),
    composed_of: template.composedOf,
    priority: template.priority,
    version: template.version,
    _meta: template.meta,
    data_stream: template.dataStream && {
      hidden: template.dataStream.hidden,
      allow_custom_routing: template.dataStream.allowCustomRouting,
    },
    allow_auto_create: template.allowAutoCreate,
    ignore_missing_component_templates: template.optionalComponents,
    deprecated: template.deprecated,
  };
}
