/**
 * The id of a document in a time series index is made from the document:
 *
 *   id = hash of the routing path's values (7 characters), hash of the dimensions (20), timestamp in base 36
 *
 * The first part alone picks the shard. So a series stays in one, a get needs only the id, and a sample that is sent
 * twice is stored once.
 */
import { defineAction } from "../../base/action.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { isObject, own, parseJson, type JsonObject } from "../../base/json.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { dimensionTemplates, routingPath, timeBounds } from "../../cluster/metadata/time-series.js";
import { routingHash } from "../../cluster/routing-hash.js";
import { SERIES_ROUTING_CHARS } from "../../cluster/routing.js";
import type { Instant } from "../../mapping/dates/date-fields.js";
import { dateFormat, DEFAULT_DATE_FORMAT, instantToNanos } from "../../mapping/dates/date-format.js";
import { TIMESTAMP_FIELD } from "../../mapping/stream-timestamp.js";
import { dimensionsOf, isTimeSeries, seriesHash, sourceFields } from "../../mapping/time-series.js";
import { forEachLeaf } from "../../search/fetch/source-values.js";
import type { CheckedWrite } from "./write-action.js";

/** What making ids takes of an index. It is small, since it goes to a worker with each bulk. */
export interface SeriesRules {
  readonly index: string;
  readonly routingPath: readonly string[];
  /** Nothing if the mapping cannot name them all beforehand. The whole source then stands in for them. */
  readonly dimensions: ReadonlySet<string> | undefined;
  readonly timeFormat: string;
  readonly hasNanos: boolean;
  readonly start: number;
  readonly end: number;
}

export const seriesWriteTask = defineAction<{ rules: SeriesRules; write: CheckedWrite }, CheckedWrite>(
  "documents/series-write",
);

const known = new WeakMap<IndexMetadata, SeriesRules>();

function namedDimensions(mapping: JsonObject): Set<string> | undefined {
  const fields = new Map(sourceFields(mapping));
  const copied = new Set([...fields.values()].flatMap((field) => (field.copy_to ?? []) as string[]));
  const dimensions = dimensionsOf(mapping);
  const standInSource = dimensions.every((path) => fields.has(path) && !copied.has(path));
  return standInSource && dimensionTemplates(mapping).length === 0 ? new Set(dimensions) : undefined;
}

/** Nothing for any other kind of index. */
export function seriesRules(index: IndexMetadata): SeriesRules | undefined {
  const { name, settings, mapping } = index;
  if (!isTimeSeries(settings)) return undefined;
  const timestamp = (mapping.properties as Record<string, JsonObject>)[TIMESTAMP_FIELD];
  const rules = known.get(index) ?? {
    index: name,
    routingPath: routingPath(settings),
    dimensions: namedDimensions(mapping),
    timeFormat: (timestamp.format as string | undefined) ?? DEFAULT_DATE_FORMAT,
    hasNanos: timestamp.type === "date_nanos",
    ...timeBounds(settings),
  };
  known.set(index, rules);
  return rules;
}

function unparsable(problem: string): TrawlError {
  return new TrawlError(400, "document_parsing_exception", `failed to parse: ${problem}`, {}, illegalArgument(problem));
}

function timestampOf(source: JsonObject, { timeFormat, start, end }: SeriesRules): Instant {
  const value = own(source, TIMESTAMP_FIELD) ?? undefined;
  const field = `data stream timestamp field [${TIMESTAMP_FIELD}]`;
  if (value === undefined) throw unparsable(`${field} is missing`);
  if (typeof value === "object") throw unparsable(`${field} must be a single date`);
  const instant = dateFormat(timeFormat).tryParse(String(value));
  if (!instant) throw unparsable(`failed to parse date field [${value}] with format [${timeFormat}]`);
  if (instant.millis >= start && instant.millis < end) return instant;
  const [relation, bound] = instant.millis < start ? ["larger", start] : ["smaller", end];
  throw unparsable(
    `time series index @timestamp value [${value}] must be ${relation} than ${new Date(bound).toISOString()}`,
  );
}

function makeId(body: Uint8Array, rules: SeriesRules): string {
  const source = parseJson(body);
  if (!isObject(source)) throw unparsable("the document must be an object");
  const instant = timestampOf(source, rules);
  const [routed, others]: string[][] = [[], []];
  forEachLeaf(source, "", (path, leaf) => {
    const isRouted = matchesAnyWildcard(rules.routingPath, path);
    if (isRouted || rules.dimensions?.has(path))
      (isRouted ? routed : others).push(JSON.stringify([path, `${leaf as string}`]));
  });
  if (routed.length === 0) throw illegalArgument("Error extracting routing: source didn't contain any routing fields");
  const routing = routed.sort().join();
  const prefix = (routingHash(routing) >>> 0).toString(36).padStart(SERIES_ROUTING_CHARS, "0");
  const time = rules.hasNanos ? instantToNanos(instant) : instant.millis;
  return prefix + seriesHash(rules.dimensions ? routing + others.sort().join() : body) + time.toString(36);
}

/** The write with its id, or a 400. One that names no id never replaces a document: its sender may only create. */
export function seriesWrite(rules: SeriesRules, write: CheckedWrite): CheckedWrite {
  const refusal = (what: string): TrawlError =>
    illegalArgument(`${what} is not supported because the destination index [${rules.index}] is in time series mode`);
  if (write.routing) throw refusal("specifying routing");
  if (write.kind === "update") throw refusal("update");
  if (write.kind === "delete") return write;
  const id = makeId(write.body, rules);
  if (write.generatedId) return { ...write, kind: "create", id, generatedId: false };
  if (write.id === id) return write;
  throw unparsable(
    `_id must be unset or set to [${id}] but was [${write.id}] because [${rules.index}] is in time_series mode`,
  );
}
