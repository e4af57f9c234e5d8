/** Corrects a text as a whole: each choice of words is scored by how close it is to the text, and how likely in itself. */
import type { Analyzer } from "../../analysis/analyzer.js";
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import { countOption } from "../query/parse-options.js";
import { tokensOf } from "../query/text/analyzed-text.js";
import type { ShardContext } from "../shard-context.js";
import { parseCollate } from "./collate.js";
import { parseSmoothing, Vocabulary, type Word } from "./language-model.js";
import { candidateFinder, parseGenerator, type Candidate } from "./phrase-candidates.js";
import { suggestedField, textAnalyzer } from "./spell-checker.js";
import { byScore, mergeEqual, type Option, type SuggesterKind } from "./suggester.js";

const MAX_TOKEN_LIMIT = 1000;
/** The choices grow as a power of `max_errors`. */
const MAX_STEPS = 5_000_000;
/** Words that are on no list of stop words. */
const PROBE = "alpha bravo delta gamma kappa omega sigma";

interface Place {
  readonly typed: Candidate;
  others: Candidate[];
}

interface Correction extends Option {
  readonly words: readonly Candidate[];
}

/** The logarithm of the chance of the word at `at`. */
type WordScorer = (words: readonly Candidate[], at: number) => number;

export const phraseSuggester: SuggesterKind = (fields, asked) => {
  const likelihood = Math.fround(fields.number("real_word_error_likelihood") ?? 0.95);
  if (likelihood <= 0) throw illegalArgument("real_word_error_likelihood must be > 0.0");
  const confidence = fields.number("confidence") ?? 1;
  if (confidence < 0) throw illegalArgument("confidence must be >= 0.0");
  const maxErrors = fields.number("max_errors") ?? 1;
  if (maxErrors <= 0) throw illegalArgument("max_error must be > 0.0");
  const separator = fields.string("separator") ?? " ";
  const givenGramSize = fields.any("gram_size") === undefined ? undefined : countOption(fields, "gram_size", 1, 1);
  const forceUnigrams = fields.boolean("force_unigrams") ?? true;
  const tokenLimit = Math.min(countOption(fields, "token_limit", 10, 1), MAX_TOKEN_LIMIT);
  const smoothing = parseSmoothing(fields.any("smoothing"));
  const listed = fields.list("direct_generator") ?? [];
  const generators = (listed.length > 0 ? listed : [{ field: asked.field }]).map(parseGenerator);
  const mark = parseTags(fields.object("highlight"));
  const collate = parseCollate(fields.object("collate"));

  return {
    onShard(shard) {
      const { context } = shard;
      const field = suggestedField(context, asked.field);
      const analyzer = textAnalyzer(context, field, asked.analyzer);
      const { longest, hasUnigrams } = shinglesOf(analyzer);
      if (forceUnigrams && !hasUnigrams) {
        throw illegalArgument(`can't use the analyzer of field [${asked.field}] since it doesn't emit unigrams`);
      }
      const finders = generators.map((generator) => candidateFinder(context, generator, likelihood));
      const vocabulary = new Vocabulary(context, field);
      const entry = { text: asked.text, offset: 0, length: asked.text.length, options: [] };

      const places: Place[] = [];
      let last = -1;
      for (const { term, type, position } of tokensOf(analyzer, asked.text)) {
        if (forceUnigrams && type === "shingle") continue;
        if (places.length >= tokenLimit) break;
        const word = vocabulary.find(term);
        if (position === last && type === "SYNONYM") places.at(-1)!.others.push({ ...word, likeness: likelihood });
        else places.push({ typed: { ...word, likeness: 1 }, others: [] });
        last = position;
      }
      if (vocabulary.termCount === 0 || places.length === 0 || places.length >= tokenLimit) return [entry];
      for (const place of places) {
        const all = [...place.others, ...finders.flatMap((find) => find(place.typed))];
        all.sort((a, b) => b.likeness * (b.occurrences + 1) - a.likeness * (a.occurrences + 1));
        const seen = new Set([place.typed.word]);
        const distinct = all.filter(({ word }) => !seen.has(word) && seen.add(word));
        place.others = finders.length > 1 ? distinct.slice(0, asked.shardSize) : distinct;
      }

      const gramSize = Math.min(3, givenGramSize ?? longest);
      const count = (words: readonly Word[]): number =>
        vocabulary.find(words.map(({ word }) => word).join(separator)).occurrences;
      const scoreWord: WordScorer = (words, at) => {
        const channel = words[at].likeness === 1 ? likelihood : words[at].likeness;
        return Math.log10(channel * smoothing(words.slice(Math.max(0, at + 1 - gramSize), at + 1), vocabulary, count));
      };
      const typed = places.map((place) => place.typed);
      const cutoff = confidence * Math.exp(typed.reduce((sum, _, at) => sum + scoreWord(typed, at), 0));
      const errors = Math.max(1, maxErrors >= 1 ? Math.trunc(maxErrors) : Math.round(maxErrors * places.length));
      const best = bestCorrections(context, places, scoreWord, { errors, cutoff, size: asked.shardSize });

      const options = best.flatMap(({ words, score }): Option[] => {
        const text = words.map(({ word }) => word).join(separator);
        const matches = collate?.matches(text, shard);
        if (matches === false && !collate!.prune) return [];
        const highlighted = mark && highlight(words, typed, separator, mark);
        return [{ text, score, highlighted, collateMatch: collate?.prune ? matches : undefined }];
      });
      return [{ ...entry, cutoff, options }];
    },
    merge: (options) => mergeEqual(options).sort(byScore),
  };
};

