import type { TermDictionary, TermEntry } from "../../engine/segment/segment.js";
import type { Plan } from "../plan.js";
import type { FieldStatistics, ScoringStatistics, ShardContext } from "../shard-context.js";

/** One field's terms in one shard. Deleted documents count until a merge drops them, as in Elasticsearch. */
export class FieldTerms {
  readonly docCount: number = 0;
  readonly totalFrequency: number = 0;
  readonly #dictionaries: (TermDictionary | undefined)[] = [];

  constructor(
    private readonly context: ShardContext,
    field: string,
  ) {
    for (const { segment } of context.reader.segments) {
      const dictionary = segment.terms(field);
      this.#dictionaries.push(dictionary);
      this.docCount += dictionary?.docCount ?? 0;
      this.totalFrequency += dictionary?.totalFrequency ?? 0;
    }
  }

  /** Looks a term up in every segment. */
  find(term: Uint8Array): { docFrequency: number; entries: (TermEntry | undefined)[] } {
    this.context.deadline.check();
    let docFrequency = 0;
    const entries: (TermEntry | undefined)[] = [];
    for (const dictionary of this.#dictionaries) {
      const entry = dictionary?.find(term);
      docFrequency += entry?.docFrequency ?? 0;
      entries.push(entry);
    }
    return { docFrequency, entries };
  }
}

export function termKey(term: Uint8Array): string {
  return Buffer.from(term.buffer, term.byteOffset, term.length).toString("latin1");
}

/** This shard's counts for the terms that `plan` scores. */
export function collectStatistics(context: ShardContext, plan: Plan): ScoringStatistics {
  const fields = new Map<string, FieldStatistics & { docFrequencies: Map<string, number> }>();
  for (const [field, term] of scoredTerms(plan)) {
    const terms = new FieldTerms(context, field);
    const { docCount, totalFrequency } = terms;
    if (!fields.has(field)) fields.set(field, { docCount, totalFrequency, docFrequencies: new Map() });
    fields.get(field)!.docFrequencies.set(termKey(term), terms.find(term).docFrequency);
  }
  return { fields };
}

export function sumStatistics(shards: readonly ScoringStatistics[]): ScoringStatistics {
  const fields = new Map<string, { docCount: number; totalFrequency: number; docFrequencies: Map<string, number> }>();
  for (const [field, statistics] of shards.flatMap((shard) => [...shard.fields])) {
    if (!fields.has(field)) fields.set(field, { docCount: 0, totalFrequency: 0, docFrequencies: new Map() });
    const sum = fields.get(field)!;
    sum.docCount += statistics.docCount;
    sum.totalFrequency += statistics.totalFrequency;
    for (const [term, docFrequency] of statistics.docFrequencies) {
      sum.docFrequencies.set(term, (sum.docFrequencies.get(term) ?? 0) + docFrequency);
    }
  }
  return { fields };
}

function scoredTerms(plan: Plan): (readonly [field: string, term: Uint8Array])[] {
  switch (plan.kind) {
    case "term":
      return [[plan.field, plan.term]];
    case "phrase":
      return plan.slots.flatMap((slot) => slot.terms.map((term) => [plan.field, term] as const));
    case "bool":
      return [...plan.must, ...plan.should].flatMap(scoredTerms);
    case "dis_max":
      return plan.plans.flatMap(scoredTerms);
    case "computed":
      return scoredTerms(plan.joined ?? plan.plan);
    case "boost":
    case "nested":
      return scoredTerms(plan.plan);
    default:
      return [];
  }
}
