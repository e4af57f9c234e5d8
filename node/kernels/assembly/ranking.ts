// Finds the best scores of some terms or a phrase. `kernels/ranking.ts` says how, and what each export does.
import { bm25, boundDocument, boundImpacts, hasBit, mergedImpacts } from "./bm25";
import { windowMask } from "./callbacks";
import { Phrase, mostSloppyOccurrences, phraseFrequency } from "./phrases";
import { TO_FREQUENCY, Walker, blockImpacts, blockLast, endBefore, findBlock, walkerSeek } from "./walker";

const TERM_BYTES: usize = 48;
const NO_FILTER = -1;
// What follows a ranking's fields. A candidate is the address of a document in the lead's block (u32), the document
// (i32), and the most that it can score (f64).
const CANDIDATES: usize = 64;
const CANDIDATE_BYTES: usize = 16;
const TERMS: usize = CANDIDATES + 129 * CANDIDATE_BYTES;

@unmanaged
class Term {
  walker: Walker;
  /** A bitset of its documents, or 0. */
  presence: usize;
  norms: usize;
  inverseNorms: usize;
  weight: f32;
  /** The most that it adds to a score. */
  bound: f32;
  /** In the document that is being scored. */
  score: f32;
  group: i32;
  hasFrequencies: bool;
}

@unmanaged
class Ranking {
  tieBreaker: f64;
  /** Covers what sums of bounds lose to rounding. */
  slack: f64;
  /** Keys, with the least on top: a score's bits, then the complement of a document's number in the shard. */
  heap: usize;
  size: i32;
  least: i32;
  groupCount: i32;
  base: u32;
  termsEnd: usize;
  phrase: usize;
  filter: i32;
  maskWindow: i32;
  mask: usize;
}

function termAt(address: usize): Term {
  return changetype<Term>(address);
}

function termAddress(ranking: Ranking, index: i32): usize {
  return changetype<usize>(ranking) + TERMS + <usize>index * TERM_BYTES;
}

export function rankingOpen(ranking: Ranking, heap: usize, size: i32, least: i32, groups: i32, tieBreaker: f64): void {
  ranking.heap = heap;
  ranking.size = size;
  ranking.least = least;
  ranking.groupCount = groups;
  ranking.tieBreaker = tieBreaker;
}

export function rankingEnter(ranking: Ranking, base: u32, phrase: usize, filter: i32): void {
  ranking.base = base;
  ranking.phrase = phrase;
  ranking.filter = filter;
  ranking.maskWindow = -1;
  ranking.termsEnd = termAddress(ranking, 0);
  ranking.slack = 0;
}

export function rankingAddTerm(
  ranking: Ranking,
  walker: Walker,
  hasFrequencies: bool,
  norms: usize,
  inverseNorms: usize,
  weight: f32,
  group: i32,
): void {
  const term = termAt(ranking.termsEnd);
  term.walker = walker;
  term.presence = 0;
  term.hasFrequencies = hasFrequencies;
  term.norms = norms;
  term.inverseNorms = inverseNorms;
  term.weight = weight;
  term.group = group;
  term.bound = boundImpacts(mergedImpacts(walker), inverseNorms, weight);
  // A phrase has one score, which its lead stands for.
  if (ranking.phrase && ranking.termsEnd > termAddress(ranking, 0)) term.bound = 0;
  else if (isSloppy(ranking)) term.bound = weight;
  ranking.termsEnd += TERM_BYTES;
  ranking.slack += <f64>weight * 1e-12;
}

export function rankingSetPresence(ranking: Ranking, index: i32, bitset: usize): void {
  termAt(termAddress(ranking, index)).presence = bitset;
}

function isSloppy(ranking: Ranking): bool {
  return ranking.phrase != 0 && changetype<Phrase>(ranking.phrase).slop != 0;
}

