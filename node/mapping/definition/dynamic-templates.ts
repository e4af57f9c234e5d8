import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import { compilingTogether } from "../../base/regex/costs.js";
import { Pattern } from "../../base/regex/pattern.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { mapperError } from "../mapping-errors.js";
import { parametersOf } from "./merge-field.js";

/** What a value looks like, and the type that it gets unless a template says otherwise. */
export const DETECTED_TYPES = {
  object: "object",
  string: "text",
  long: "long",
  double: "float",
  boolean: "boolean",
  date: "date",
  binary: "binary",
} as const;

export type DetectedType = keyof typeof DETECTED_TYPES;

export interface DynamicTemplate {
  readonly name: string;
  /** The kinds of value that it applies to. */
  readonly types: readonly DetectedType[];
  matches(path: string, name: string): boolean;
  /** The definition for a field, with its placeholders filled in. */
  definition(name: string, detected: DetectedType): JsonObject;
}

const ALL_TYPES = Object.keys(DETECTED_TYPES) as DetectedType[];
const MAX_TEMPLATE_DEPTH = 100;

export function parseDynamicTemplates(mapping: JsonObject): DynamicTemplate[] {
  const entries = (mapping.dynamic_templates ?? []) as readonly JsonObject[];
  const templates = entries.flatMap((entry) => Object.entries(entry));
  return compilingTogether(() => templates.map(([name, body]) => parseTemplate(name, body))).result;
}

function parseTemplate(name: string, body: Json | undefined): DynamicTemplate {
  const fields = new JsonFields(body, `dynamic template ${name}`, mapperError);
  const compile = fields.choice("match_pattern", ["simple", "regex"]) === "regex" ? regexMatcher : wildcardMatcher;
  const [match, unmatch, pathMatch, pathUnmatch] = ["match", "unmatch", "path_match", "path_unmatch"].map((key) =>
    fields.strings(key)?.map(compile),
  );
  const matched = readTypes(fields, "match_mapping_type");
  const unmatched = readTypes(fields, "unmatch_mapping_type");
  const mapping = fields.object("mapping") ?? fields.missing("mapping");
  fields.finish();
  const hasCondition = match ?? pathMatch ?? matched ?? unmatched;
  const types = hasCondition ? (matched ?? ALL_TYPES).filter((type) => !unmatched?.includes(type)) : [];
  const coversTextToo = mapping.type === undefined && types.includes("string");
  return {
    name,
    types,
    matches: (path, leafName) => admits(match, unmatch, leafName) && admits(pathMatch, pathUnmatch, path),
    definition(leafName, detected) {
      const type = DETECTED_TYPES[detected];
      const fill = (text: string): string =>
        text.replace(/\{(name|dynamic_type)\}/g, (_, key) => (key === "name" ? leafName : type));
      const fitting = coversTextToo ? withoutTextParameters(mapping, type) : mapping;
      return { type, ...(mapStrings(fitting, fill, MAX_TEMPLATE_DEPTH) as JsonObject) };
    },
  };
}

/** Telegraf's template turns `norms` off for every new field, whatever its type. */
function withoutTextParameters(mapping: JsonObject, type: string): JsonObject {
  const takes = (kind: string, key: string): boolean => Object.hasOwn(parametersOf(kind) ?? {}, key);
  return Object.fromEntries(Object.entries(mapping).filter(([key]) => takes(type, key) || !takes("text", key)));
}

type Matcher = (text: string) => boolean;

function admits(include: Matcher[] | undefined, exclude: Matcher[] | undefined, text: string): boolean {
  const fits = (matcher: Matcher): boolean => matcher(text);
  return (!include?.length || include.some(fits)) && !exclude?.some(fits);
}

function wildcardMatcher(pattern: string): Matcher {
  return (text) => matchesWildcard(pattern, text);
}

function regexMatcher(pattern: string): Matcher {
  try {
    const regex = new Pattern(pattern);
    return (text) => regex.matchesWhole(text);
  } catch (error) {
    throw mapperError(`a pattern of type [regex] is invalid: ${(error as Error).message}`);
  }
}

function readTypes(fields: JsonFields, key: string): DetectedType[] | undefined {
  return fields.strings(key)?.flatMap((name) => {
    const types = ALL_TYPES.filter((type) => name === "*" || name === type);
    if (types.length > 0) return types;
    throw mapperError(`No field type matched on [${name}], possible values are [${ALL_TYPES.join(", ")}]`);
  });
}

function mapStrings(json: Json, change: (text: string) => string, depth: number): Json {
  if (depth === 0) throw mapperError(`A dynamic template is nested more than ${MAX_TEMPLATE_DEPTH} deep`);
  if (typeof json === "string") return change(json);
  if (isArray(json)) return json.map((item) => mapStrings(item, change, depth - 1));
  if (!isObject(json)) return json;
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) => [change(key), mapStrings(value ?? null, change, depth - 1)]),
  );
}
