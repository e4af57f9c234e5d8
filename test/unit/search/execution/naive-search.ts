/** Search done the slow, obvious way: one document at a time, in doubles, with no index. */
import { decodeLength, encodeLength } from "../../../../node/engine/segment/length-norm.js";
import type { PhrasePlan, Plan } from "../../../../node/search/plan.js";
import type { SortKey } from "../../../../node/search/sort.js";
import { TEXT_FIELDS, type Doc, type Root, type Value } from "./corpus.js";

/** A document's score, or nothing if it does not match. */
type Evaluate = (doc: Doc) => number | undefined;

const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
const descendants = (doc: Doc): Doc[] => doc.children.flatMap((child) => [child, ...descendants(child)]);
const matching = (clauses: Evaluate[], doc: Doc): number[] => clauses.flatMap((clause) => clause(doc) ?? []);

export class NaiveSearch {
  readonly #fields = new Map<string, { docs: number; tokens: number; docFrequencies: Map<Value, number> }>();

  constructor(private readonly roots: readonly Root[]) {
    for (const doc of roots.flatMap((root) => [root, ...descendants(root)])) {
      for (const [name, values] of Object.entries(doc.fields)) {
        const field = this.#fields.get(name) ?? { docs: 0, tokens: 0, docFrequencies: new Map() };
        this.#fields.set(name, field);
        field.docs += Number(values.length > 0);
        field.tokens += values.length;
        for (const value of new Set(values))
          field.docFrequencies.set(value, (field.docFrequencies.get(value) ?? 0) + 1);
      }
    }
  }

  /** The scores of the live roots that match, by id. */
  scores(plan: Plan): Map<number, number> {
    const evaluate = this.#compile(plan);
    const scores = new Map<number, number>();
    for (const root of this.roots) {
      const score = root.deleted ? undefined : evaluate(root);
      if (score !== undefined) scores.set(root.id, score);
    }
    return scores;
  }

  #compile(plan: Plan): Evaluate {
    const all = (plans: readonly Plan[]): Evaluate[] => plans.map((clause) => this.#compile(clause));
    const where =
      (field: string, accepts: (value: Value) => boolean): Evaluate =>
      (doc) =>
        doc.fields[field]?.some(accepts) ? 1 : undefined;
    switch (plan.kind) {
      case "none":
        return () => undefined;
      case "all":
        return () => 1;
      case "term": {
        const term = text(plan.term);
        return this.#bm25(plan.field, [term], (tokens) => tokens.filter((token) => token === term).length);
      }
      case "phrase": {
        const slots = plan.slots.map((slot) => slot.terms.map(text));
        return this.#bm25(plan.field, slots.flat(), (tokens) => phraseFrequency(plan, slots, tokens));
      }
      case "term_set": {
        const terms = [...this.#fields.get(plan.field)!.docFrequencies.keys()];
        const accepted = new Set(terms.filter((term) => plan.accepts(Buffer.from(term as string))));
        return where(plan.field, (value) => accepted.has(value));
      }
      case "term_range": {
        const [from, to] = [plan.from && text(plan.from), plan.to && text(plan.to)];
        return where(
          plan.field,
          (value) =>
            (from === undefined || value > from || (plan.includeFrom && value === from)) &&
            (to === undefined || value < to || (plan.includeTo && value === to)),
        );
      }
      case "number_range":
        return where(plan.field, (value) => (value as number) >= plan.min && (value as number) <= plan.max);
      case "number_set":
        return where(plan.field, (value) => plan.values.includes(value as number));
      case "exists":
        return where(plan.field, () => true);
      case "ids":
        return (doc) => (plan.ids.includes(String((doc as Root).id)) ? 1 : undefined);
      case "constant_score":
      case "boost": {
        const [clause] = all([plan.kind === "boost" ? plan.plan : plan.filter]);
        return (doc) => {
          const score = clause(doc);
          return score === undefined ? undefined : plan.kind === "boost" ? score * plan.boost : 1;
        };
      }
      case "dis_max": {
        const clauses = all(plan.plans);
        return (doc) => {
          const scores = matching(clauses, doc);
          const best = Math.max(...scores);
          return scores.length === 0 ? undefined : best + plan.tieBreaker * (sum(scores) - best);
        };
      }
      case "bool": {
        const [must, filter, should, mustNot] = [plan.must, plan.filter, plan.should, plan.mustNot].map(all);
        return (doc) => {
          const required = matching(must, doc);
          if (required.length < must.length || matching(filter, doc).length < filter.length) return undefined;
          const optional = matching(should, doc);
          if (optional.length < plan.minimumShouldMatch || matching(mustNot, doc).length > 0) return undefined;
          return sum(required) + sum(optional);
        };
      }
      case "nested": {
        const clause = this.#compile(plan.plan);
        return (doc) => {
          const scores = descendants(doc).flatMap((child) => (child.path === plan.path ? (clause(child) ?? []) : []));
          if (scores.length === 0) return undefined;
          const total = sum(scores);
          const modes = {
            sum: total,
            avg: total / scores.length,
            min: Math.min(...scores),
            max: Math.max(...scores),
            none: 0,
          };
          return modes[plan.scoreMode];
        };
      }
    }
  }

  #bm25(name: string, terms: readonly string[], frequencyIn: (tokens: readonly Value[]) => number): Evaluate {
    const { docs, tokens, docFrequencies } = this.#fields.get(name)!;
    const present = terms.flatMap((term) => docFrequencies.get(term) ?? []);
    const idf = sum(present.map((count) => Math.log(1 + (docs - count + 0.5) / (count + 0.5))));
    return ({ fields }) => {
      const frequency = fields[name] ? frequencyIn(fields[name]) : 0;
      if (frequency === 0) return undefined;
      const length = TEXT_FIELDS.includes(name) ? decodeLength(encodeLength(fields[name].length)) : 1;
      return (idf * 2.2 * frequency) / (frequency + 1.2 * (0.25 + (0.75 * length * docs) / tokens));
    };
  }
}

