/** What `index.mode: time_series` asks of an index's other settings and of its mapping. */
import { illegalArgument } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { dateFormat, DEFAULT_DATE_FORMAT } from "../../mapping/dates/date-format.js";
import { walkDefinitions } from "../../mapping/definition/definitions.js";
import { isTimeSeries, sourceFields } from "../../mapping/time-series.js";
import type { IndexMetadata } from "../cluster-state.js";
import { settingList } from "../settings/setting-types.js";

const ROUTING_PATH = "index.routing_path";
const START_TIME = "index.time_series.start_time";
const END_TIME = "index.time_series.end_time";
const INCOMPATIBLE = ["index.routing_partition_size", "index.sort.field"];
const MODE = "[index.mode=time_series]";

export function routingPath(settings: Settings): string[] {
  return settingList(settings[ROUTING_PATH] ?? "");
}

/** In milliseconds. The end is not included. */
export function timeBounds(settings: Settings): { readonly start: number; readonly end: number } {
  const read = (name: string, fallback: number): number => {
    if (!(name in settings)) return fallback;
    const text = String(settings[name]);
    const instant = dateFormat(DEFAULT_DATE_FORMAT).tryParse(text);
    if (!instant) throw illegalArgument(`Failed to parse value [${text}] for setting [${name}] as a date`);
    return instant.millis;
  };
  return { start: read(START_TIME, -Infinity), end: read(END_TIME, Infinity) };
}

/** A stream's template may leave the routing path out. It is then every dimension that the template names. */
export function withDefaultRoutingPath(index: IndexMetadata): IndexMetadata {
  if (!isTimeSeries(index.settings) || ROUTING_PATH in index.settings) return index;
  const mapped = [...sourceFields(index.mapping)].filter(([, field]) => field.time_series_dimension);
  const matched = dimensionTemplates(index.mapping).flatMap(({ path_match }) => (path_match ?? []) as string[]);
  return { ...index, settings: { ...index.settings, [ROUTING_PATH]: [...mapped.map(([path]) => path), ...matched] } };
}

/** The dynamic templates that make dimensions. */
export function dimensionTemplates({ dynamic_templates: templates }: JsonObject): JsonObject[] {
  return ((templates ?? []) as Record<string, JsonObject>[])
    .flatMap((named) => Object.values(named))
    .filter(({ mapping }) => Object.hasOwn(Object(mapping) as object, "time_series_dimension"));
}

function checkMapping({ mapping, settings }: IndexMetadata): void {
  if (mapping._routing) throw illegalArgument(`routing is forbidden on CRUD operations that target indices in ${MODE}`);
  if (mapping._source) throw illegalArgument(`${MODE} keeps the whole source, so [_source] may not be configured`);
  for (const [path, field] of walkDefinitions(mapping)) {
    if (field.type === "nested") throw illegalArgument(`cannot have nested fields when index is in ${MODE}`);
    const role = ["time_series_dimension", "time_series_metric"].filter((name) => field[name]);
    const conflict = role.length > 1 ? role[1] : field.doc_values === false ? "doc_values: false" : undefined;
    if (role.length > 0 && conflict)
      throw illegalArgument(`Field [${path}] cannot have both [${role[0]}] and [${conflict}]`);
  }
  const patterns = routingPath(settings);
  for (const [path, field] of sourceFields(mapping)) {
    if (field.time_series_dimension || !matchesAnyWildcard(patterns, path)) continue;
    throw illegalArgument(
      `All fields that match routing_path must be configured with [time_series_dimension: true]. [${path}] was not a dimension.`,
    );
  }
}

export function checkTimeSeries(index: IndexMetadata): void {
  const { settings } = index;
  if (!isTimeSeries(settings)) {
    const stray = [ROUTING_PATH, START_TIME, END_TIME].find((name) => name in settings);
    if (stray) throw illegalArgument(`[${stray}] requires ${MODE}`);
    return;
  }
  const incompatible = INCOMPATIBLE.find((name) => name in settings);
  if (incompatible) throw illegalArgument(`${MODE} is incompatible with [${incompatible}]`);
  if (routingPath(settings).length === 0) throw illegalArgument(`${MODE} requires a non-empty [${ROUTING_PATH}]`);
  const { start, end } = timeBounds(settings);
  if (end <= start) throw illegalArgument(`${END_TIME} must be larger than ${START_TIME}`);
  checkMapping(index);
}

/** Documents up to the present end may be there already. */
export function checkEndTime(before: Settings, after: Settings): void {
  if (timeBounds(after).end >= timeBounds(before).end) return;
  throw illegalArgument(`${END_TIME} must be larger than current value [${String(before[END_TIME] ?? "none")}]`);
}
