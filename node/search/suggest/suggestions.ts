/** The `suggest` section of a search: parsed, run on each shard, reduced and rendered. */
import { illegalArgument, parseError, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, stringifyJson, type Json } from "../../base/json.js";
import { withScratch } from "../../kernels/heap.js";
import { scoreJson } from "../fetch/score-json.js";
import { currentBudget, weigh } from "../query-budget.js";
import { checkText, countOption } from "../query/parse-options.js";
import { completionSuggester } from "./completion-suggester.js";
import { phraseSuggester } from "./phrase-suggester.js";
import type { Entry, Option, Suggester, SuggesterKind, SuggestingShard } from "./suggester.js";
import { termSuggester } from "./term-suggester.js";

const SUGGESTERS = new Map<string, SuggesterKind>([
  ["term", termSuggester],
  ["phrase", phraseSuggester],
  ["completion", completionSuggester],
]);
const TEXT_KEYS = ["text", "prefix", "regex"];
const DEFAULT_SIZE = 5;
const MAX_SIZE = 10_000;

export interface Suggestion extends Suggester {
  readonly name: string;
  readonly type: string;
  readonly size: number;
}

/** The entries of each suggestion, in the order of the request. */
export type Suggested = readonly (readonly Entry[])[];

export function parseSuggestions(json: Json): Suggestion[] {
  const suggest = new JsonFields(json, "suggest");
  const text = isObject(suggest.source.text) ? undefined : suggest.string("text");
  return Object.entries(suggest.source).flatMap(([name, body]) => {
    if (isObject(body)) return parseSuggestion(name, new JsonFields(body, name), text);
    if (name === "text") return [];
    throw illegalArgument(`[suggest] does not support [${name}]`);
  });
}

function parseSuggestion(name: string, outer: JsonFields, sharedText: string | undefined): Suggestion {
  const [text, prefix, regex] = TEXT_KEYS.map((key) => outer.string(key));
  const type = Object.keys(outer.source).find((key) => !TEXT_KEYS.includes(key));
  if (type === undefined) throw parseError("missing suggestion object");
  const kind = SUGGESTERS.get(type);
  if (!kind) throw parsingError(`unknown suggester [${type}], expected one of [${[...SUGGESTERS.keys()].join(", ")}]`);
  const fields = new JsonFields(outer.any(type), type);
  outer.finish();
  const field = fields.string("field");
  if (!field) throw parseError("the required field option [field] is missing");
  const completes = type === "completion";
  const given = (completes ? (prefix ?? regex) : undefined) ?? text ?? prefix ?? sharedText;
  if (given === undefined) throw illegalArgument("The required text option is missing");
  const size = countOption(fields, "size", DEFAULT_SIZE, 1);
  const shardSize = Math.max(size, countOption(fields, "shard_size", DEFAULT_SIZE, 1));
  if (shardSize > MAX_SIZE)
    throw illegalArgument(`[${type}] requires [size] and [shard_size] to be at most ${MAX_SIZE}`);
  const isRegex = completes && prefix === undefined && regex !== undefined;
  const analyzer = fields.string("analyzer");
  const suggester = kind(fields, { text: checkText(given), isRegex, field, analyzer, size, shardSize });
  fields.finish();
  return { ...suggester, name, type, size };
}

export function suggestOnShard(suggestions: readonly Suggestion[], shard: SuggestingShard): Suggested {
  return suggestions.map((suggestion) => {
    const entries = withScratch(() => suggestion.onShard(shard));
    currentBudget().build(weigh(entries));
    return entries;
  });
}

export function reduceSuggested(suggestions: readonly Suggestion[], shards: readonly Suggested[]): Suggested {
  return suggestions.map((suggestion, i) => {
    const lists = shards.map((shard) => shard[i]).filter((entries) => entries.length > 0);
    const [first = []] = lists;
    const agree = (entries: readonly Entry[]): boolean =>
      entries.length === first.length && entries.every(({ text }, at) => text === first[at].text);
    if (!lists.every(agree)) {
      throw illegalArgument(
        `Can't merge the suggestion [${suggestion.name}]: the indices that were searched analyse its text differently`,
      );
    }
    return first.map((entry, at) => {
      const cutoff = lists.reduce((most, entries) => Math.max(most, entries[at].cutoff ?? -Infinity), -Infinity);
      return { ...entry, cutoff, options: suggestion.merge(lists.flatMap((entries) => entries[at].options)) };
    });
  });
}

/** As JSON. */
export function renderSuggested(suggestions: readonly Suggestion[], suggested: Suggested, typedKeys: boolean): string {
  const members = suggestions.map(({ name, type, size }, i) => {
    const entries = suggested[i].map(({ text, offset, length, cutoff = -Infinity, options }) => {
      const best = options.filter(({ score }) => score > cutoff).slice(0, size);
      return `{"text":${stringifyJson(text)},"offset":${offset},"length":${length},"options":[${best.map(renderOption).join()}]}`;
    });
    return `${stringifyJson(typedKeys ? `${type}#${name}` : name)}:[${entries.join()}]`;
  });
  return `{${members.join()}}`;
}

function renderOption({ text, score, frequency, highlighted, collateMatch, members }: Option): string {
  let json = stringifyJson({ text, highlighted }).slice(0, -1);
  json += members ?? `,"score":${scoreJson(score)}`;
  if (frequency !== undefined) json += `,"freq":${frequency}`;
  if (collateMatch !== undefined) json += `,"collate_match":${collateMatch}`;
  return `${json}}`;
}
