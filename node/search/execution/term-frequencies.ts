import type { Address } from "../../kernels/heap.js";
import { walkerFrequency, walkerSeek } from "../../kernels/walker.js";
import type { TextFieldType } from "../../mapping/field-type.js";
import type { SegmentScope } from "./segment-scope.js";

/** How often one term occurs in single documents of a segment. It is cheapest in document order. */
export class TermFrequencies {
  readonly #walker: Address;

  constructor(
    scope: SegmentScope,
    private readonly field: TextFieldType,
    term: Uint8Array,
  ) {
    const entry = scope.findTerm(field.path, term);
    this.#walker = entry ? scope.segment.terms(field.path)!.walker(entry) : 0;
  }

  of(doc: number): number {
    if (!this.#walker || walkerSeek(this.#walker, doc) !== doc) return 0;
    return this.field.hasFrequencies ? walkerFrequency(this.#walker) : 1;
  }
}
