import { checkpoint } from "../../base/checkpoint.js";
import { didYouMean } from "../../base/did-you-mean.js";
import { contentError, illegalArgument, parsingError, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { own, type Json } from "../../base/json.js";
import type { Query } from "../query/query.js";
import { AGGREGATION_TYPES, bindAggregations } from "./aggregation-types.js";
import type { Aggregation, Position } from "./aggregation.js";
import { orderPipelines } from "./pipelines/order-pipelines.js";
import { PIPELINE_TYPES } from "./pipelines/pipeline-types.js";

const MAX_DEPTH = 100;
const COMMON_KEYS = ["aggs", "aggregations", "meta"];

/** Reads the `aggs` of a request. */
export function parseAggregations(json: Json): Aggregation[] {
  return arranged(parseLevel(json, []), undefined);
}

/** Whether a shard on which the query cannot match must be searched all the same. */
export function needsEveryShard(aggregations: readonly Aggregation[]): boolean {
  return aggregations.some(
    ({ typeName, params, children }) =>
      own(AGGREGATION_TYPES, typeName)?.needsEveryShard?.(params) || needsEveryShard(children),
  );
}

export function queriesIn(aggregations: readonly Aggregation[]): Query[] {
  return aggregations.flatMap(({ typeName, params, children }) => [
    ...(own(AGGREGATION_TYPES, typeName)?.queries?.(params) ?? []),
    ...queriesIn(children),
  ]);
}

function parseLevel(json: Json, ancestors: readonly string[]): Aggregation[] {
  if (ancestors.length >= MAX_DEPTH) throw illegalArgument(`aggregations are nested more than [${MAX_DEPTH}] deep`);
  const definitions = Object.entries(new JsonFields(json, "aggs").source);
  return definitions.map(([name, definition]) => parseOne(definition, { name, ancestors }));
}

function parseOne(json: Json | undefined, position: Position): Aggregation {
  checkpoint();
  const { name, ancestors } = position;
  if (!/^[^[\]>]+$/.test(name)) {
    throw parsingError(
      `Invalid aggregation name [${name}]. Aggregation names can contain any character except '[', ']', and '>'`,
    );
  }
  const fields = new JsonFields(json, name);
  const [typeName, second] = Object.keys(fields.source).filter((key) => !COMMON_KEYS.includes(key));
  if (typeName === undefined) throw parsingError(`Missing definition for aggregation [${name}]`);
  if (second !== undefined) {
    throw parsingError(`Found two aggregation type definitions in [${name}]: [${typeName}] and [${second}]`);
  }
  const type = own(AGGREGATION_TYPES, typeName) ?? own(PIPELINE_TYPES, typeName);
  if (!type) {
    const known = Object.keys({ ...AGGREGATION_TYPES, ...PIPELINE_TYPES });
    throw parsingError(`Unknown aggregation type [${typeName}]${didYouMean(typeName, known)}`);
  }

  const body = new JsonFields(fields.any(typeName), typeName, contentError);
  const params = type.parse(body, position);
  body.finish();

  const [short, long] = [fields.any("aggs"), fields.any("aggregations")];
  if (short && long) throw parsingError(`Found two sub aggregation definitions under [${name}]`);
  const children = parseLevel(short ?? long ?? {}, [...ancestors, typeName]);
  if ("run" in type && children.length > 0) throw parsingError(`Aggregation [${name}] cannot define sub-aggregations`);
  if ("render" in type && children.length > 0) {
    const reason = `Aggregator [${name}] of type [${typeName}] cannot accept sub-aggregations`;
    throw new TrawlError(400, "aggregation_initialization_exception", reason);
  }
  return { name, typeName, meta: fields.object("meta"), params, children: arranged(children, { typeName, params }) };
}

function arranged(list: Aggregation[], parent: Pick<Aggregation, "typeName" | "params"> | undefined): Aggregation[] {
  const others = list.filter(({ typeName }) => !own(PIPELINE_TYPES, typeName));
  if (others.length === list.length) return list;
  const enclosing = parent && { ...parent, buckets: AGGREGATION_TYPES[parent.typeName].buckets };
  const byName = new Map(list.map((aggregation) => [aggregation.name, aggregation]));
  return [...others, ...orderPipelines(bindAggregations(list), enclosing).map((name) => byName.get(name)!)];
}
