import { illegalArgument } from "../base/errors.js";
import type { JsonFields } from "../base/json-fields.js";
import { sum } from "../base/sum.js";
import { parseBytes, parseDuration } from "../base/units.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { measurePrimaries, type PrimaryFigures } from "./primary-figures.js";

interface Measure {
  parse(text: string, name: string): number;
  of(figures: PrimaryFigures & { readonly ageMillis: number }): number;
}

function parseCount(text: string, name: string): number {
  if (!/^\d+$/.test(text)) throw illegalArgument(`[${name}] must be a whole number, but was [${text}]`);
  return Number(text);
}

/** Each is a condition with `max_` or `min_` in front. */
const MEASURES = {
  age: { parse: parseDuration, of: ({ ageMillis }) => ageMillis },
  docs: { parse: parseCount, of: ({ docs }) => sum(docs) },
  size: { parse: parseBytes, of: ({ bytes }) => sum(bytes) },
  primary_shard_size: { parse: parseBytes, of: ({ bytes }) => Math.max(0, ...bytes) },
  primary_shard_docs: { parse: parseCount, of: ({ docs }) => Math.max(0, ...docs) },
} satisfies Record<string, Measure>;

export interface Condition {
  readonly bound: "max" | "min";
  readonly measure: keyof typeof MEASURES;
  readonly threshold: number;
  /** As responses show it: `[max_docs: 2]`. */
  readonly label: string;
}

export function readConditions(fields: JsonFields): Condition[] {
  return (["max", "min"] as const).flatMap((bound) =>
    (Object.keys(MEASURES) as Condition["measure"][]).flatMap((measure) => {
      const name = `${bound}_${measure}`;
      const text = fields.string(name);
      if (text === undefined) return [];
      const threshold = MEASURES[measure].parse(text, name);
      if (threshold < 0) throw illegalArgument(`[${name}] must not be negative`);
      return { bound, measure, threshold, label: `[${name}: ${text}]` };
    }),
  );
}

/** An index is due when any `max_` condition is met and every `min_` one. Without conditions it always is. */
export async function checkConditions(
  node: NodeServices,
  index: IndexMetadata,
  conditions: readonly Condition[],
): Promise<{ isDue: boolean; met: Record<string, boolean> }> {
  if (conditions.length === 0) return { isDue: true, met: {} };
  const ageMillis = node.clock.now() - Number(index.settings["index.creation_date"]);
  const figures = { ...(await measurePrimaries(node, index)), ageMillis };
  const isMet = ({ measure, threshold }: Condition): boolean => MEASURES[measure].of(figures) >= threshold;
  return {
    isDue:
      conditions.some((each) => each.bound === "max" && isMet(each)) &&
      conditions.every((each) => each.bound === "max" || isMet(each)),
    met: Object.fromEntries(conditions.map((each) => [each.label, isMet(each)])),
  };
}
