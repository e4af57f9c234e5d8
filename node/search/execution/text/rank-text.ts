import { WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { maskSources } from "../../../kernels/callbacks.js";
import { f32, scratch, u32, withScratch, zeroedScratch, type Address } from "../../../kernels/heap.js";
import { Phrase, type PhraseSlot } from "../../../kernels/phrases.js";
import { NO_FILTER, RANKED_TERM_BYTES, RANKING_BYTES, rankingAddTerm, rankingEnter } from "../../../kernels/ranking.js";
import { rankingOpen, rankingRun, rankingSetPresence, rankingWants } from "../../../kernels/ranking.js";
import { segmentKernels } from "../../../kernels/segment.js";
import { walkerMark } from "../../../kernels/walker.js";
import { TimedOut } from "../../deadline.js";
import type { ShardContext } from "../../shard-context.js";
import type { ShardReader } from "../../shard-reader.js";
import { FoundHit, type ShardHit } from "../../sort.js";
import { allOf } from "../matchers/boolean-matchers.js";
import { TermMatcher } from "../matchers/term-matcher.js";
import type { SearchOptions } from "../search-options.js";
import { SegmentScope } from "../segment-scope.js";
import { SegmentFilter } from "./segment-filter.js";
import type { PhraseShape, TextQuery, WeightedTerm } from "./text-query.js";

/** Each term's documents may be looked up in all the others, so windows are quicker for more. */
const MOST_TERMS = 16;
const MOST_WEIGHT = 1e36;
const MOST_SHARD_DOCS = 2 ** 32 - 1;
// A term gets a bitset if it has at most this many postings for each of the lead's. A dense term's is kept for later.
const SPARSE_POSTINGS_PER_LOOKUP = 8;
const DENSE_POSTINGS_PER_LOOKUP = 256;
/** Clearing a bitset for this many documents costs what setting one posting does. */
const DOCS_PER_POSTING = 512;

/** A term that a segment has. */
interface PresentTerm {
  readonly term: WeightedTerm;
  readonly group: number;
  readonly matcher: TermMatcher;
  hasBitset: boolean;
}

/** Whether the search wants nothing of its hits but the best scores, with ties in the order of documents. */
export function canRankText(reader: ShardReader, text: TextQuery, options: SearchOptions): boolean {
  const { size, sort, after, searchAfter, collapse, postFilter, minScore, terminateAfter } = options;
  if (size === 0 || sort.length > 0 || reader.indexSort.length > 0 || after || searchAfter) return false;
  if (collapse || postFilter || minScore !== undefined || terminateAfter !== undefined) return false;
  return (
    text.groups.reduce((sum, group) => sum + group.length, 0) <= MOST_TERMS &&
    text.groups.every((group) => group.every(({ weight }) => weight < MOST_WEIGHT)) &&
    reader.segments.reduce((sum, { segment }) => sum + segment.docCount, 0) < MOST_SHARD_DOCS
  );
}

/** The `size` best live roots, as `kernels/ranking.ts` finds them. At the deadline it returns what it has. */
export function rankText(
  context: ShardContext,
  text: TextQuery,
  size: number,
): { hits: ShardHit[]; timedOut: boolean } {
  const heap = zeroedScratch(8 * size);
  const ranking = scratch(RANKING_BYTES + MOST_TERMS * RANKED_TERM_BYTES);
  rankingOpen(ranking, heap, size, text.least, text.groups.length, text.tieBreaker);
  const bases = [0];
  for (const { segment } of context.reader.segments) bases.push(bases[bases.length - 1] + segment.docCount);
  let timedOut = false;
  try {
    for (let index = 0; index < bases.length - 1; index++) {
      withScratch(() => rankSegment(ranking, text, new SegmentScope(context, index), bases[index]));
    }
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    timedOut = true;
  }
  return { hits: hitsOf(heap, size, bases), timedOut };
}

function rankSegment(ranking: Address, text: TextQuery, scope: SegmentScope, base: number): void {
  const terms = presentTerms(text, scope);
  if (terms.length < text.least) return;
  const filters = text.filters ? text.filters(scope) : [];
  if (!filters) return;
  const filter = new SegmentFilter(
    scope.context.reader.segments[scope.index],
    filters.length > 0 ? allOf(filters) : undefined,
  );
  const { stretches } = filter;
  if (stretches.length === 0) return;

  const phrase = text.phrase ? phraseOf(text.phrase, terms).address : 0;
  putInTurn(terms, terms.length === text.least ? isRarer : isWeightier);
  rankingEnter(ranking, base, phrase, filter.passesAll ? NO_FILTER : maskSources.lend(filter));
  for (const { term, group, matcher } of terms) {
    const { name, hasFrequencies, bm25 } = term.field;
    rankingAddTerm(
      ranking,
      matcher.walker,
      hasFrequencies,
      scope.segment.norms(name),
      bm25.inverseNorms,
      term.weight,
      group,
    );
  }
  for (let lead = 0; lead <= terms.length - text.least && rankingWants(ranking, lead, 0); lead++) {
    addBitsets(ranking, terms, lead, stretches, scope.segment.docCount);
    for (let i = 0; i < stretches.length && rankingWants(ranking, lead, stretches[i]); i += 2) {
      scope.context.deadline.check();
      rankingRun(ranking, lead, stretches[i], stretches[i + 1]);
    }
  }
}

function presentTerms({ groups, phrase }: TextQuery, scope: SegmentScope): PresentTerm[] {
  const terms: PresentTerm[] = [];
  for (let group = 0; group < groups.length; group++) {
    for (const term of groups[group]) {
      const entry = term.entries[scope.index];
      if (!entry) continue;
      const twin = phrase && terms.find((other) => other.term.entries[scope.index]!.ordinal === entry.ordinal);
      terms.push({
        term,
        group,
        matcher: twin?.matcher ?? new TermMatcher(scope, term.field.name, entry),
        hasBitset: false,
      });
    }
  }
  return terms;
}

/** `terms` are in the phrase's order. */
function phraseOf({ slots, slop }: PhraseShape, terms: readonly PresentTerm[]): Phrase {
  const placed = terms.map(({ matcher }, i): PhraseSlot & { cost: number } => ({
    position: slots[i].position,
    walkers: [matcher.walker],
    cost: matcher.cost,
  }));
  if (slop === 0) putInTurn(placed, (a, b) => a.cost < b.cost);
  return new Phrase(placed, slop);
}

const isRarer = (a: PresentTerm, b: PresentTerm): boolean => a.matcher.cost < b.matcher.cost;
const isWeightier = (a: PresentTerm, b: PresentTerm): boolean => a.term.weight > b.term.weight;

/** An insertion sort, which for a few items is far quicker than the built-in one. */
function putInTurn<Item>(items: Item[], precedes: (a: Item, b: Item) => boolean): void {
  for (let next = 1; next < items.length; next++) {
    const item = items[next];
    let hole = next;
    for (; hole > 0 && precedes(item, items[hole - 1]); hole--) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

/** Gives the terms after the lead bitsets, where making one costs less than the look-ups that it spares. */
function addBitsets(ranking: Address, terms: PresentTerm[], lead: number, stretches: number[], docCount: number): void {
  const lookups = terms[lead].matcher.cost;
  const from = stretches[0];
  const to = stretches[stretches.length - 1];
  for (let i = lead + 1; i < terms.length; i++) {
    const { matcher, hasBitset } = terms[i];
    const worth = lookups * (matcher.dense ? DENSE_POSTINGS_PER_LOOKUP : SPARSE_POSTINGS_PER_LOOKUP);
    if (hasBitset || matcher.cost + docCount / DOCS_PER_POSTING > worth) continue;
    const bitset = matcher.dense
      ? matcher.bitset(from >> WINDOW_SHIFT, ((to - 1) >> WINDOW_SHIFT) + 1)
      : zeroedScratch(((to - from) >> 3) + 1) - (from >> 3);
    if (!matcher.dense) walkerMark(matcher.walker, from, to, bitset);
    rankingSetPresence(ranking, i, bitset);
    terms[i].hasBitset = true;
  }
}

function hitsOf(heap: Address, size: number, bases: readonly number[]): ShardHit[] {
  segmentKernels.sortEntries8(heap, size);
  const hits: ShardHit[] = [];
  for (let key = (heap >> 2) + 2 * (size - 1); key >= heap >> 2 && u32[key] !== 0; key -= 2) {
    const number = ~u32[key] >>> 0;
    let segment = 0;
    while (bases[segment + 1] <= number) segment++;
    hits.push(new FoundHit(segment, (number - bases[segment]) | 0, f32[key + 1]));
  }
  return hits;
}
