/** Suggests the inputs of a `completion` field that begin as the text does, heaviest first, one for each document. */
import { codePoints } from "../../analysis/automata/expression.js";
import { DEFAULT_MAX_STATES } from "../../analysis/automata/lazy-automaton.js";
import { LevenshteinAutomaton } from "../../analysis/automata/levenshtein-automaton.js";
import { parseRegexp, REGEXP_OPERATORS } from "../../analysis/automata/parse-regexp.js";
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { stringifyJson, type Json } from "../../base/json.js";
import { hasBit } from "../../engine/deletes.js";
import type { TermCursor } from "../../engine/segment/segment.js";
import { i32, withScratch } from "../../kernels/heap.js";
import { checkUnreserved, keysOf, readEntry, type CompletionOptions } from "../../mapping/types/completion-entry.js";
import { DocumentScorer } from "../execution/document-scorer.js";
import { constantWeight } from "../execution/scorers/weight-for.js";
import { scoreJson } from "../fetch/score-json.js";
import { allowedEdits } from "../query/fuzziness.js";
import { checkRegexpLength } from "../query/kinds/regexp.js";
import { checkPattern, countOption, flagsOption, parseFuzziness } from "../query/parse-options.js";
import { budgetedAutomaton } from "../query/terms/budgeted-automaton.js";
import { termText } from "../query/terms/term-bytes.js";
import { tokensOf } from "../query/text/analyzed-text.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import { wantedContexts } from "./completion-contexts.js";
import { bestEntries, type KeyStart, type ScoredEntry } from "./completion-scan.js";
import { namedAnalyzer } from "./spell-checker.js";
import { byScore, type Asked, type Option, type SuggesterKind, type SuggestingShard } from "./suggester.js";

interface Completion extends Option, DocAddress {
  /** Values by name. */
  readonly contexts: Map<string, Set<string>>;
}

/** Deleted documents and duplicates use entries up, so more are read than are wanted, and more again if need be. */
const SURPLUS = 8;
const decoder = new TextDecoder();

export const completionSuggester: SuggesterKind = (fields, asked) => {
  const startsIn = parseStarts(fields, asked);
  const skipDuplicates = fields.boolean("skip_duplicates") ?? false;
  const givenContexts = fields.object("contexts") ?? fields.object("context");
  const merge = <Each extends Option>(options: readonly Each[]): Each[] => {
    const seen = new Set<string>();
    const sorted = options.toSorted(byScore);
    return sorted.filter(({ text }) => !skipDuplicates || (!seen.has(text) && seen.add(text))).slice(0, asked.size);
  };
  return {
    merge,
    onShard(shard) {
      const { context } = shard;
      const field = context.reader.mapping.field(asked.field);
      if (!field) throw illegalArgument(`no mapping found for field [${asked.field}]`);
      const options = field.storage === "keyword" ? field.completion : undefined;
      if (!options) throw illegalArgument(`Field [${asked.field}] is not a completion suggest field`);
      const contexts = wantedContexts(asked.field, options.contexts, givenContexts);
      const starts = startsIn(context, options);
      const found = context.reader.segments.flatMap(({ segment }, index) => {
        const dictionary = segment.terms(field.path);
        for (let size = SURPLUS * asked.size; dictionary; size *= SURPLUS) {
          const completions = withScratch(() => {
            const entries = bestEntries(() => dictionary.cursor(), starts, contexts, size, context.deadline);
            const own = completionsOf(shard, index, dictionary.cursor(), entries, asked.size, skipDuplicates);
            return own.length >= asked.size || entries.length < size ? own : undefined;
          });
          if (completions) return completions;
        }
        return [];
      });
      return [{ text: asked.text, offset: 0, length: asked.text.length, options: withDocuments(shard, merge(found)) }];
    },
  };
};

