/** One page of rows: the composite aggregation that finds them, and the writes that are made of its answer. */
import { defineAction } from "../../base/action.js";
import { illegalArgument } from "../../base/errors.js";
import { parseJson, stringifyJson, type JsonObject } from "../../base/json.js";
import { SERIES_ROUTING_CHARS } from "../../cluster/routing.js";
import { dateFormat, DEFAULT_DATE_FORMAT } from "../../mapping/dates/date-format.js";
import { UTC } from "../../mapping/dates/time-zone.js";
import { TIMESTAMP_FIELD } from "../../mapping/stream-timestamp.js";
import { SERIES_FIELD } from "../../mapping/time-series.js";
import { WriteBatchBuilder } from "../../shards/write-batch.js";
import { readSummary, summaryAggregations, type Gauge } from "./aggregate.js";
import type { RowKey } from "./jobs.js";
import { SourceLayout } from "./source-layout.js";

export interface PagePlan {
  readonly mapping: JsonObject;
  readonly interval: string;
  /** Those that the shard has values for. */
  readonly gauges: readonly Gauge[];
  /** Counters and labels that only some documents have, so that the last document of a row may lack them. */
  readonly sparse: readonly string[];
}

export interface Page {
  readonly batch: Uint8Array;
  readonly rows: number;
  readonly last: RowKey | undefined;
}

type Latest = { readonly hits: { readonly hits: readonly { _id: string; _source: JsonObject }[] } };
type Bucket = JsonObject & { readonly key: RowKey; readonly doc_count: number; readonly latest: Latest };

export const buildPageTask = defineAction<{ plan: PagePlan; answer: Uint8Array }, Page>("rollup/build-page");

const LATEST = { size: 1, sort: { [TIMESTAMP_FIELD]: "desc" } };

/** Time comes first, as documents do, so that a page reads only the windows of its own stretch of time. */
export function pageAggregation(
  { interval, gauges, sparse }: PagePlan,
  size: number,
  after: RowKey | undefined,
): JsonObject {
  const sources = [
    { time: { date_histogram: { field: TIMESTAMP_FIELD, fixed_interval: interval, format: "epoch_millis" } } },
    { series: { terms: { field: SERIES_FIELD } } },
  ];
  const holders = sparse.map((field, i): [string, JsonObject] => [
    `holder${i}`,
    { filter: { exists: { field } }, aggs: { latest: { top_hits: { ...LATEST, _source: [field, `${field}.*`] } } } },
  ]);
  const aggs = { latest: { top_hits: LATEST }, ...summaryAggregations(gauges), ...Object.fromEntries(holders) };
  return { rows: { composite: { sources, size, after }, aggs } };
}

function timePrinter({ properties }: JsonObject): (millis: number) => string {
  const { format: pattern = DEFAULT_DATE_FORMAT } = (properties as Record<string, { format?: string }>)[
    TIMESTAMP_FIELD
  ];
  const format = dateFormat(pattern);
  return (millis) => {
    const text = format.print({ millis, nanos: 0 }, UTC);
    if (format.tryParse(text)?.millis === millis) return text;
    throw illegalArgument(`the format [${pattern}] of [${TIMESTAMP_FIELD}] cannot express the start of each interval`);
  };
}

function rowSource(bucket: Bucket, { gauges, sparse }: PagePlan, layout: SourceLayout, time: string): JsonObject {
  const values = layout.flatten(bucket.latest.hits.hits[0]._source);
  for (const path of values.keys()) if (layout.isGauge(path)) values.delete(path);
  sparse.forEach((path, i) => {
    const holder = (bucket[`holder${i}`] as { latest: Latest }).latest.hits.hits.at(0);
    for (const [found, value] of layout.flatten(holder?._source ?? {})) {
      if (layout.belongsTo(found, path)) values.set(found, value);
    }
  });
  gauges.forEach((gauge, i) => {
    const summary = readSummary(bucket, gauge, i);
    if (summary.value_count !== 0 && !Object.values(summary).includes(null)) values.set(gauge.path, summary);
  });
  return layout.nest(values.set(TIMESTAMP_FIELD, time).set("_doc_count", bucket.doc_count));
}

/** A row's id follows from its series and its time, so writing a page again changes nothing. */
export function buildPage({ plan, answer }: { plan: PagePlan; answer: Uint8Array }): Page {
  const { buckets } = (parseJson(answer) as { rows: { buckets: Bucket[] } }).rows;
  const layout = new SourceLayout(plan.mapping);
  const printTime = timePrinter(plan.mapping);
  const batch = new WriteBatchBuilder();
  for (const bucket of buckets) {
    const millis = Number(bucket.key.time);
    const routedBy = bucket.latest.hits.hits[0]._id.slice(0, SERIES_ROUTING_CHARS);
    batch.add({
      kind: "index",
      id: routedBy + bucket.key.series + millis.toString(36),
      generatedId: false,
      routing: undefined,
      body: Buffer.from(stringifyJson(rowSource(bucket, plan, layout, printTime(millis)))),
      conditions: undefined,
      returnSource: false,
    });
  }
  return { batch: batch.finish(), rows: buckets.length, last: buckets.at(-1)?.key };
}
