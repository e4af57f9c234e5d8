/** The percents or values that a request asks about, and how the answers are shown. */
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { currentBudget } from "../../query-budget.js";
import { doubleText, numberPrinter, type KeyFormat } from "../values/key-format.js";

export interface Points {
  /** Ascending. */
  readonly points: readonly number[];
  readonly keyed: boolean;
}

const DEFAULT_PERCENTS = [1, 5, 25, 50, 75, 95, 99];
/** One percentile in a response. */
const POINT_BYTES = 128;

export function parsePercents(fields: JsonFields): readonly number[] {
  if (fields.source.percents === null) throw illegalArgument("[percents] must not be null");
  const percents = parsePoints(fields, "percents") ?? DEFAULT_PERCENTS;
  const stray = percents.find((percent) => !(percent >= 0 && percent <= 100));
  if (stray !== undefined) throw illegalArgument(`percent must be in [0,100], got [${doubleText(stray)}]`);
  const repeated = percents.find((percent, i) => percent === percents[i - 1]);
  if (repeated !== undefined) throw illegalArgument(`percent [${doubleText(repeated)}] has been specified twice`);
  return percents;
}

export function parsePoints(fields: JsonFields, key: string): number[] | undefined {
  const points = fields.list(key)?.map((item) => {
    const point = new JsonFields({ [key]: item }, fields.owner, fields.fail);
    return point.number(key) ?? point.missing(key);
  });
  if (points?.length === 0) throw illegalArgument(`[${key}] must not be empty`);
  if (points?.some((point) => !Number.isFinite(point))) throw illegalArgument(`[${key}] must be finite`);
  return points?.sort((a, b) => a - b);
}

/** `answer` gives NaN if there are no values. */
export function renderPoints(
  { points, keyed }: Points,
  format: KeyFormat,
  answer: (point: number) => number,
): JsonObject {
  const print = numberPrinter(format);
  const rows = points.map((key): { key: number; value: number | null; value_as_string?: string } => {
    currentBudget().build(POINT_BYTES);
    const value = answer(key);
    return Number.isNaN(value) ? { key, value: null } : { key, value, ...(print && { value_as_string: print(value) }) };
  });
  if (!keyed) return { values: rows };
  const values: Record<string, Json> = {};
  for (const { key, value, value_as_string: text } of rows) {
    values[doubleText(key)] = value;
    if (text !== undefined) values[`${doubleText(key)}_as_string`] = text;
  }
  return { values };
}
