import type { Token } from "../../analysis/analyzer.js";
import type { Deadline } from "../deadline.js";
import type { PhrasePlan, Plan, TermRangePlan } from "../plan.js";

interface Slot {
  readonly position: number;
  readonly terms: readonly string[];
}

interface Phrase {
  readonly slots: readonly Slot[];
  readonly slop: number;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Picks out of a text's tokens those that a query asks for. Excluded clauses mark nothing. */
export class MatchFinder {
  readonly #terms = new Set<string>();
  readonly #termTests: ((term: Uint8Array) => boolean)[] = [];
  readonly #verdicts = new Map<string, boolean>();
  readonly #phrases: Phrase[] = [];

  /** Without a `field`, the clauses of every field count. */
  constructor(
    plan: Plan,
    private readonly field: string | undefined,
    private readonly deadline: Deadline,
  ) {
    this.#add(plan);
  }

  get findsNothing(): boolean {
    return this.#terms.size + this.#termTests.length + this.#phrases.length === 0;
  }

  find(tokens: readonly Token[]): Token[] {
    const inPhrases = new Set<Token>();
    for (const phrase of this.#phrases) this.#markPhrase(phrase, tokens, inPhrases);
    return tokens.filter((token) => this.#accepts(token.term) || inPhrases.has(token));
  }

  #add(plan: Plan): void {
    if ("field" in plan && this.field !== undefined && plan.field !== this.field) return;
    switch (plan.kind) {
      case "term":
        return void this.#terms.add(decoder.decode(plan.term));
      case "phrase":
        return void this.#phrases.push(decodePhrase(plan));
      case "term_set":
        return void this.#termTests.push((term) => plan.accepts(term));
      case "term_range":
        return void this.#termTests.push((term) => isWithin(term, plan));
      case "bool":
        return [...plan.must, ...plan.filter, ...plan.should].forEach((clause) => this.#add(clause));
      case "dis_max":
        return plan.plans.forEach((clause) => this.#add(clause));
      case "constant_score":
        return this.#add(plan.filter);
      case "computed":
      case "boost":
      case "nested":
        return this.#add(plan.plan);
      default:
        return;
    }
  }

  #accepts(term: string): boolean {
    if (this.#terms.has(term)) return true;
    if (this.#termTests.length === 0) return false;
    let verdict = this.#verdicts.get(term);
    if (verdict === undefined) {
      this.deadline.check();
      const bytes = Buffer.from(term);
      verdict = this.#termTests.some((test) => test(bytes));
      this.#verdicts.set(term, verdict);
    }
    return verdict;
  }

  /**
   * Each token of a slot implies where the phrase would start. The phrase occurs wherever every slot has a token of
   * its own whose implied start lies in one stretch of `slop` positions.
   */
  #markPhrase({ slots, slop }: Phrase, tokens: readonly Token[], marked: Set<Token>): void {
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
      if (complete) for (const token of chosen) marked.add(token);
    }
  }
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
