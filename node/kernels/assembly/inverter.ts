// Turns one field's values into terms as documents arrive, and into postings when the buffer is written. Each token is
// interned and its term id appended to a flat log; a counting sort of the log then groups occurrences by term.
import { Vector, partialWord, vectorAppend } from "./bytes";
import { allocate, release } from "./heap";
import { columnAppend } from "./column-writer";
import { sortEntries16 } from "./sorting";
import { addToken, logOf, settleTokens, termLength, termText, termsOf, tokenCount } from "./term-table";

const MAX_POSITION: u64 = 0x7fffffff;
const MAX_TOKEN_LENGTH: u32 = 255;

/** Mirrored by `FieldBuffer`: a term table, one more vector, and then the state below. All zero when empty. */
@unmanaged
class State {
  /** The document after the one that the next three fields describe. */
  nextDoc: u32;
  valueStart: u32;
  lastPosition: i32;
  /** The position that a token needs in order to extend the last run. */
  runPosition: u32;
}

/**
 * For a text, the stretches of the log with consecutive positions: document, first position, first token. For a
 * keyword, each token's document.
 */
function runsOf(inverter: usize): Vector {
  return changetype<Vector>(inverter + 96);
}
function stateOf(inverter: usize): State {
  return changetype<State>(inverter + 112);
}

function startRun(inverter: usize, doc: u32, position: u32): void {
  const run = vectorAppend(runsOf(inverter), 12);
  store<u32>(run, doc);
  store<u32>(run, position, 4);
  store<u32>(run, tokenCount(inverter), 8);
}

export function inverterAddKeyword(inverter: usize, doc: u32, text: usize, length: u32): void {
  store<u32>(inline.always(vectorAppend(runsOf(inverter), 4)), doc);
  inline.always(addToken(inverter, text, length));
}

/** `lengths` holds column entries: each document's number of tokens. */
function enterDocument(state: State, lengths: Vector, doc: u32): void {
  if (state.nextDoc == doc + 1) return;
  state.nextDoc = doc + 1;
  state.valueStart = 0;
  state.lastPosition = -1;
  state.runPosition = u32.MAX_VALUE;
  columnAppend(lengths, doc, 0, 0);
}

function lengthen(lengths: Vector, tokens: u32): void {
  const length = lengths.data + lengths.length - 8;
  store<f64>(length, load<f64>(length) + <f64>tokens);
}

function positionAfter(start: u32, offset: u64): u32 {
  return <u32>min<u64>(MAX_POSITION, <u64>start + offset);
}

export function inverterAddToken(
  inverter: usize,
  lengths: Vector,
  doc: u32,
  text: usize,
  length: u32,
  offset: u32,
): void {
  const state = stateOf(inverter);
  enterDocument(state, lengths, doc);
  const position = positionAfter(state.valueStart, offset);
  if (position != state.runPosition) startRun(inverter, doc, position);
  // Synonyms share a position, and do not make the field longer.
  if (<i32>position != state.lastPosition) lengthen(lengths, 1);
  state.lastPosition = position;
  state.runPosition = position + 1;
  addToken(inverter, text, length);
}

export function inverterEndValue(inverter: usize, lengths: Vector, doc: u32, positions: f64): void {
  const state = stateOf(inverter);
  enterDocument(state, lengths, doc);
  state.valueStart = positionAfter(state.valueStart, <u64>positions);
}

function isLetter(byte: u32): bool {
  return (byte | 32) - 97 < 26;
}
function isDigit(byte: u32): bool {
  return byte - 48 < 10;
}

/** Lower-cases 16 bytes into `out`, and returns a bit for each that is a letter, a digit or `_`. */
function classify(text: usize, out: usize): u32 {
  const bytes = v128.load(text);
  const caseBit = i8x16.splat(32);
  const letters = i8x16.lt_u(i8x16.sub(v128.or(bytes, caseBit), i8x16.splat(97)), i8x16.splat(26));
  const digits = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(48)), i8x16.splat(10));
  v128.store(out, v128.or(bytes, v128.and(letters, caseBit)));
  return i8x16.bitmask(v128.or(v128.or(letters, digits), i8x16.eq(bytes, i8x16.splat(95))));
}

/** UAX#29 keeps a word whole across `.` `'` `:` between letters, and across `.` `'` `,` `;` between digits. */
function joins(at: usize): bool {
  const mark = <u32>load<u8>(at);
  if (mark == 32) return false;
  const before = <u32>load<u8>(at - 1);
  const after = <u32>load<u8>(at + 1);
  const either = mark == 46 || mark == 39;
  if (isLetter(before)) return (either || mark == 58) && isLetter(after);
  return (either || mark == 44 || mark == 59) && isDigit(before) && isDigit(after);
}

const TOKEN = memory.data(MAX_TOKEN_LENGTH + 33, 16);

/** The standard analyzer, for ASCII. */
export function inverterAddText(inverter: usize, lengths: Vector, doc: u32, text: usize, bytes: u32, gap: f64): void {
  const state = stateOf(inverter);
  enterDocument(state, lengths, doc);
  startRun(inverter, doc, state.valueStart);
  let tokens: u32 = 0;
  for (const end = text + bytes; text < end;) {
    const word = classify(text, TOKEN);
    if (!(word & 1)) {
      text += ctz(word | 0x10000);
      continue;
    }
    const limit = min<u32>(<u32>(end - text), MAX_TOKEN_LENGTH);
    let length = ctz(~word);
    for (let step = length; length < limit; length += step) {
      if (step < 16) {
        if (length + 1 == limit || !joins(text + length)) break;
        length++;
      }
      step = ctz(~classify(text + length, TOKEN + length));
    }
    length = min(length, limit);
    let underscores: u32 = 0;
    while (underscores < length && load<u8>(text + underscores) == 95) underscores++;
    if (underscores < length) {
      inline.always(addToken(inverter, TOKEN, length));
      tokens++;
    }
    // Too many underscores for one token: the word that they may lead up to starts somewhere among them.
    text += underscores == MAX_TOKEN_LENGTH ? 1 : length;
    // Many texts go on with one space, which then needs no round of its own.
    text += <usize>(load<u8>(text) == 32);
  }
  lengthen(lengths, tokens);
  state.runPosition = u32.MAX_VALUE;
  state.valueStart = positionAfter(state.valueStart, <u64>gap + tokens);
}

