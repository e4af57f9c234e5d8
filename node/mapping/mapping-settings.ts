import type { Settings } from "../base/settings.js";
import { similarityNames } from "./similarity.js";

/** The index settings that bear on a mapping. */
export interface MappingSettings {
  readonly coerce: boolean;
  readonly ignoreMalformed: boolean;
  readonly ignoreAbove: number;
  readonly maxFields: number;
  readonly ignoresBeyondMaxFields: boolean;
  readonly maxDepth: number;
  readonly maxNestedFields: number;
  readonly maxNestedDocuments: number;
  readonly maxNameLength: number;
  readonly similarities: readonly string[];
}

export function mappingSettings(settings: Settings): MappingSettings {
  const number = (name: string, fallback: number): number => Number(settings[`index.mapping.${name}`] ?? fallback);
  return {
    coerce: settings["index.mapping.coerce"] !== "false",
    ignoreMalformed: settings["index.mapping.ignore_malformed"] === "true",
    ignoreAbove: number("ignore_above", Infinity),
    maxFields: number("total_fields.limit", 1000),
    ignoresBeyondMaxFields: settings["index.mapping.total_fields.ignore_dynamic_beyond_limit"] === "true",
    maxDepth: number("depth.limit", 20),
    maxNestedFields: number("nested_fields.limit", 50),
    maxNestedDocuments: number("nested_objects.limit", 10_000),
    maxNameLength: number("field_name_length.limit", Infinity),
    similarities: similarityNames(settings),
  };
}
