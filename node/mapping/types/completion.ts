import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, parseJson, stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import type { KeywordFieldType, Scalar } from "../field-type.js";
import { parseDistance } from "../geo/distance.js";
import { geohashOf, lengthWithin, MAX_GEOHASH_LENGTH } from "../geo/geohash.js";
import { checkPoint, parsePoints } from "../geo/parse-point.js";
import { mapperError } from "../mapping-errors.js";
import { collectValues } from "../source/collect-values.js";
import { opaqueTermMapper } from "./column-mappers.js";
import { checkUnreserved, contextKey, entryTerm, keysOf } from "./completion-entry.js";
import type { CompletionContext, CompletionOptions } from "./completion-entry.js";
import { sourceValue, type FieldKind } from "./field-kind.js";
import { checkTermLength } from "./keyword.js";
import { COMMON_PARAMETERS, count, flag, updatable, word, type Parameter } from "./parameters.js";
import { namedAnalyzer } from "./text.js";

const MAX_CONTEXTS = 10;
const DEFAULT_PRECISION = 6;
const MAX_WEIGHT = 2 ** 31 - 1;
const PARSED_PER_BYTE = 6;
const KEYS = ["input", "weight", "contexts"];

/** `GET _mapping` shows it even where it was not given. */
function shown(parameter: Parameter): Parameter {
  return { ...parameter, explicit: true, read: (fields, name) => parameter.read(fields, name) ?? parameter.default };
}

/** A length of geohash, or a distance. */
export function parsePrecision(text: string): number {
  const length = /^-?\d+$/.test(text) ? Number(text) : Math.min(lengthWithin(parseDistance(text)), MAX_GEOHASH_LENGTH);
  if (length >= 1 && length <= MAX_GEOHASH_LENGTH) return length;
  throw illegalArgument(`precision must be between 1 and ${MAX_GEOHASH_LENGTH}`);
}

const CONTEXTS: Parameter = {
  read(fields, key) {
    const contexts = fields.list(key)?.map((json) => {
      const context = new JsonFields(json, key, fields.fail);
      const name = checkUnreserved(context.string("name") ?? context.missing("name"));
      const type = context.choice("type", ["category", "geo"]) ?? context.missing("type");
      const path = context.string("path");
      const precision = type === "geo" && parsePrecision(context.string("precision") ?? String(DEFAULT_PRECISION));
      context.finish();
      return { name, type: type.toUpperCase(), ...(precision && { precision }), ...(path !== undefined && { path }) };
    });
    if (!contexts?.length) return undefined;
    if (contexts.length > MAX_CONTEXTS) {
      throw fields.fail(`Limit of completion field contexts [${MAX_CONTEXTS}] has been exceeded`);
    }
    if (new Set(contexts.map(({ name }) => name)).size === contexts.length) return contexts;
    throw fields.fail(`the contexts of field [${fields.owner}] must have different names`);
  },
};

/** Inputs for the completion suggester, stored as `completion-entry.ts` says. */
export const completion: FieldKind = {
  parameters: {
    analyzer: shown(word("simple")),
    search_analyzer: updatable(word()),
    preserve_separators: shown(flag(true)),
    preserve_position_increments: shown(flag(true)),
    max_input_length: shown(updatable(count(50))),
    contexts: CONTEXTS,
    meta: COMMON_PARAMETERS.meta,
    copy_to: COMMON_PARAMETERS.copy_to,
  },
  takes: "objects",
  build(context) {
    const { common, definition, analysis } = context;
    const analyzer = namedAnalyzer(context, "analyzer") ?? analysis.analyzer("simple")!;
    const longest = (definition.max_input_length as number | undefined) ?? 50;
    if (longest === 0) throw mapperError("[max_input_length] must be greater than 0");
    const options: CompletionOptions = {
      searchAnalyzer: namedAnalyzer(context, "search_analyzer") ?? analyzer,
      preserveSeparators: definition.preserve_separators !== false,
      preservePositions: definition.preserve_position_increments !== false,
      contexts: ((definition.contexts ?? []) as readonly JsonObject[]).map(({ name, type, path, precision }) => ({
        name: name as string,
        type: type === "GEO" ? "geo" : "category",
        path: path as string | undefined,
        precision: precision as number,
      })),
    };
    const opaque = opaqueTermMapper({ ...context, common: { ...common, aggregatable: false } }, () => undefined, {
      completion: options,
    }).type as KeywordFieldType;
    const type =
      options.contexts.length > 0
        ? opaque
        : { ...opaque, termRange: (value: Scalar) => entriesOf(String(value), options) };
    return {
      type,
      plainValues: ({ json }) => parseValue(json).inputs.map(sourceValue),
      index({ json }, into) {
        const { inputs, weight, contexts } = parseValue(json);
        const document = (): Json => parsedSource(into.source, into.expectBriefly);
        const heads = contextsOf(common.path, options.contexts, contexts, document);
        const wanted = inputs.filter((input) => input.trim() !== "");
        for (const whole of wanted) {
          const input = checkUnreserved(whole.slice(0, longest + Number(whole.codePointAt(longest - 1)! > 0xffff)));
          for (const key of keysOf(analyzer.analyze(input), options)) {
            for (const head of heads) {
              into.addKeyword(type, checkTermLength(entryTerm(head, key, weight, input), common.path));
            }
          }
        }
        return wanted.length === inputs.length;
      },
    };
  },
};