/** Sorts entries of (key, text address, term id) by 7 bytes at a time; the key's last byte tells how many are left. */
function sortFrom(terms: usize, entries: usize, count: u32, depth: u32): void {
  const end = entries + (count << 4);
  for (let entry = entries; entry < end; entry += 16) {
    const left = termLength(terms + (load<u32>(entry, 12) << 4)) - depth;
    store<u64>(entry, bswap<u64>(partialWord(load<u32>(entry, 8) + depth, min<u32>(left, 7))) | min<u32>(left, 8));
  }
  sortEntries16(entries, count);
  for (let start = entries, next = start; start < end; start = next) {
    while (next < end && load<u64>(next) == load<u64>(start)) next += 16;
    if (next - start > 16) sortFrom(terms, start, (<u32>(next - start)) >> 4, depth + 7);
  }
}

export function inverterTermCount(inverter: usize): u32 {
  settleTokens(inverter);
  return termsOf(inverter).length >> 4;
}

/** Gives each term its ordinal, and writes for each, in order: length, occurrences, text address, term id. */
export function inverterSortTerms(inverter: usize, sorted: usize): void {
  const count = inverterTermCount(inverter);
  const terms = termsOf(inverter).data;
  for (let id: u32 = 0; id < count; id++) {
    store<u32>(terms + (id << 4), 0, 12);
    v128.store(sorted + (id << 4), i32x4(0, 0, <i32>termText(inverter, terms + (id << 4)), id));
  }
  for (let token = logOf(inverter).data, end = token + logOf(inverter).length; token < end; token += 4) {
    const term = terms + (load<u32>(token) << 4);
    store<u32>(term, load<u32>(term, 12) + 1, 12);
  }
  sortFrom(terms, sorted, count, 0);
  for (let ordinal: u32 = 0; ordinal < count; ordinal++) {
    const entry = sorted + (ordinal << 4);
    const term = terms + (load<u32>(entry, 12) << 4);
    store<u32>(entry, termLength(term));
    store<u32>(entry, load<u32>(term, 12), 4);
    store<u32>(term, ordinal, 12);
  }
}

const FETCHED = memory.data(4);

/** Brings the texts of some sorted terms into the processor's cache together, rather than one after another. */
export function inverterFetchTerms(sorted: usize, end: usize): void {
  let sum: u32 = 0;
  for (; sorted < end; sorted += 16)
    sum += load<u8>(load<u32>(sorted, 8)) + load<u8>(load<u32>(sorted, 8) + load<u32>(sorted));
  store<u32>(FETCHED, sum);
}

function runEnd(inverter: usize, run: usize): u32 {
  const runs = runsOf(inverter);
  return run + 12 < runs.data + runs.length ? load<u32>(run, 20) : logOf(inverter).length >> 2;
}

function place(cursors: usize, id: u32, doc: u32, position: u32): void {
  const at = load<u32>(cursors + (id << 2));
  store<u32>(cursors + (id << 2), at + 8);
  store<u64>(at, ((<u64>doc) << 32) | position);
}

function mapped(docMap: usize, doc: u32): u32 {
  return docMap ? load<u32>(docMap + (doc << 2)) : doc;
}

/** Writes every occurrence as (position, document), grouped by term in the order of `sorted`. `docMap` may be 0. */
export function inverterInvert(inverter: usize, isText: bool, sorted: usize, docMap: usize, occurrences: usize): void {
  const count = termsOf(inverter).length >> 4;
  const cursors = allocate(count << 2);
  for (let entry = sorted, end = sorted + (count << 4); entry < end; entry += 16) {
    store<u32>(cursors + (load<u32>(entry, 12) << 2), <u32>occurrences);
    occurrences += load<u32>(entry, 4) << 3;
  }
  const log = logOf(inverter).data;
  const runs = runsOf(inverter).data;
  const runBytes = runsOf(inverter).length;
  if (isText) {
    for (let run = runs; run < runs + runBytes; run += 12) {
      const doc = mapped(docMap, load<u32>(run));
      let position = load<u32>(run, 4);
      for (let token = load<u32>(run, 8), last = runEnd(inverter, run); token < last; token++) {
        place(cursors, load<u32>(log + (token << 2)), doc, min<u32>(position++, <u32>MAX_POSITION));
      }
    }
  } else {
    for (let i: u32 = 0; i < runBytes; i += 4)
      place(cursors, load<u32>(log + i), mapped(docMap, load<u32>(runs + i)), 0);
  }
  release(cursors);
}

/** A keyword field's values, as column entries of ordinals. */
export function inverterOrdinals(inverter: usize, entries: Vector): void {
  const terms = termsOf(inverter).data;
  const log = logOf(inverter).data;
  const docs = runsOf(inverter).data;
  const bytes = runsOf(inverter).length;
  for (let i: u32 = 0, entry = vectorAppend(entries, bytes << 2); i < bytes; i += 4, entry += 16) {
    store<u64>(entry, (<u64>load<u32>(docs + i)) << 32);
    store<f64>(entry, <f64>load<i32>(terms + (load<u32>(log + i) << 4), 12), 8);
  }
}
