import { illegalArgument } from "../../../base/errors.js";
import { own } from "../../../base/json.js";
import type { CalendarUnit } from "../../../mapping/dates/calendar.js";
import type { AggregationType, Period } from "../aggregation.js";
import { dateScale, MEAN_MILLIS, UNITS } from "../buckets/date-histogram.js";
import { parseFieldParams, type FieldParams } from "../values/field-values.js";
import { asJson, asStrings } from "./stats.js";
import { reduceSummaries, SummaryAggregator, type SummaryPart } from "./summary.js";
import { valueCount } from "./value-count.js";

interface RateParams extends FieldParams {
  /** Nothing stands for the histogram's own interval. */
  readonly unit: CalendarUnit | undefined;
  readonly mode: "sum" | "value_count";
}

const MONTHS: Partial<Record<CalendarUnit, number>> = { month: 1, quarter: 3, year: 12 };
const NEEDS_DATES =
  "The rate aggregation can only be used inside a date histogram aggregation or composite aggregation with one date histogram value source";

export const rate: AggregationType<RateParams, SummaryPart> = {
  buckets: "none",

  parse(fields, { ancestors }) {
    if (!ancestors.includes("date_histogram") && !ancestors.includes("composite")) throw illegalArgument(NEEDS_DATES);
    const text = fields.string("unit");
    const unit = text === undefined ? undefined : own(UNITS, text);
    if (text !== undefined && !unit) throw illegalArgument(`Unsupported unit ${text}`);
    const mode = fields.choice("mode", ["sum", "value_count"]);
    if (fields.any("field") !== undefined || fields.any("script") !== undefined) {
      return { ...parseFieldParams(fields), unit, mode: mode ?? "sum" };
    }
    if (mode) throw illegalArgument("The mode parameter is only supported with field or script");
    // Every document has one index.
    return { ...parseFieldParams(fields, "_index"), unit, mode: "value_count" };
  },

  aggregator(aggregation, job, parent) {
    if (aggregation.params.mode === "sum") return new SummaryAggregator(aggregation, job, ["sum"]);
    const { format: pattern } = aggregation.params;
    const format = { family: "float", unmapped: false, pattern, timeZone: undefined } as const;
    const counter = valueCount.aggregator(
      { ...aggregation, params: { ...aggregation.params, format: undefined } },
      job,
      parent,
    );
    return {
      ...counter,
      partials: (buckets) =>
        counter.partials(buckets).map(({ value }) => ({ format, count: 0, min: 0, max: 0, sum: value, squares: 0 })),
    };
  },

  reduce: reduceSummaries,

  render({ params }, { format, sum }, { period }) {
    if (!period) throw illegalArgument(NEEDS_DATES);
    const value = sum / unitsIn(period, params.unit);
    return { ...asJson({ value }), ...asStrings({ value }, format) };
  },

  metric: ({ unit }, key = "value") =>
    key === "value" ? ({ sum }, period) => sum / (period ? unitsIn(period, unit) : 1) : undefined,
};

function unitsIn({ interval, start }: Period, unit: CalendarUnit | undefined): number {
  if (unit === undefined) return 1;
  const { calendarUnit, fixedMillis } = interval;
  const [months, unitMonths] = [calendarUnit && MONTHS[calendarUnit], MONTHS[unit]];
  if (months)
    return unitMonths ? months / unitMonths : (dateScale.rounding(interval).next(start) - start) / MEAN_MILLIS[unit];
  if (!unitMonths) return (calendarUnit ? MEAN_MILLIS[calendarUnit] : fixedMillis!) / MEAN_MILLIS[unit];
  const histogram = calendarUnit
    ? `non-month based calendar interval histogram [${calendarUnit}]`
    : "fixed interval based histogram,";
  throw illegalArgument(
    `Cannot use month-based rate unit [${unit}] with ${histogram} only week, day, hour, minute and second are supported for this histogram`,
  );
}
