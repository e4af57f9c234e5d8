import type { JsonFields } from "../../base/json-fields.js";

const AMOUNT = /^[+-]?\d+%?$/;
const CONDITION = /^\d+<[+-]?\d+%?$/;

/** `3`, `-1`, `75%`, `-25%`, or conditions such as `2<-25% 9<-3`. The result has single spaces, between conditions. */
export function parseMinimumShouldMatch(fields: JsonFields): string | undefined {
  const given = fields.string("minimum_should_match");
  if (given === undefined) return undefined;
  const rule = given.trim().replace(/\s+/g, " ").replace(/ ?< ?/g, "<");
  if (AMOUNT.test(rule) || rule.split(" ").every((condition) => CONDITION.test(condition))) return rule;
  throw fields.fail(`[${fields.owner}] cannot read [minimum_should_match] of [${given}]`);
}

/** How many of some optional clauses must match. It may be more than there are. */
export function requiredClauses(rule: string | undefined, optional: number): number {
  if (rule === undefined) return 0;
  if (!rule.includes("<")) return amount(rule, optional);
  let required = optional;
  for (const condition of rule.split(" ")) {
    const [above, value] = condition.split("<");
    if (optional <= Number(above)) break;
    required = amount(value, optional);
  }
  return required;
}

function amount(value: string, optional: number): number {
  const number = parseInt(value);
  const count = value.endsWith("%") ? (optional * number) / 100 : number;
  return Math.max(count < 0 ? optional + Math.trunc(count) : Math.trunc(count), 0);
}