function parseStarts(
  fields: JsonFields,
  asked: Asked,
): (context: ShardContext, field: CompletionOptions) => KeyStart[] {
  const fuzzy = parseFuzzy(fields.any("fuzzy"));
  const regex = new JsonFields(fields.any("regex") ?? {}, "regex");
  const operators = flagsOption(regex, REGEXP_OPERATORS);
  const maxStates = countOption(regex, "max_determinized_states", DEFAULT_MAX_STATES, 1);
  regex.finish();
  const text = checkUnreserved(checkPattern(asked.text));
  if (asked.isRegex && fuzzy) throw illegalArgument("can not use 'fuzzy' options with 'regex'");
  return (context, field) => {
    if (asked.isRegex) {
      checkRegexpLength({ limit: (setting, fallback) => Number(context.reader.settings[setting] ?? fallback) }, text);
      return text === "" ? [] : [{ automaton: budgetedAutomaton(parseRegexp(text, operators, false), maxStates) }];
    }
    const analyzer = asked.analyzer === undefined ? field.searchAnalyzer : namedAnalyzer(context, asked.analyzer);
    return keysOf(tokensOf(analyzer, text), field).map((key) => ({ text: key, automaton: fuzzy?.(codePoints(key)) }));
  };
}

function parseFuzzy(json: Json | undefined): ((key: readonly number[]) => LevenshteinAutomaton) | undefined {
  if (json === undefined || json === false) return undefined;
  const fields = new JsonFields(json === true ? {} : json, "fuzzy");
  const fuzziness = parseFuzziness(fields.string("fuzziness") ?? "1");
  const transpositions = fields.boolean("transpositions") ?? true;
  const minLength = countOption(fields, "min_length", 3);
  const prefixLength = countOption(fields, "prefix_length", 1);
  // Edits always count code points, and this automaton has no states to limit.
  fields.boolean("unicode_aware");
  fields.integer("max_determinized_states");
  fields.finish();
  return (key) =>
    new LevenshteinAutomaton(
      key,
      key.length < minLength ? 0 : allowedEdits(fuzziness, key.length),
      prefixLength,
      transpositions,
    );
}

/** The first `size` live documents of the entries. */
function completionsOf(
  { context, filter }: SuggestingShard,
  segment: number,
  cursor: TermCursor,
  entries: readonly ScoredEntry[],
  size: number,
  skipDuplicates: boolean,
): Completion[] {
  const { deleted } = context.reader.segments[segment];
  const allowed = filter && new DocumentScorer(context, constantWeight(filter, 0));
  const byDoc = new Map<number, Completion>();
  const texts = new Set<string>();
  for (const { ordinal, score } of entries) {
    if (byDoc.size === size) break;
    cursor.seekOrdinal(ordinal);
    const { input: text, context: pair } = readEntry(termText(cursor.term()));
    for (const doc of docsOf(cursor)) {
      context.deadline.check();
      if (!byDoc.has(doc)) {
        if (byDoc.size === size || (skipDuplicates && texts.has(text))) break;
        if (hasBit(deleted, doc) || (allowed && allowed.score({ segment, doc }) === undefined)) continue;
        byDoc.set(doc, { text, score, segment, doc, contexts: new Map() });
        texts.add(text);
      }
      const { contexts } = byDoc.get(doc)!;
      if (pair) contexts.set(pair[0], (contexts.get(pair[0]) ?? new Set<string>()).add(pair[1]));
    }
  }
  return [...byDoc.values()];
}

/** Of the cursor's term. Each block is copied out, so that its scratch is given back. */
function* docsOf(cursor: TermCursor): Generator<number> {
  for (let block = 0, left = cursor.docFrequency; left > 0; block++) {
    const docs = withScratch(() => {
      const postings = cursor.postings();
      const count = postings.load(block);
      return i32.slice(postings.docs >> 2, (postings.docs >> 2) + count);
    });
    left -= docs.length;
    yield* docs;
  }
}

function withDocuments(shard: SuggestingShard, completions: readonly Completion[]): Option[] {
  return shard.fetch(completions).map(({ identity, metadata, source, sections }, i) => {
    const { text, score, contexts } = completions[i];
    let members = `,${identity},"_score":${scoreJson(score)}${metadata}`;
    if (source) members += `,"_source":${decoder.decode(source)}`;
    members += sections;
    const named = Array.from(contexts, ([name, values]) => [name, [...values]] as const);
    if (named.length > 0) members += `,"contexts":${stringifyJson(Object.fromEntries(named))}`;
    return { text, score, members };
  });
}
