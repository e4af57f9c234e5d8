import { illegalArgument } from "../../../base/errors.js";
import type { KeywordFieldType } from "../../../mapping/field-type.js";
import { ColumnValues } from "../../fetch/column-values.js";
import type { ShardJob } from "../shard-job.js";
import type { FieldParams } from "./field-values.js";
import type { Rounding } from "./rounding.js";
import type { DocumentValues } from "./value-source.js";

/** The field of a histogram, if it holds ranges of what the histogram takes. */
export function rangeField(
  job: ShardJob,
  { field, script, missing }: FieldParams,
  accepted: "number" | "date",
): KeywordFieldType | undefined {
  const type = field === undefined ? undefined : job.context.reader.mapping.field(field);
  if (type?.storage !== "keyword" || !type.ends || !type.aggregatable) return undefined;
  if ((type.type === "date_range") !== (accepted === "date")) return undefined;
  if (script || missing !== undefined)
    throw illegalArgument(`Can't apply [missing] or [script] to the range field [${field}]`);
  return type;
}

/** One value in each bucket that a document's ranges reach into, between `min` and `max`. */
export function rangeValues(
  job: ShardJob,
  type: KeywordFieldType,
  rounding: Rounding,
  min: number,
  max: number,
): DocumentValues {
  const column = new ColumnValues(job.context.reader, type.path);
  return (address) => {
    const values: number[] = [];
    for (const term of column.terms(address)) {
      const [least, greatest] = type.ends!(term);
      const [from, to] = [Math.max(least, min), Math.min(greatest, max)];
      if (from > to) continue;
      if (to - from === Infinity) {
        throw illegalArgument(`A range in [${type.path}] has an open end, so its histogram needs [hard_bounds]`);
      }
      job.budget.expect(64 * (values.length + (to - from) / rounding.interval));
      const last = rounding.round(to);
      values.push(from, to);
      // The start of an even bucket is itself rounded, so its middle stands for it.
      const inset = rounding.origin === undefined ? 0 : rounding.interval / 2;
      for (let start = rounding.round(from), next; (next = rounding.next(start)) < last && next > start; start = next) {
        values.push(next + inset);
      }
    }
    return values.sort((a, b) => a - b);
  };
}
