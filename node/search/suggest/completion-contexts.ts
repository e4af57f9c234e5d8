/** The contexts that a completion is asked for in. */
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import { geohashOf, withNeighbours } from "../../mapping/geo/geohash.js";
import { checkPoint, parsePoint } from "../../mapping/geo/parse-point.js";
import { contextKey, type CompletionContext } from "../../mapping/types/completion-entry.js";
import { findContext, parsePrecision } from "../../mapping/types/completion.js";
import { currentBudget } from "../query-budget.js";

export interface WantedContext {
  readonly key: string;
  /** Whether it stands for every context that begins so. */
  readonly isPrefix: boolean;
  readonly boost: number;
}

const WANTED_BYTES = 200;

/** Nothing for a field without contexts. */
export function wantedContexts(
  field: string,
  mapped: readonly CompletionContext[],
  given: JsonObject | undefined,
): WantedContext[] | undefined {
  if (mapped.length === 0) {
    if (Object.keys(given ?? {}).length === 0) return undefined;
    throw illegalArgument(`suggester [completion] was given contexts, but the field [${field}] has none`);
  }
  const wanted = Object.entries(given ?? {}).flatMap(([name, value = null]) => {
    const context = findContext(mapped, name);
    const isOne = !isArray(value) || (context.type === "geo" && typeof value[0] === "number");
    return (isOne ? [value] : value).flatMap((json) => {
      const found = context.type === "geo" ? cells(context, json) : [category(context, json)];
      currentBudget().hold(WANTED_BYTES * found.length);
      return found;
    });
  });
  if (wanted.length === 0) throw illegalArgument("Missing mandatory contexts in context query");
  return wanted;
}

function boostOf(fields: JsonFields): number {
  const boost = fields.number("boost") ?? 1;
  if (boost <= 0) throw illegalArgument("boost must be greater than 0");
  return boost;
}

function category({ name }: CompletionContext, json: Json): WantedContext {
  const fields = new JsonFields(isObject(json) ? json : { context: json }, "category");
  const key = contextKey(name, fields.string("context") ?? fields.missing("context"));
  const wanted = { key, isPrefix: fields.boolean("prefix") ?? false, boost: boostOf(fields) };
  fields.finish();
  return wanted;
}

function cells({ name, precision: indexed }: CompletionContext, json: Json): WantedContext[] {
  const fields = new JsonFields(isObject(json) ? json : { context: json }, "geo");
  const point = checkPoint(
    parsePoint(fields.any("context") ?? { lat: fields.any("lat"), lon: fields.any("lon") }),
    name,
  );
  const hash = geohashOf(point, Math.min(indexed, parsePrecision(fields.string("precision") ?? String(indexed))));
  const levels = new Set(fields.strings("neighbours")?.map(parsePrecision));
  const boost = boostOf(fields);
  fields.finish();
  const around =
    levels.size === 0 && hash.length === indexed
      ? withNeighbours(hash)
      : [...levels].flatMap((level) => (level < hash.length ? withNeighbours(hash.slice(0, level)) : []));
  return [...new Set([hash, ...around])].map((cell) => ({
    key: contextKey(name, cell),
    isPrefix: cell.length < indexed,
    boost,
  }));
}
