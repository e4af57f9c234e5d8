import type { Segment } from "../../engine/segment/segment.js";
import type { Numeric } from "../../mapping/field-type.js";
import type { Plan } from "../plan.js";

/**
 * False only if no document of the segment matches. It reads nothing but the minimums and maximums of columns, which
 * still cover deleted documents.
 */
export function mayMatch(plan: Plan, segment: Segment): boolean {
  const may = (inner: Plan): boolean => mayMatch(inner, segment);
  switch (plan.kind) {
    case "none":
      return false;
    case "number_range":
    case "value_test":
      return overlaps(segment, plan.field, plan.min, plan.max);
    case "number_set":
      return plan.values.some((value) => overlaps(segment, plan.field, value, value));
    case "bool":
      return (
        plan.filter.every(may) && plan.must.every(may) && plan.should.filter(may).length >= plan.minimumShouldMatch
      );
    case "dis_max":
      return plan.plans.some(may);
    case "constant_score":
      return may(plan.filter);
    case "computed":
    case "boost":
    case "nested":
      return may(plan.plan);
    default:
      return true;
  }
}

/** Headers are rounded to doubles. Rounding keeps order, so the bounds are rounded too. */
function overlaps(segment: Segment, field: string, min: Numeric, max: Numeric): boolean {
  const column = segment.column(field);
  return column !== undefined && column.max >= Number(min) && column.min <= Number(max);
}
