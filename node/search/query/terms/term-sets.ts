/** The ways to pick many terms from a dictionary without reading all of it. */
import { acceptsText, type Automaton } from "../../../analysis/automata/automaton.js";
import { u8 } from "../../../kernels/heap.js";
import type { Deadline } from "../../deadline.js";
import type { TermSetPlan } from "../../plan.js";
import { walkDictionary } from "./dictionary-walk.js";
import { compareTerms, termText } from "./term-bytes.js";

const TERMS_PER_CHECK = 256;

export function listedTerms(field: string, unsorted: readonly Uint8Array[], deadline: Deadline): TermSetPlan {
  const terms = unsorted
    .toSorted(compareTerms)
    .filter((term, i, all) => i === 0 || compareTerms(all[i - 1], term) !== 0);
  return {
    kind: "term_set",
    field,
    forEachTerm(cursor, visit) {
      for (let i = 0; i < terms.length; i++) {
        if (i % TERMS_PER_CHECK === 0) deadline.check();
        if (cursor.seek(terms[i])) visit();
        else if (cursor.exhausted) return;
      }
    },
    accepts(term) {
      let [low, high] = [0, terms.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        const order = compareTerms(terms[middle], term);
        if (order === 0) return true;
        if (order < 0) low = middle + 1;
        else high = middle;
      }
      return false;
    },
  };
}

export function prefixedTerms(field: string, prefix: Uint8Array, deadline: Deadline): TermSetPlan {
  function startsWithPrefix(bytes: Uint8Array, at: number, length: number): boolean {
    if (length < prefix.length) return false;
    for (let i = prefix.length - 1; i >= 0; i--) if (bytes[at + i] !== prefix[i]) return false;
    return true;
  }
  return {
    kind: "term_set",
    field,
    forEachTerm(cursor, visit) {
      cursor.seek(prefix);
      for (let count = 0; !cursor.exhausted && startsWithPrefix(u8, cursor.termAddress, cursor.termLength); count++) {
        if (count % TERMS_PER_CHECK === 0) deadline.check();
        visit();
        cursor.next();
      }
    },
    accepts: (term) => startsWithPrefix(term, 0, term.length),
  };
}

export function acceptedTerms(field: string, automaton: Automaton, deadline: Deadline): TermSetPlan {
  return {
    kind: "term_set",
    field,
    forEachTerm: (cursor, visit) => walkDictionary(automaton, cursor, deadline, visit),
    accepts: (term) => acceptsText(automaton, termText(term)),
  };
}
