import type { JsonFields } from "../../base/json-fields.js";
import { stringifyJson, type Json } from "../../base/json.js";

/** One key of a field's definition. */
export interface Parameter {
  /** Its value in the form that `GET _mapping` shows, or nothing if it is absent. */
  read(fields: JsonFields, name: string): Json | undefined;
  readonly default?: Json;
  /** Stays in the mapping even at its default, which index settings can change. */
  readonly explicit?: boolean;
  /** Whether an existing field may change from one value to another. Without this, it may not. */
  mayChange?(from: Json | undefined, to: Json | undefined): boolean;
}

export type Parameters = Readonly<Record<string, Parameter>>;

export function updatable(parameter: Parameter): Parameter {
  return { ...parameter, mayChange: () => true };
}

export function flag(fallback: boolean): Parameter {
  return { read: (fields, name) => fields.boolean(name), default: fallback };
}

export function word(fallback?: string): Parameter {
  return { read: (fields, name) => fields.string(name), default: fallback };
}

export function choice(...choices: readonly string[]): Parameter {
  return { read: (fields, name) => fields.choice(name, choices), default: choices[0] };
}

export function count(fallback: number): Parameter {
  return {
    default: fallback,
    read(fields, name) {
      const value = fields.integer(name);
      if (value === undefined || value >= 0) return value;
      throw fields.fail(`[${name}] on field [${fields.owner}] must be positive, got [${value}]`);
    },
  };
}

/** A parameter of which Trawl implements only the default. */
export function onlyDefault(parameter: Parameter): Parameter {
  return {
    ...parameter,
    read(fields, name) {
      const value = parameter.read(fields, name);
      if (value === undefined || value === parameter.default) return undefined;
      throw fields.fail(`[${name}: ${stringifyJson(value)}] on field [${fields.owner}] is not supported`);
    },
  };
}

const MAX_META_ENTRIES = 5;
const MAX_META_KEY_LENGTH = 20;
const MAX_META_VALUE_LENGTH = 50;

const META: Parameter = {
  read(fields, name) {
    const meta = fields.object(name) ?? {};
    const entries = Object.entries(meta);
    const fail = (rule: string): Error => fields.fail(`[meta] ${rule} for field [${fields.owner}]`);
    if (entries.length > MAX_META_ENTRIES) throw fail(`can't have more than ${MAX_META_ENTRIES} entries`);
    for (const [key, value] of entries) {
      if (key.length > MAX_META_KEY_LENGTH) throw fail(`keys can't be longer than ${MAX_META_KEY_LENGTH} chars`);
      if (typeof value !== "string") throw fail("values can only be strings");
      if (value.length > MAX_META_VALUE_LENGTH)
        throw fail(`values can't be longer than ${MAX_META_VALUE_LENGTH} chars`);
    }
    return entries.length > 0 ? meta : undefined;
  },
};

const COPY_TO: Parameter = {
  read(fields, name) {
    const targets = fields.strings(name);
    return targets?.length ? targets : undefined;
  },
};

export const COMMON_PARAMETERS: Parameters = {
  store: flag(false),
  meta: updatable(META),
  copy_to: updatable(COPY_TO),
  synthetic_source_keep: updatable(choice("none", "arrays", "all")),
};
export const COLUMN_PARAMETERS: Parameters = { index: flag(true), doc_values: flag(true), ...COMMON_PARAMETERS };

export const IGNORE_MALFORMED = updatable({ ...flag(false), explicit: true });
export const COERCE = updatable({ ...flag(true), explicit: true });
export const NULL_VALUE: Parameter = { read: (fields, name) => fields.any(name) };
export const SIMILARITY: Parameter = { ...word("BM25"), explicit: true };

/** Lengths can be dropped, but not brought back for documents that were indexed without them. */
export function norms(fallback: boolean): Parameter {
  return { ...flag(fallback), mayChange: (_, to) => to === false };
}

export const DIMENSION_PARAMETERS: Parameters = { time_series_dimension: flag(false) };

export function metricKind(...kinds: readonly string[]): Parameter {
  return { read: (fields, name) => fields.choice(name, kinds) };
}