/** A document from `doc` on cannot become a hit if the exact sum of its terms' scores is less. */
function neededFrom(ranking: Ranking, doc: i32): f64 {
  const worst = load<u64>(ranking.heap);
  const losesTies = ranking.groupCount == 1 && ~(<u32>worst) < ranking.base + doc;
  return <f64>reinterpret<f32>(<u32>(worst >> 32)) * (losesTies ? 1 + 1e-8 : 1 - 1e-6) - ranking.slack;
}

/** What the `score`s of the terms from `first` on come to. */
function combine(ranking: Ranking, first: usize): f32 {
  let best: f64 = 0;
  let total: f64 = 0;
  for (let group = 0; group < ranking.groupCount; group++) {
    let sum: f64 = 0;
    for (let at = first; at < ranking.termsEnd; at += TERM_BYTES)
      if (termAt(at).group == group) sum += termAt(at).score;
    sum = <f64>(<f32>sum);
    total += sum;
    if (sum > best) best = sum;
  }
  return <f32>(best + (total - best) * ranking.tieBreaker);
}

function keyOf(ranking: Ranking, score: f32, doc: i32): u64 {
  return ((<u64>reinterpret<u32>(score)) << 32) | (<u64>~(ranking.base + <u32>doc));
}

export function rankingWants(ranking: Ranking, lead: i32, from: i32): bool {
  const first = termAddress(ranking, lead);
  for (let at = first; at < ranking.termsEnd; at += TERM_BYTES) termAt(at).score = termAt(at).bound;
  // Rounding may put a blend a little above that of the bounds.
  const margin: f32 = ranking.groupCount > 1 ? 1.000001 : 1;
  return keyOf(ranking, combine(ranking, first) * margin, from) > load<u64>(ranking.heap);
}

function replaceWorst(heap: usize, size: i32, key: u64): void {
  let hole = 0;
  for (let child = 1; child < size; child = 2 * hole + 1) {
    child += (<i32>(child + 1 < size)) & (<i32>(load<u64>(heap + (child << 3), 8) < load<u64>(heap + (child << 3))));
    if (load<u64>(heap + (child << 3)) >= key) break;
    store<u64>(heap + (hole << 3), load<u64>(heap + (child << 3)));
    hole = child;
  }
  store<u64>(heap + (hole << 3), key);
}

function passesFilter(ranking: Ranking, doc: i32): bool {
  if (ranking.filter == NO_FILTER) return true;
  if (doc >> 12 != ranking.maskWindow) ranking.mask = windowMask(ranking.filter, (ranking.maskWindow = doc >> 12));
  return hasBit(ranking.mask, doc & 4095) != 0;
}

function scoreAt(term: Term, posting: usize, length: u32): f32 {
  const frequency = <f32>select(load<i32>(posting, TO_FREQUENCY), 1, term.hasFrequencies);
  return bm25(term.weight, frequency, term.inverseNorms, length);
}

/** The score of a document of the lead, without the terms before the lead; or -1 if it falls short. */
function scoreTerms(ranking: Ranking, lead: usize, posting: usize, doc: i32, most: f64, needed: f64): f32 {
  let spare = <i32>((ranking.termsEnd - lead) / TERM_BYTES) - ranking.least;
  for (let at = lead + TERM_BYTES; at < ranking.termsEnd; at += TERM_BYTES) {
    const term = termAt(at);
    const walker = term.walker;
    term.score = 0;
    if (term.presence && !hasBit(term.presence, doc)) {
      if (--spare < 0) return -1;
      continue;
    }
    most -= term.bound;
    const length = <u32>load<u8>(term.norms + doc);
    if (doc > walker.last || doc <= walker.before) {
      const impacts = load<u32>(blockImpacts(walker, findBlock(walker, doc)));
      if (most + boundDocument(impacts, term.inverseNorms, term.weight, length) < needed) return -1;
    }
    if (walkerSeek(walker, doc) == doc) most += term.score = scoreAt(term, walker.at, length);
    else if (--spare < 0) return -1;
    if (most < needed) return -1;
  }
  termAt(lead).score = scoreAt(termAt(lead), posting, load<u8>(termAt(lead).norms + doc));
  return combine(ranking, lead);
}

