import { buildAnalysis } from "../analysis/index-analysis.js";
import type { JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import { MAX_DEFINITION_DEPTH, walkDefinitions } from "./definition/definitions.js";
import { mergeRoot } from "./definition/merge-root.js";
import { FieldTable } from "./field-table.js";
import type { FieldType } from "./field-type.js";
import { mappingSettings } from "./mapping-settings.js";
import { buildMapper, buildObject, type TreeContext } from "./mapping-tree.js";
import type { Mapping } from "./mapping.js";
import { DocumentParser } from "./parsing/document-parser.js";
import { DynamicRules } from "./parsing/dynamic-rules.js";
import { plainRoot } from "./parsing/plain-keys.js";
import { requiredField, withTimestampRule } from "./stream-timestamp.js";
import { isTimeSeries, SERIES_FIELD, withSeriesField } from "./time-series.js";

/** Throws a 400 if the mapping is not valid under these index settings. */
export function compileMapping(json: JsonObject, settings: Settings): Mapping {
  return compileNormalForm(mergeRoot({}, json, "update"), settings, "accepted");
}

/** An `accepted` mapping stays usable even if the limits in the settings have since been lowered. */
export function compileNormalForm(
  definition: JsonObject,
  indexSettings: Settings,
  status: "new" | "accepted",
): Mapping {
  const settings = mappingSettings(indexSettings);
  const limits = status === "new" ? settings : { ...settings, ...NO_LIMITS };
  const analysis = buildAnalysis(indexSettings);
  const context: TreeContext = { analysis, settings, copiedFrom: copySources(definition) };
  const root = buildObject(undefined, "", definition, { ...context, settings: limits });
  const { fields, objects } = new FieldTable(root, limits);
  const rules = new DynamicRules(definition, context, fields.size + objects.size);
  if (status === "new") rules.checkTemplates(root);

  const metadataField = (path: string, type: string): FieldType => {
    const field = buildMapper({ type }, { path, nestedPath: undefined, sourcePaths: [] }, context).type;
    fields.set(path, field);
    return field;
  };
  const metadata = { routing: metadataField("_routing", "keyword"), ignored: metadataField("_ignored", "keyword") };
  metadataField("_seq_no", "long");

  const constants = [...new Set(fields.values())].flatMap((field) =>
    field.storage === "keyword" && field.constant !== undefined && field.nestedPath === undefined
      ? { field, term: Buffer.from(field.constant) }
      : [],
  );
  const parser = new DocumentParser(root, rules, { ...metadata, constants }, settings.maxNestedDocuments);
  let parseDocument = withTimestampRule(definition, (document, into) => parser.parse(document, into));
  if (isTimeSeries(indexSettings))
    parseDocument = withSeriesField(definition, metadataField(SERIES_FIELD, "keyword"), parseDocument);
  const fieldNames = [...fields.keys()];
  const objectList = [...objects.values()];
  return {
    analysis,
    runtime: definition.runtime as Mapping["runtime"],
    source: { enabled: true, includes: [], excludes: [], ...(definition._source as Partial<Mapping["source"]>) },
    field: (path) => fields.get(path) ?? findKey(fields, path),
    fieldNames: () => fieldNames,
    object: (path) => objects.get(path),
    objects: () => objectList,
    plain: constants.length > 0 || isTimeSeries(indexSettings) ? undefined : plainRoot(root, requiredField(definition)),
    parseDocument,
  };
}

function findKey(fields: ReadonlyMap<string, FieldType>, path: string): FieldType | undefined {
  for (let dot = path.indexOf("."), depth = 0; dot >= 0 && depth < MAX_DEFINITION_DEPTH; depth++) {
    const keyed = fields.get(path.slice(0, dot))?.keyed;
    if (keyed) return keyed(path.slice(dot + 1));
    dot = path.indexOf(".", dot + 1);
  }
  return undefined;
}

const NO_LIMITS = { maxFields: Infinity, maxDepth: Infinity, maxNestedFields: Infinity, maxNameLength: Infinity };

function copySources(mapping: JsonObject): Map<string, string[]> {
  const sources = new Map<string, string[]>();
  for (const [path, definition] of walkDefinitions(mapping)) {
    for (const target of (definition.copy_to ?? []) as readonly string[]) {
      sources.set(target, [...(sources.get(target) ?? []), path]);
    }
  }
  return sources;
}
