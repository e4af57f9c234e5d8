/** Finds the best entries of a `completion` field in one segment's dictionary. */
import { DEAD, type Automaton } from "../../analysis/automata/automaton.js";
import { codePoints, MAX_CODE_POINT } from "../../analysis/automata/expression.js";
import type { TermCursor } from "../../engine/segment/segment.js";
import { bytes, u8 } from "../../kernels/heap.js";
import { END_OF_CONTEXT, END_OF_KEY, WEIGHT_DIGITS } from "../../mapping/types/completion-entry.js";
import type { Deadline } from "../deadline.js";
import { currentBudget } from "../query-budget.js";
import { walkDictionary } from "../query/terms/dictionary-walk.js";
import { termBytes, termText } from "../query/terms/term-bytes.js";
import { prefixedTerms } from "../query/terms/term-sets.js";
import type { WantedContext } from "./completion-contexts.js";

/** How a key must begin: with a text, or with one that an automaton accepts. A fuzzy start has both. */
export interface KeyStart {
  readonly text?: string;
  readonly automaton?: Automaton;
}

export interface ScoredEntry {
  readonly ordinal: number;
  readonly score: number;
}

const ENTRY_BYTES = 48;
/** Beyond any state of an inner automaton. From here on the state is this plus the depth at which it was reached. */
const MATCHED = 2 ** 29;

/** Accepts `head`, then a start of a key that `inner` accepts, then anything. */
class StartAutomaton implements Automaton {
  readonly start: number;

  constructor(
    private readonly head: readonly number[],
    private readonly inner: Automaton,
  ) {
    this.start = inner.accepts(inner.start, 0) ? MATCHED : inner.start;
  }

  step(state: number, codePoint: number, depth: number): number {
    const inKey = depth - this.head.length;
    if (inKey < 0) return codePoint === this.head[depth] ? state : DEAD;
    if (state >= MATCHED) return state;
    const next = codePoint === END_OF_KEY ? DEAD : this.inner.step(state, codePoint, inKey);
    return next !== DEAD && this.inner.accepts(next, inKey + 1) ? MATCHED + inKey + 1 : next;
  }

  accepts(state: number, depth: number): boolean {
    return state >= MATCHED && depth >= this.head.length;
  }

  nextLive(state: number, from: number, depth: number): number {
    const inKey = depth - this.head.length;
    if (inKey < 0) return from <= this.head[depth] ? this.head[depth] : DEAD;
    if (state >= MATCHED) return from <= MAX_CODE_POINT ? from : DEAD;
    return this.inner.nextLive(state, Math.max(from, END_OF_KEY + 1), inKey);
  }
}

/** The best `size` entries, best first; among equals, the least. One may be listed several times. */
export function bestEntries(
  open: () => TermCursor,
  starts: readonly KeyStart[],
  contexts: readonly WantedContext[] | undefined,
  size: number,
  deadline: Deadline,
): ScoredEntry[] {
  let kept: ScoredEntry[] = [];
  let worst: ScoredEntry | undefined;
  const best = (): ScoredEntry[] => kept.sort((a, b) => b.score - a.score || a.ordinal - b.ordinal).slice(0, size);
  function offer(cursor: TermCursor, boost: number): void {
    const weight = weightAt(cursor.termAddress);
    const score = Math.fround(boost === 0 ? weight : boost * (weight || 1));
    const { ordinal } = cursor;
    if (worst && (score - worst.score || worst.ordinal - ordinal) < 0) return;
    if (kept.push({ ordinal, score }) % 1024 === 0) currentBudget().expect(ENTRY_BYTES * kept.length);
    if (kept.length >= 2 * size) worst = (kept = best()).at(-1);
  }

  const cursor = open();
  const heads = contexts?.flatMap((wanted) => headsOf(cursor, wanted, deadline)) ?? [{ head: "", boost: 0 }];
  for (const { head, boost } of heads) {
    for (const { text, automaton } of starts) {
      if (!automaton) {
        prefixedTerms("", termBytes(head + text), deadline).forEachTerm(cursor, () => offer(cursor, boost));
        continue;
      }
      const [walker, skipped, typed] = [open(), Buffer.byteLength(head), text ?? ""];
      walkDictionary(new StartAutomaton(codePoints(head), automaton), walker, deadline, (state) => {
        // A fuzzy match is worth the more, the longer it agrees with what was typed.
        const start = walker.termAddress + skipped;
        const key = typed && bytes.toString("utf8", start, u8.indexOf(END_OF_KEY, start));
        let shared = 0;
        while (shared < state - MATCHED && shared < typed.length && key[shared] === typed[shared]) shared++;
        offer(walker, boost + shared);
      });
    }
  }
  return best();
}

function weightAt(term: number): number {
  let at = term;
  while (u8[at++] !== END_OF_KEY);
  let weight = 0;
  for (const end = at + WEIGHT_DIGITS; at < end; at++) weight = 16 * weight + (u8[at] & 15) + 9 * (u8[at] >> 6);
  return weight;
}

/** What stands before the keys of each context that is wanted. */
function headsOf(cursor: TermCursor, wanted: WantedContext, deadline: Deadline): { head: string; boost: number }[] {
  const { key, isPrefix, boost } = wanted;
  if (!isPrefix) return [{ head: key + END_OF_CONTEXT, boost }];
  const heads = [];
  for (cursor.seek(termBytes(key)); !cursor.exhausted;) {
    deadline.check();
    const term = termText(cursor.term());
    if (!term.startsWith(key)) break;
    const head = term.slice(0, term.indexOf(END_OF_CONTEXT) + 1);
    currentBudget().hold(ENTRY_BYTES + 2 * head.length);
    heads.push({ head, boost });
    // No UTF-8 has this byte, so it comes after all of the context's keys.
    cursor.seek(Uint8Array.of(...termBytes(head), 0xff));
  }
  return heads;
}
