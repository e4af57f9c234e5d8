/** Which primary numbered which operations. Two copies that agree on one operation's term agree on all before it. */
export type Terms = readonly (readonly [term: number, firstSeqNo: number])[];

const MAX_TERMS = 256;

/** Nothing if there is no such operation, or its term has been forgotten. The last term has no end. */
export function termAt(terms: Terms, seqNo: number): number | undefined {
  return terms.findLast(([, firstSeqNo]) => firstSeqNo <= seqNo)?.[0];
}

/** The terms, given that the operations from `seqNo` on are of `term`. */
export function withTerm(terms: Terms, term: number, seqNo: number): Terms {
  if (terms.at(-1)?.[0] === term) return terms;
  const earlier = terms.filter(([, firstSeqNo]) => firstSeqNo < seqNo);
  return earlier.at(-1)?.[0] === term ? earlier : [...earlier.slice(1 - MAX_TERMS), [term, seqNo]];
}

/** Whether a copy holds nothing but a beginning of the primary's operations. */
export function agrees(copy: { readonly terms: Terms; readonly maxSeqNo: number }, primary: Terms): boolean {
  return copy.maxSeqNo < 0 || termAt(copy.terms, copy.maxSeqNo) === termAt(primary, copy.maxSeqNo);
}
