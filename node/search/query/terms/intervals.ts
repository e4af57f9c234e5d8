import { u8 } from "../../../kernels/heap.js";
import type { Deadline } from "../../deadline.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import type { RangeQuery } from "../query.js";
import { compareTerms } from "./term-bytes.js";

const TERMS_PER_CHECK = 256;

/** The values of a range field that stand in a relation to an interval. Each term is a start and then an end. */
export function relatedRanges(
  field: string,
  interval: readonly [Uint8Array, Uint8Array] | undefined,
  relation: RangeQuery["relation"],
  deadline: Deadline,
): Plan {
  if (!interval) return NONE;
  const [from, to] = interval;
  const latestStart = relation === "contains" ? from : to;
  function accepts(term: Uint8Array): boolean {
    if (compareTerms(term.subarray(0, from.length), latestStart) > 0) return false;
    const end = term.subarray(from.length);
    if (relation === "within") return compareTerms(term, from) >= 0 && compareTerms(end, to) <= 0;
    return compareTerms(end, relation === "contains" ? to : from) >= 0;
  }
  return {
    kind: "term_set",
    field,
    accepts,
    forEachTerm(cursor, visit) {
      for (cursor.seek(relation === "within" ? from : new Uint8Array(0)); !cursor.exhausted; cursor.next()) {
        if (cursor.ordinal % TERMS_PER_CHECK === 0) deadline.check();
        const term = u8.subarray(cursor.termAddress, cursor.termAddress + cursor.termLength);
        if (accepts(term)) visit();
        else if (compareTerms(term.subarray(0, from.length), latestStart) > 0) return;
      }
    },
  };
}
