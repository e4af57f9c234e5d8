import type { Token } from "../../analysis/analyzer.js";
import type { Deadline } from "../deadline.js";
import type { PhrasePlan, Plan, TermRangePlan } from "../plan.js";
import { findIntervals } from "../positions/find-intervals.js";
import { leavesOf, type Interval, type Source, type Terms } from "../positions/source.js";
import type { Match } from "./passages.js";

interface Slot {
  readonly position: number;
  readonly terms: readonly string[];
}

interface Phrase {
  readonly slots: readonly Slot[];
  readonly slop: number;
}

/** Is given the words of each occurrence of a phrase. */
type Marker = (words: readonly Token[]) => void;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Picks out of a text's tokens those that a query asks for. Excluded clauses mark nothing. */
export class MatchFinder {
  #clauses = 0;
  #occurrences = 0;
  /** These keep the number of each clause. A verdict of -1 is no match. */
  readonly #verdicts = new Map<string, number>();
  readonly #termTests: [clause: number, test: (term: Uint8Array) => boolean][] = [];
  readonly #phrases: [clause: number, phrase: Phrase][] = [];
  readonly #positions: [clause: number, source: Source][] = [];

  /** Without a `field`, the clauses of every field count. */
  constructor(
    plan: Plan,
    private readonly field: string | undefined,
    private readonly deadline: Deadline,
  ) {
    this.#add(plan);
  }

  get findsNothing(): boolean {
    return this.#clauses === 0;
  }

  find(tokens: readonly Token[]): Match[] {
    const inPhrases = new Map<Token, Match>();
    const marker =
      (clause: number): Marker =>
      (words) => {
        const phrase = this.#occurrences++;
        for (const word of words) inPhrases.set(word, matchOf(word, clause, phrase));
      };
    for (const [clause, phrase] of this.#phrases) this.#markPhrase(phrase, tokens, marker(clause));
    for (const [clause, source] of this.#positions) this.#markIntervals(source, tokens, marker(clause));
    const matches: Match[] = [];
    for (const token of tokens) {
      const clause = this.#clauseOf(token.term);
      const match = inPhrases.size > 0 ? inPhrases.get(token) : undefined;
      if (match || clause >= 0) matches.push(match ?? matchOf(token, clause, undefined));
    }
    return matches;
  }

  #add(plan: Plan): void {
    if ("field" in plan && !this.#heeds(plan)) return;
    switch (plan.kind) {
      case "term": {
        const term = decoder.decode(plan.term);
        return void (this.#verdicts.has(term) || this.#verdicts.set(term, this.#clauses++));
      }
      case "phrase":
        return void this.#phrases.push([this.#clauses++, decodePhrase(plan)]);
      case "term_set":
        return void this.#termTests.push([this.#clauses++, (term) => plan.accepts(term)]);
      case "term_range":
        return void this.#termTests.push([this.#clauses++, (term) => isWithin(term, plan)]);
      case "bool":
        return [...plan.must, ...plan.filter, ...plan.should].forEach((clause) => this.#add(clause));
      case "dis_max":
        return plan.plans.forEach((clause) => this.#add(clause));
      case "constant_score":
        return this.#add(plan.filter);
      case "computed":
        // One field's tokens cannot place the terms of another, so those of a mixed query are marked wherever they are.
        if (!plan.positions || !leavesOf(plan.positions).every((leaf) => this.#heeds(leaf)))
          return this.#add(plan.plan);
        return void this.#positions.push([this.#clauses++, plan.positions]);
      case "boost":
      case "nested":
        return this.#add(plan.plan);
      default:
        return;
    }
  }

  #heeds({ field }: { readonly field: string }): boolean {
    return this.field === undefined || field === this.field;
  }

  #clauseOf(term: string): number {
    let verdict = this.#verdicts.get(term);
    if (verdict !== undefined || this.#termTests.length === 0) return verdict ?? -1;
    this.deadline.check();
    const bytes = Buffer.from(term);
    verdict = this.#termTests.find(([, test]) => test(bytes))?.[0] ?? -1;
    this.#verdicts.set(term, verdict);
    return verdict;
  }

  #markIntervals(source: Source, tokens: readonly Token[], mark: Marker): void {
    const places = new Map<Terms, Map<number, Token[]>>();
    const intervals = findIntervals(source, (leaf) => {
      this.deadline.check();
      const terms = new Set(leaf.terms.map((term) => decoder.decode(term)));
      const own = new Map<number, Token[]>();
      for (const token of tokens) {
        if (terms.has(token.term) && !own.get(token.position)?.push(token)) own.set(token.position, [token]);
      }
      places.set(leaf, own);
      return [...own.keys()];
    });
    const wordsOf = ({ start, parts }: Interval): Token[] =>
      "kind" in parts ? places.get(parts)!.get(start)! : parts.flatMap(wordsOf);
    for (const interval of intervals) mark(wordsOf(interval));
  }

  /**
   * Each token of a slot implies where the phrase would start. The phrase occurs wherever every slot has a token of
   * its own whose implied start lies in one stretch of `slop` positions.
   */
  #markPhrase({ slots, slop }: Phrase, tokens: readonly Token[], mark: Marker): void {
    const candidates = slots.map(({ terms }) => {
      this.deadline.check();
      return tokens.filter((token) => terms.includes(token.term));
    });
    const starts = candidates.flatMap((list, slot) => list.map((token) => token.position - slots[slot].position));
    const next = slots.map(() => 0);
    for (const start of Int32Array.from(new Set(starts)).sort()) {
      this.deadline.check();
      const chosen: Token[] = [];
      const complete = candidates.every((list, slot) => {
        const earliest = start + slots[slot].position;
        while (next[slot] < list.length && list[next[slot]].position < earliest) next[slot]++;
        let i = next[slot];
        while (chosen.includes(list[i])) i++;
        return i < list.length && list[i].position <= earliest + slop && chosen.push(list[i]);
      });
      if (complete) mark(chosen);
    }
  }
}

function matchOf({ term, position, start, end, type }: Token, clause: number, phrase: number | undefined): Match {
  return { term, position, start, end, type, clause, phrase };
}

function decodePhrase({ slots, slop }: PhrasePlan): Phrase {
  return {
    slots: slots.map(({ position, terms }) => ({ position, terms: terms.map((term) => decoder.decode(term)) })),
    slop,
  };
}

function isWithin(term: Uint8Array, { from, to, includeFrom, includeTo }: TermRangePlan): boolean {
  return (
    (!from || Buffer.compare(term, from) >= (includeFrom ? 0 : 1)) &&
    (!to || Buffer.compare(to, term) >= (includeTo ? 0 : 1))
  );
}