function phraseFrequency({ slots, slop }: PhrasePlan, terms: readonly string[][], tokens: readonly Value[]): number {
  if (!terms.every((choices) => choices.some((term) => tokens.includes(term)))) return 0;
  // For each slot, the starts of the phrase that its remaining positions imply.
  const queues = slots.map(({ position }, s) => {
    const starts = tokens.flatMap((token, at) => (terms[s].includes(token as string) ? at - position : []));
    return { position, starts };
  });
  if (slop === 0)
    return queues[0].starts.filter((start) => queues.every(({ starts }) => starts.includes(start))).length;

  const clash = (): (typeof queues)[number] | undefined =>
    queues.find((a, i) => queues.slice(0, i).some((b) => a.starts[0] + a.position === b.starts[0] + b.position));
  const separate = (): boolean => {
    for (let later = clash(); later; later = clash())
      if (later.starts.shift()! !== undefined && !later.starts.length) return false;
    return true;
  };
  let frequency = 0;
  for (let more = separate(); more;) {
    const [first, second] = queues.toSorted((a, b) => a.starts[0] - b.starts[0]);
    const next = second.starts[0];
    let spread = Infinity;
    do {
      spread = Math.min(spread, Math.max(...queues.map(({ starts }) => starts[0])) - first.starts[0]);
      first.starts.shift();
      more = first.starts.length > 0 && separate();
    } while (more && first.starts[0] <= next);
    if (spread <= slop) frequency += 1 / (1 + spread);
  }
  return frequency;
}

/** What a document sorts by under a key on a field. Missing keywords are null. */
export function naiveSortValue({ fields }: Doc, { field, descending, mode, missing }: SortKey): Value | null {
  const values = fields[field].toSorted((a, b) => (a < b ? -1 : a > b ? 1 : 0));
  if (values.length === 0) {
    if (missing !== undefined && missing !== "_first") return missing as Value;
    if (field === "tag" || field === "code") return null;
    const greatest = (missing === "_first") === descending;
    if (field === "ratio") return greatest ? Infinity : -Infinity;
    return greatest ? 2n ** 63n - 1n : -(2n ** 63n);
  }
  const chosen = mode ?? (descending ? "max" : "min");
  if (chosen === "min" || values.length === 1) return values[0];
  if (chosen === "max") return values.at(-1)!;
  const used = chosen === "median" ? [values[(values.length - 1) >> 1], values[values.length >> 1]] : values;
  if (chosen === "median" && values.length % 2 === 1) return used[0];
  const total = used.reduce<bigint>((sum, value) => sum + BigInt(value), 0n);
  return chosen === "sum" ? total : BigInt(Math.round(Number(total) / used.length));
}
