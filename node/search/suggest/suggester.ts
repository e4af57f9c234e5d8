import type { JsonFields } from "../../base/json-fields.js";
import type { FetchedHit } from "../fetch/hit-fetcher.js";
import type { Plan } from "../plan.js";
import type { DocAddress } from "../shard-reader.js";
import type { ShardContext } from "../shard-context.js";

/** One option of a suggestion. Like entries, it is plain data. */
export interface Option {
  readonly text: string;
  readonly score: number;
  readonly frequency?: number;
  readonly highlighted?: string;
  readonly collateMatch?: boolean;
  /** A completion's further members, as JSON. */
  readonly members?: string;
}

/** The options for one part of the text. */
export interface Entry {
  readonly text: string;
  readonly offset: number;
  readonly length: number;
  /** What an option's score must exceed. */
  readonly cutoff?: number;
  readonly options: readonly Option[];
}

/** What every kind of suggester is told. */
export interface Asked {
  readonly text: string;
  readonly isRegex: boolean;
  readonly field: string;
  readonly analyzer: string | undefined;
  readonly size: number;
  readonly shardSize: number;
}

export interface SuggestingShard {
  readonly context: ShardContext;
  /** The filter of the alias that the search came through. */
  readonly filter: Plan | undefined;
  readonly fetch: (addresses: readonly DocAddress[]) => FetchedHit[];
}

export interface Suggester {
  onShard(shard: SuggestingShard): Entry[];
  /** Puts several shards' options for one entry together, best first. It may be given its own results again. */
  merge(options: readonly Option[]): Option[];
}

export type SuggesterKind = (fields: JsonFields, asked: Asked) => Suggester;

export function byScore(a: Option, b: Option): number {
  return b.score - a.score || byText(a, b);
}

export function byText(a: Option, b: Option): number {
  return a.text < b.text ? -1 : Number(a.text > b.text);
}

/** Options with one text become one, with the best score and the sum of the frequencies. */
export function mergeEqual(options: readonly Option[]): Option[] {
  const merged = new Map<string, Option>();
  for (const option of options) {
    const other = merged.get(option.text);
    merged.set(
      option.text,
      other
        ? {
            ...other,
            score: Math.max(other.score, option.score),
            frequency: other.frequency === undefined ? undefined : other.frequency + option.frequency!,
            collateMatch: other.collateMatch || option.collateMatch,
          }
        : option,
    );
  }
  return [...merged.values()];
}
