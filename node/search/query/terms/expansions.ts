/** Queries that are scored by the terms they stand for need those terms, from all of a shard's segments, in advance. */
import type { TermCursor, TermDictionary } from "../../../engine/segment/segment.js";
import { bytes, withScratch } from "../../../kernels/heap.js";
import type { Plan, TermSetPlan } from "../../plan.js";
import { anyOf, boosted, constantScore } from "../combine-plans.js";
import { MAX_CLAUSES, type Planner } from "../planner.js";
import type { Rewrite } from "../query.js";

export interface Expansion {
  /** The term's bytes as Latin-1, so that strings order as terms do. */
  readonly key: string;
  readonly weight: number;
  docFrequency: number;
}

/** One segment's terms of a field. */
export interface OpenDictionary {
  /** Tells it from all others, and holds its segment's path. */
  readonly key: string;
  readonly dictionary: TermDictionary;
  readonly cursor: TermCursor;
}

/** Calls `offer` with a weight while the cursor stands on each candidate. A term weighs the same in every segment. */
export type Candidates = (open: OpenDictionary, offer: (weight: number) => void) => void;

export function unweighted(set: TermSetPlan): Candidates {
  return ({ cursor }, offer) => set.forEachTerm(cursor, () => offer(1));
}

/** The `size` heaviest terms; among equals, the least. */
export function topTerms(
  planner: Pick<Planner, "context">,
  field: string,
  size: number,
  candidates: Candidates,
): Expansion[] {
  const kept = new Map<string, Expansion>();
  let worst: Expansion | undefined;
  const best = (): Expansion[] => [...kept.values()].sort(byMerit).slice(0, size);
  for (const { segment } of planner.context.reader.segments) {
    withScratch(() => {
      const dictionary = segment.terms(field);
      if (!dictionary) return;
      const cursor = dictionary.cursor();
      candidates({ key: `${segment.path} ${field}`, dictionary, cursor }, (weight) => {
        if (worst && weight < worst.weight) return;
        const key = bytes.toString("latin1", cursor.termAddress, cursor.termAddress + cursor.termLength);
        if (worst && weight === worst.weight && key > worst.key) return;
        const expansion = kept.get(key) ?? { key, weight, docFrequency: 0 };
        expansion.docFrequency += cursor.docFrequency;
        if (kept.set(key, expansion).size < 2 * size) return;
        const survivors = best();
        kept.clear();
        for (const survivor of survivors) kept.set(survivor.key, survivor);
        worst = survivors.at(-1);
      });
    });
  }
  return best();
}

function byMerit(a: Expansion, b: Expansion): number {
  return b.weight - a.weight || (a.key < b.key ? -1 : 1);
}

export function expansionTerm({ key }: Expansion): Uint8Array {
  return Buffer.from(key, "latin1");
}

export function rewritten(planner: Planner, set: TermSetPlan, rewrite: Rewrite, candidates = unweighted(set)): Plan {
  if (rewrite.method === "constant_score") {
    planner.addClauses(1);
    return set;
  }
  const { field } = set;
  const size = "size" in rewrite ? Math.min(rewrite.size, MAX_CLAUSES) : MAX_CLAUSES + 1;
  const expansions = topTerms(planner, field, size, candidates);
  planner.addClauses(expansions.length);
  // A rare misspelling would otherwise outrank the common word that was meant.
  const blends = rewrite.method === "top_terms_blended_freqs";
  const docFrequency = blends ? Math.max(...expansions.map((expansion) => expansion.docFrequency)) : undefined;
  return anyOf(
    expansions.map((expansion) => {
      const term: Plan = { kind: "term", field, term: expansionTerm(expansion), docFrequency };
      return boosted(rewrite.method === "top_terms_boost" ? constantScore(term) : term, Math.max(expansion.weight, 0));
    }),
  );
}

/** In the whole shard, deleted documents included, as scoring counts them. */
export function docFrequencyOf(planner: Planner, field: string, term: Uint8Array): number {
  const { segments } = planner.context.reader;
  return segments.reduce((sum, { segment }) => sum + (segment.terms(field)?.find(term)?.docFrequency ?? 0), 0);
}
