/** The index that a rollup fills, and which indices can be rolled up. */
import { illegalArgument } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import { parseDuration } from "../../base/units.js";
import type { ChangeContext } from "../../cluster/change.js";
import { isMounted, type IndexMetadata } from "../../cluster/cluster-state.js";
import { GENERATED_SETTINGS } from "../../cluster/index-settings.js";
import { newIndex } from "../../cluster/metadata/create-index.js";
import { applyUpdate } from "../../cluster/settings/flat-settings.js";
import { membersJson, membersOf, withoutAbsent } from "../../mapping/definition/definitions.js";
import { SUMMARY_METRICS } from "../../mapping/field-type.js";
import { isTimeSeries } from "../../mapping/time-series.js";

export const INTERVAL = "index.downsample.interval";
export const STATUS = "index.downsample.status";
export const SOURCE_UUID = "index.downsample.source.uuid";
export const ORIGIN_NAME = "index.downsample.origin.name";
const ORIGIN_UUID = "index.downsample.origin.uuid";
const MAX_INTERVAL_MILLIS = 2 ** 50;

const NOT_INHERITED = [
  ...GENERATED_SETTINGS,
  ...["index.creation_date", "index.blocks.*", "index.lifecycle.*", "index.resize.*", "index.shrink.*"],
  ...["index.store.*", "index.translog.durability", "index.xpack.*"],
];

export function intervalMillis(interval: string): number {
  return parseDuration(interval, "fixed_interval");
}

export function parseInterval(fields: JsonFields): string {
  const interval = fields.string("fixed_interval") ?? fields.missing("fixed_interval");
  // In a duration `M` would be taken for minutes.
  const millis = /^\d+(ms|[smhd])$/.test(interval) ? intervalMillis(interval) : NaN;
  if (millis >= 1 && millis <= MAX_INTERVAL_MILLIS) return interval;
  throw illegalArgument(`[fixed_interval] must be a positive number of ms, s, m, h or d, but was [${interval}]`);
}

/** Each of the finer rows must lie within one of the coarser. */
export function checkCoarser(finer: string, coarser: string): void {
  const [from, to] = [finer, coarser].map(intervalMillis);
  const problem = to <= from ? "greater than" : to % from !== 0 ? "a multiple of" : undefined;
  if (problem)
    throw illegalArgument(`Downsampling interval [${coarser}] must be ${problem} the source interval [${finer}].`);
}

export function checkSource(source: IndexMetadata, interval: string): void {
  const { name, settings } = source;
  if (!isTimeSeries(settings))
    throw illegalArgument(`Downsample requires setting [index.mode=time_series] for index [${name}]`);
  if (
    settings["index.blocks.write"] !== "true" &&
    settings["index.blocks.read_only"] !== "true" &&
    !isMounted(source)
  ) {
    throw illegalArgument(`Downsample requires setting [index.blocks.write = true] for index [${name}]`);
  }
  if (!(INTERVAL in settings)) return;
  if (settings[STATUS] !== "success") throw illegalArgument(`[${name}] is itself a rollup that has not finished`);
  checkCoarser(String(settings[INTERVAL]), interval);
}

export function isGauge(field: JsonObject): boolean {
  return field.time_series_metric === "gauge";
}

function rolledUp(field: JsonObject): JsonObject {
  if (field.properties) {
    const members = membersOf(field, "properties").map(([name, member]) => [name, rolledUp(member)] as const);
    return { ...field, properties: membersJson(new Map(members)) };
  }
  if (!isGauge(field) || field.type === "aggregate_metric_double") return field;
  const summary = { type: "aggregate_metric_double", metrics: SUMMARY_METRICS, default_metric: "max" };
  return withoutAbsent({ ...summary, time_series_metric: "gauge", meta: field.meta });
}

/** It has the source's shards, so a series stays where it was. It is hidden until it is complete, and takes no client's writes. */
export function newTarget(
  source: IndexMetadata,
  name: string,
  interval: string,
  context: ChangeContext,
): IndexMetadata {
  const settings = applyUpdate(
    applyUpdate(source.settings, Object.fromEntries(NOT_INHERITED.map((each) => [each, null]))),
    {
      "index.hidden": "true",
      "index.blocks.write": "true",
      "index.downsample.source.name": source.name,
      [SOURCE_UUID]: source.uuid,
      [ORIGIN_NAME]: source.settings[ORIGIN_NAME] ?? source.name,
      [ORIGIN_UUID]: source.settings[ORIGIN_UUID] ?? source.uuid,
      [INTERVAL]: interval,
      [STATUS]: "started",
    },
  );
  const index = newIndex({ name }, [{ settings }], context);
  return { ...index, routingShards: source.routingShards, mapping: rolledUp(source.mapping) };
}
