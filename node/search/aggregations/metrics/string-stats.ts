import { illegalArgument } from "../../../base/errors.js";
import { own } from "../../../base/json.js";
import { currentBudget } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { documentValues } from "../values/document-values.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { compareKeys, termText } from "../values/key-format.js";
import { perDocument } from "./per-document.js";

interface StringStatsPart {
  readonly count: number;
  readonly min: number;
  readonly max: number;
  /** How often each character occurs. */
  readonly characters: readonly (readonly [string, number])[];
}

const CHARACTER_BYTES = 120;

const READINGS: Readonly<Record<string, (part: StringStatsPart) => number>> = {
  count: ({ count }) => count,
  min_length: ({ min }) => min,
  max_length: ({ max }) => max,
  avg_length: (part) => totalLength(part) / part.count,
  entropy: (part) => shares(part).reduce((bits, [, share]) => bits - share * Math.log2(share), 0),
};

export const stringStats: AggregationType<FieldParams & { readonly showsDistribution: boolean }, StringStatsPart> = {
  buckets: "none",
  parse: (fields) => ({ ...parseFieldParams(fields), showsDistribution: fields.boolean("show_distribution") ?? false }),

  aggregator({ params }, job) {
    const values = resolveField(job, params, "string_stats", "any");
    if (values.format.family !== "string") {
      const type = values.type?.type ?? values.format.family;
      throw illegalArgument(
        `Field [${params.field}] of type [${type}] is not supported for aggregation [string_stats]`,
      );
    }
    const valuesOf = documentValues(job, values);
    return perDocument(job, {
      bytes: 300,
      start: () => ({ count: 0, min: Infinity, max: -Infinity, characters: new Map<string, number>() }),
      add(state, address, score) {
        const { characters } = state;
        const known = characters.size;
        for (const term of valuesOf(address, score)) {
          const text = termText(term as string);
          state.count++;
          state.min = Math.min(state.min, text.length);
          state.max = Math.max(state.max, text.length);
          for (let i = 0; i < text.length; i++) characters.set(text[i], (characters.get(text[i]) ?? 0) + 1);
        }
        if (characters.size > known) job.budget.hold(CHARACTER_BYTES * (characters.size - known));
      },
      finish: (state) => ({ ...state, characters: [...state.characters] }),
    });
  },

  reduce(_, parts) {
    const characters = new Map<string, number>();
    for (const [one, count] of parts.flatMap((part) => part.characters))
      characters.set(one, (characters.get(one) ?? 0) + count);
    currentBudget().build(CHARACTER_BYTES * characters.size);
    return {
      count: parts.reduce((sum, { count }) => sum + count, 0),
      min: parts.reduce((least, { min }) => Math.min(least, min), Infinity),
      max: parts.reduce((most, { max }) => Math.max(most, max), -Infinity),
      characters: [...characters],
    };
  },

  render({ params }, part) {
    currentBudget().build(CHARACTER_BYTES * part.characters.length);
    const numbers = Object.entries(READINGS).map(
      ([name, read]) => [name, Number.isFinite(read(part)) ? read(part) : null] as const,
    );
    const distribution = params.showsDistribution ? Object.fromEntries(shares(part)) : undefined;
    return { ...Object.fromEntries(numbers), distribution };
  },

  metric: (_, key = "") => own(READINGS, key),
};

function totalLength({ characters }: StringStatsPart): number {
  return characters.reduce((sum, [, count]) => sum + count, 0);
}

/** The commonest first. */
function shares(part: StringStatsPart): [string, number][] {
  const total = totalLength(part);
  return part.characters
    .map(([character, count]): [string, number] => [character, count / total])
    .sort((a, b) => b[1] - a[1] || compareKeys(a[0], b[0]));
}