function scorePhrase(phrase: Phrase, lead: Term, doc: i32, needed: f64): f32 {
  const length = <u32>load<u8>(lead.norms + doc);
  if (
    phrase.slop &&
    <f64>bm25(lead.weight, <f32>mostSloppyOccurrences(phrase, doc), lead.inverseNorms, length) < needed
  ) {
    return -1;
  }
  const frequency = phraseFrequency(phrase, doc);
  return frequency ? bm25(lead.weight, frequency, lead.inverseNorms, length) : -1;
}

function hasEarlierLead(ranking: Ranking, lead: usize, doc: i32): bool {
  for (let at = termAddress(ranking, 0); at < lead; at += TERM_BYTES) {
    if (walkerSeek(termAt(at).walker, doc) == doc) return true;
  }
  return false;
}

/** Candidates that lack the term lose `penalty`. These three return the end of the candidates that are left. */
function weighAbsence(candidates: usize, end: usize, presence: usize, penalty: f64, needed: f64): usize {
  let out = candidates;
  for (let at = candidates; at < end; at += CANDIDATE_BYTES) {
    const absent = <u64>inline.always(hasBit(presence, load<u32>(at, 4))) - 1;
    const most = load<f64>(at, 8) - reinterpret<f64>(reinterpret<u64>(penalty) & absent);
    store<u64>(out, load<u64>(at));
    store<f64>(out, most, 8);
    out += (<usize>(most >= needed)) << 4;
  }
  return out;
}

function weighLead(candidates: usize, end: usize, lead: Term, rest: f64, needed: f64): usize {
  const weight = lead.weight;
  const norms = lead.norms;
  const inverseNorms = lead.inverseNorms;
  const highest = lead.hasFrequencies ? i32.MAX_VALUE : 1;
  let out = candidates;
  for (let at = candidates; at < end; at += CANDIDATE_BYTES) {
    const frequency = <f32>min(load<i32>(load<usize>(at), TO_FREQUENCY), highest);
    const most = rest + inline.always(bm25(weight, frequency, inverseNorms, load<u8>(norms + load<u32>(at, 4))));
    store<u64>(out, load<u64>(at));
    store<f64>(out, most, 8);
    out += (<usize>(most >= needed)) << 4;
  }
  return out;
}

function keepPresent(candidates: usize, end: usize, presence: usize): usize {
  let out = candidates;
  for (let at = candidates; at < end; at += CANDIDATE_BYTES) {
    const candidate = load<u64>(at);
    store<u64>(out, candidate);
    out += inline.always(hasBit(presence, <u32>(candidate >> 32))) << 4;
  }
  return out;
}

/** The least frequency with which a document of the block can score `needed`, as far as its impacts tell. */
function leastFrequency(term: Term, impacts: u32, needed: f64): i32 {
  if (<f64>bm25(term.weight, 1, term.inverseNorms, impacts & 255) >= needed) return 1;
  return <f64>bm25(term.weight, 2, term.inverseNorms, (impacts >> 8) & 255) >= needed ? 2 : 3;
}

