/** A number of edits, or the word lengths from which one and two edits are allowed. */
export type Fuzziness = number | { readonly low: number; readonly high: number };

export function allowedEdits(fuzziness: Fuzziness, length: number): number {
  if (typeof fuzziness === "number") return fuzziness;
  return length < fuzziness.low ? 0 : length < fuzziness.high ? 1 : 2;
}