/** The first and the last term that an input with the same key can have. */
function entriesOf(text: string, options: CompletionOptions): [Uint8Array, Uint8Array] {
  const [key = ""] = keysOf(options.searchAnalyzer.analyze(checkTermLength(text, "query")), options);
  return [Buffer.from(`${key}\0`), Buffer.from(`${key}\x01`)];
}

function parseValue(json: Json): { inputs: string[]; weight: number; contexts?: JsonObject } {
  if (typeof json === "string") return { inputs: [json], weight: 1 };
  if (!isObject(json)) throw illegalArgument(`expected text or object, but got [${stringifyJson(json)}]`);
  const unknown = Object.keys(json).find((key) => !KEYS.includes(key));
  if (unknown !== undefined)
    throw illegalArgument(`unknown field name [${unknown}], must be one of [${KEYS.join(", ")}]`);
  const fields = new JsonFields(json, "completion", illegalArgument);
  const given = fields.string("weight") ?? "1";
  if (!/^[+-]?\d+$/.test(given)) throw illegalArgument(`weight must be an integer, but was [${given}]`);
  const weight = Number(given);
  if (weight < 0 || weight > MAX_WEIGHT) {
    throw illegalArgument(`weight must be in the interval [0..${MAX_WEIGHT}], but was [${given}]`);
  }
  return { inputs: fields.strings("input") ?? [], weight, contexts: fields.object("contexts") };
}

/** One document may have many values that each ask for it. */
const parsedSources = new WeakMap<Uint8Array, Json>();

function parsedSource(source: Uint8Array, expect: (bytes: number) => void): Json {
  expect(PARSED_PER_BYTE * source.length);
  if (!parsedSources.has(source)) parsedSources.set(source, parseJson(source));
  return parsedSources.get(source)!;
}

/** One that is undefined, for a field without contexts. */
function contextsOf(
  field: string,
  mapped: readonly CompletionContext[],
  given: JsonObject | undefined,
  document: () => Json,
): (string | undefined)[] {
  if (mapped.length === 0) {
    if (given) throw illegalArgument(`Supplied context(s) to a non-context enabled field: [${field}]`);
    return [undefined];
  }
  const named = Object.entries(given ?? {}).map(([name, value]) => [findContext(mapped, name), value] as const);
  const copied = mapped.flatMap((context) =>
    context.path === undefined
      ? []
      : collectValues(document(), context.path, []).map((value) => [context, value] as const),
  );
  const keys = [...named, ...copied].flatMap(([context, json]) =>
    contextValues(context, json).map((value) => contextKey(context.name, value)),
  );
  if (keys.length > 0) return [...new Set(keys)];
  throw illegalArgument(`Contexts are mandatory in context enabled completion field [${field}]`);
}

export function findContext(mapped: readonly CompletionContext[], name: string): CompletionContext {
  const context = mapped.find((each) => each.name === name);
  if (context) return context;
  const names = mapped.map((each) => each.name).join(", ");
  throw illegalArgument(`Unknown context name [${name}], must be one of [${names}]`);
}

function contextValues(context: CompletionContext, json: Json | undefined): string[] {
  if (json === null || json === undefined) return [];
  if (context.type === "geo") {
    return parsePoints(json).map((point) => geohashOf(checkPoint(point, context.name), context.precision));
  }
  if (isArray(json)) return json.flatMap((item) => contextValues(context, item));
  if (typeof json !== "object") return [String(json)];
  throw illegalArgument("contexts must be a string, number or boolean or a list of string, number or boolean");
}