/** Lists the documents of the loaded block, from the current one up to `to`, that have the term `least` times. */
function listFrequent(walker: Walker, to: i32, least: i32, out: usize): usize {
  const end = endBefore(walker, to);
  let posting = walker.at;
  if (least == 1) {
    for (; posting < end; posting += 4, out += CANDIDATE_BYTES)
      store<u64>(out, ((<u64>load<u32>(posting)) << 32) | posting);
    return out;
  }
  for (const fewer = i16x8.splat(<i16>least - 1); posting < end; posting += 64) {
    const at = posting + TO_FREQUENCY;
    const low = i16x8.gt_s(i16x8.narrow_i32x4_s(v128.load(at), v128.load(at, 16)), fewer);
    const high = i16x8.gt_s(i16x8.narrow_i32x4_s(v128.load(at, 32), v128.load(at, 48)), fewer);
    let bits = i8x16.bitmask(i8x16.narrow_i16x8_s(low, high)) & ((1 << min(16, (<i32>(end - posting)) >> 2)) - 1);
    for (; bits; bits &= bits - 1, out += CANDIDATE_BYTES) {
      const frequent = posting + (ctz(bits) << 2);
      store<u64>(out, ((<u64>load<u32>(frequent)) << 32) | frequent);
    }
  }
  return out;
}

/** Narrows the candidates without reading any other postings. `spare` is what a hit can forgo. */
function narrowCandidates(ranking: Ranking, lead: usize, end: usize, rest: f64, needed: f64, spare: f64): usize {
  const candidates = changetype<usize>(ranking) + CANDIDATES;
  for (let at = lead + TERM_BYTES; at < ranking.termsEnd; at += TERM_BYTES) {
    if (termAt(at).presence && termAt(at).bound > spare) end = keepPresent(candidates, end, termAt(at).presence);
  }
  if (isSloppy(ranking)) for (let at = candidates; at < end; at += CANDIDATE_BYTES) store<f64>(at, Infinity, 8);
  else end = weighLead(candidates, end, termAt(lead), rest, needed);
  for (let at = lead + TERM_BYTES; at < ranking.termsEnd; at += TERM_BYTES) {
    const term = termAt(at);
    if (term.presence && term.bound <= spare) end = weighAbsence(candidates, end, term.presence, term.bound, needed);
  }
  return end;
}

function rankCandidates(ranking: Ranking, lead: usize, end: usize, needed: f64): void {
  for (let at = changetype<usize>(ranking) + CANDIDATES; at < end; at += CANDIDATE_BYTES) {
    const doc = load<i32>(at, 4);
    const most = load<f64>(at, 8);
    if (most < needed || !passesFilter(ranking, doc)) continue;
    const score = ranking.phrase
      ? scorePhrase(changetype<Phrase>(ranking.phrase), termAt(lead), doc, needed)
      : scoreTerms(ranking, lead, load<usize>(at), doc, most, needed);
    if (score < 0) continue;
    const key = keyOf(ranking, score, doc);
    if (key <= load<u64>(ranking.heap) || hasEarlierLead(ranking, lead, doc)) continue;
    replaceWorst(ranking.heap, ranking.size, key);
    needed = neededFrom(ranking, doc);
  }
}

export function rankingRun(ranking: Ranking, index: i32, from: i32, to: i32): void {
  const lead = termAddress(ranking, index);
  const term = termAt(lead);
  const walker = term.walker;
  const needsAll = ranking.termsEnd - lead == <usize>ranking.least * TERM_BYTES;
  let rest: f64 = 0;
  for (let at = lead + TERM_BYTES; at < ranking.termsEnd; at += TERM_BYTES) rest += termAt(at).bound;
  for (let block = findBlock(walker, from); ; block++) {
    const needed = neededFrom(ranking, from);
    const impacts = load<u32>(blockImpacts(walker, block));
    const most = rest + (isSloppy(ranking) ? term.weight : boundImpacts(impacts, term.inverseNorms, term.weight));
    if (most >= needed && walkerSeek(walker, from) < to) {
      const least = isSloppy(ranking) ? 1 : leastFrequency(term, impacts, needed - rest);
      const listed = listFrequent(walker, to, least, changetype<usize>(ranking) + CANDIDATES);
      const spare = needsAll ? -1 : most - needed;
      rankCandidates(ranking, lead, narrowCandidates(ranking, lead, listed, rest, needed, spare), needed);
    }
    const last = blockLast(walker, block);
    if (last >= to - 1) break;
    from = last + 1;
  }
}