function bestCorrections(
  { deadline }: ShardContext,
  places: readonly Place[],
  scoreWord: WordScorer,
  { errors, cutoff, size }: { errors: number; cutoff: number; size: number },
): Correction[] {
  let best: Correction[] = [];
  let steps = 0;
  const words: Candidate[] = [];
  function choose(at: number, errorsLeft: number, sum: number): void {
    deadline.check();
    if (++steps > MAX_STEPS) throw illegalArgument("[phrase] has too many corrections to weigh; lower [max_errors]");
    if (at === places.length) {
      const score = Math.exp(sum);
      if (score <= cutoff || score < (best.at(size - 1)?.score ?? 0)) return;
      const correction = { text: words.map(({ word }) => word).join(" "), score, words: [...words] };
      best = [...best, correction].sort(byScore).slice(0, size);
      return;
    }
    const { typed, others } = places[at];
    for (const candidate of errorsLeft > 0 ? [typed, ...others] : [typed]) {
      words[at] = candidate;
      choose(at + 1, errorsLeft - Number(candidate !== typed), sum + scoreWord(words, at));
    }
  }
  choose(0, errors, 0);
  return best;
}

/** Learnt by trying the analyzer. */
function shinglesOf(analyzer: Analyzer | undefined): { longest: number; hasUnigrams: boolean } {
  const tokens = tokensOf(analyzer, PROBE);
  const sizes = tokens.flatMap(({ type, start, end }) =>
    type === "shingle" ? PROBE.slice(start, end).split(" ").length : [],
  );
  return { longest: Math.max(1, ...sizes), hasUnigrams: sizes.length === 0 || sizes.length < tokens.length };
}

function parseTags(json: JsonObject | undefined): readonly [pre: string, post: string] | undefined {
  if (!json) return undefined;
  const fields = new JsonFields(json, "highlight");
  const [pre, post] = [fields.string("pre_tag"), fields.string("post_tag")];
  fields.finish();
  if ((pre === undefined) !== (post === undefined)) {
    throw illegalArgument("Pre and post tag must both be null or both not be null.");
  }
  return pre === undefined ? undefined : [pre, post!];
}

/** Changed words that are neighbours share their tags. */
function highlight(
  words: readonly Candidate[],
  typed: readonly Candidate[],
  separator: string,
  [pre, post]: readonly [string, string],
): string {
  const isChanged = (at: number): boolean => words[at] !== typed[at];
  return words
    .map(({ word }, at) =>
      isChanged(at) ? (isChanged(at - 1) ? "" : pre) + word + (isChanged(at + 1) ? "" : post) : word,
    )
    .join(separator);
}
