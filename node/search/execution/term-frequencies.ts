import type { PostingsCursor } from "../../engine/segment/segment.js";
import { i32 } from "../../kernels/heap.js";
import type { TextFieldType } from "../../mapping/field-type.js";
import type { SegmentScope } from "./segment-scope.js";

/** How often one term occurs in single documents of a segment. It is cheapest in document order. */
export class TermFrequencies {
  readonly #postings: PostingsCursor | undefined;
  #block = -1;
  #count = 0;

  constructor(
    scope: SegmentScope,
    private readonly field: TextFieldType,
    term: Uint8Array,
  ) {
    const cursor = scope.cursor(field.path);
    this.#postings = cursor?.seek(term) ? cursor.postings() : undefined;
  }

  of(doc: number): number {
    const postings = this.#postings;
    const block = postings?.findBlock(doc, 0) ?? 0;
    if (!postings || block >= postings.blockCount) return 0;
    if (block !== this.#block) [this.#block, this.#count] = [block, postings.load(block)];
    const index = i32.subarray(postings.docs >> 2, (postings.docs >> 2) + this.#count).indexOf(doc);
    if (index < 0) return 0;
    return this.field.hasFrequencies ? i32[(postings.frequencies() >> 2) + index] : 1;
  }
}
