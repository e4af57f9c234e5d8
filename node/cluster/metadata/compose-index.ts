import { buildAnalysis } from "../../analysis/index-analysis.js";
import type { JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { mergeMapping } from "../../mapping/merge-mapping.js";
import { TIMESTAMP_FIELD, TIMESTAMP_REQUIRED } from "../../mapping/stream-timestamp.js";
import { isTimeSeries } from "../../mapping/time-series.js";
import type { AliasMetadata, ClusterState, IndexDefinition, IndexTemplate } from "../cluster-state.js";
import { checkIndexSettings } from "../index-settings.js";
import { parseAlias } from "./alias-json.js";

export interface ComposedIndex {
  readonly settings: Settings;
  readonly mapping: JsonObject;
  readonly aliases: ReadonlyMap<string, AliasMetadata>;
}

function withTimestamp(layers: readonly IndexDefinition[]): IndexDefinition[] {
  const timestamp = { properties: { [TIMESTAMP_FIELD]: { type: "date" } } };
  return [{ mappings: timestamp }, ...layers, { mappings: TIMESTAMP_REQUIRED }];
}

/** Lays each definition over the ones before it, and checks the result. */
export function composeIndex(indexName: string, layers: readonly IndexDefinition[]): ComposedIndex {
  const settings = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer.settings ?? {})));
  checkIndexSettings(settings);
  buildAnalysis(settings);
  let mapping: JsonObject = {};
  const aliases = new Map<string, AliasMetadata>();
  for (const layer of isTimeSeries(settings) ? withTimestamp(layers) : layers) {
    if (layer.mappings) mapping = mergeMapping(mapping, layer.mappings, settings, "template");
    for (const [name, json] of Object.entries(layer.aliases ?? {})) {
      aliases.set(name.split("{index}").join(indexName), parseAlias(json, name));
    }
  }
  return { settings, mapping, aliases };
}

/** Templates for every name pass over hidden indices. */
function applies(patterns: readonly string[], indexName: string, hidden: boolean): boolean {
  return patterns.some((pattern) => !(hidden && pattern === "*") && matchesWildcard(pattern, indexName));
}

/** The composable template of the highest priority that matches, with its name. */
export function winningTemplate(
  state: ClusterState,
  indexName: string,
  hidden = false,
): [string, IndexTemplate] | undefined {
  return [...state.indexTemplates]
    .filter(([, { patterns }]) => applies(patterns, indexName, hidden))
    .sort(([, a], [, b]) => (b.priority ?? 0) - (a.priority ?? 0))
    .at(0);
}

export function templateLayers(state: ClusterState, template: IndexTemplate): IndexDefinition[] {
  const components = template.composedOf.flatMap((name) => state.componentTemplates.get(name)?.definition ?? []);
  const layers = [...components, template.definition ?? {}];
  if (!template.dataStream) return layers;
  const routing = template.dataStream.allowCustomRouting ? [{ mappings: { _routing: { required: true } } }] : [];
  return withTimestamp([...routing, ...layers]);
}

/** What templates give a new index: the winning composable one or, if none matches, every legacy one by order. */
export function layersForIndex(state: ClusterState, indexName: string, hidden: boolean): IndexDefinition[] {
  const winner = winningTemplate(state, indexName, hidden);
  if (winner) return templateLayers(state, winner[1]);
  return [...state.legacyTemplates]
    .filter(([, { patterns }]) => applies(patterns, indexName, hidden))
    .sort(([nameA, a], [nameB, b]) => a.order - b.order || (nameA < nameB ? -1 : 1))
    .map(([, { definition }]) => definition);
}
