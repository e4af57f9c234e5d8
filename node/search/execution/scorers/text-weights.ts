import type { TermEntry } from "../../../engine/segment/segment.js";
import { similarityOf } from "../../../mapping/similarity.js";
import type { PhrasePlan, TermPlan } from "../../plan.js";
import type { FieldStatistics, ShardContext } from "../../shard-context.js";
import { phraseMatcher } from "../matchers/phrase-matcher.js";
import { TermMatcher } from "../matchers/term-matcher.js";
import { FieldTerms, termKey } from "../statistics.js";
import { sumOfTerms } from "../text/text-query.js";
import { Bm25, type ScoredField } from "./bm25.js";
import { PhraseScorer } from "./phrase-scorer.js";
import { ConstantScorer, type Weight } from "./scorer.js";
import { TermScorer } from "./term-scorer.js";

interface FoundTerm {
  readonly docFrequency: number;
  /** By segment. */
  readonly entries: readonly (TermEntry | undefined)[];
}

const NO_MATCHES: Weight = { constant: 0, text: sumOfTerms([], 1), scorer: () => undefined };

/** Weighs the terms and phrases of one field, by the shard's statistics or those of the whole search. */
export class FieldWeigher implements ScoredField {
  readonly bm25: Bm25;
  readonly hasFrequencies: boolean;
  readonly hasNorms: boolean;
  readonly #terms: FieldTerms;
  readonly #shared: FieldStatistics | undefined;

  constructor(
    context: ShardContext,
    readonly name: string,
  ) {
    const type = context.reader.mapping.field(name);
    this.hasFrequencies = type?.storage === "text" && type.hasFrequencies;
    this.hasNorms = type?.storage === "text" && type.hasNorms;
    this.#terms = new FieldTerms(context, name);
    const shared = context.statistics?.fields.get(name);
    this.#shared = shared?.docCount ? shared : undefined;
    const { docCount, totalFrequency } = this.#shared ?? this.#terms;
    this.bm25 = new Bm25(
      similarityOf(context.reader.settings, type?.similarity),
      docCount,
      totalFrequency,
      this.hasNorms,
    );
  }

  term(plan: TermPlan, boost: number): Weight {
    const { docFrequency, entries } = this.#find(plan.term);
    if (docFrequency === 0) return NO_MATCHES;
    const weight = this.bm25.weight(boost, [plan.docFrequency ?? docFrequency]);
    const constant = this.hasFrequencies || this.hasNorms ? undefined : this.bm25.plainScore(weight);
    return {
      constant,
      text: constant === undefined ? sumOfTerms([{ field: this, entries, weight }], 1) : undefined,
      scorer: (scope) => {
        const entry = entries[scope.index];
        if (!entry) return undefined;
        const matcher = new TermMatcher(scope, this.name, entry);
        if (constant !== undefined) return new ConstantScorer(matcher, constant);
        return new TermScorer(matcher, weight, this, scope);
      },
    };
  }

  phrase(plan: PhrasePlan, boost: number): Weight {
    const slots: FoundTerm["entries"][][] = [];
    const docFrequencies: number[] = [];
    for (const { terms } of plan.slots) {
      const found = terms.map((term) => this.#find(term));
      for (const { docFrequency } of found) if (docFrequency > 0) docFrequencies.push(docFrequency);
      slots.push(found.map(({ entries }) => entries));
    }
    if (docFrequencies.length === 0) return NO_MATCHES;
    const weight = this.bm25.weight(boost, docFrequencies);
    const constant = this.hasFrequencies ? undefined : this.bm25.plainScore(weight);
    const isPlain = slots.every((slot) => slot.length === 1);
    const terms = slots.map(([entries]) => ({ field: this, entries, weight }));
    return {
      constant,
      text: isPlain && constant === undefined ? sumOfTerms(terms, terms.length, plan) : undefined,
      scorer: (scope) => {
        const matcher = phraseMatcher(scope, plan, (slot, term) => slots[slot][term][scope.index]);
        if (!matcher) return undefined;
        if (constant !== undefined) return new ConstantScorer(matcher, constant);
        return new PhraseScorer(matcher, weight, this, scope);
      },
    };
  }

  docFrequency(term: Uint8Array): number {
    return this.#find(term).docFrequency;
  }

  #find(term: Uint8Array): FoundTerm {
    const found = this.#terms.find(term);
    const docFrequency = this.#shared?.docFrequencies.get(termKey(term));
    return docFrequency ? { docFrequency, entries: found.entries } : found;
  }
}
