import { POSTINGS_BLOCK_DOCS, WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { clearWindow, copyWindow } from "../../../kernels/bitsets.js";
import { allocate, i32, type Address } from "../../../kernels/heap.js";
import { boundBlocks, scorePostings, selectPostings } from "../../../kernels/scoring.js";
import type { TermMatcher } from "../matchers/term-matcher.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import type { Bm25 } from "./bm25.js";
import type { Scorer } from "./scorer.js";

const IMPACT_BYTES = 4;
const ONES = allocate(4 * POSTINGS_BLOCK_DOCS);
i32.fill(1, ONES >> 2, (ONES >> 2) + POSTINGS_BLOCK_DOCS);

/** What scoring needs to know of a text field. */
export interface ScoredField {
  readonly name: string;
  readonly bm25: Bm25;
  readonly hasFrequencies: boolean;
}

/** BM25 of one term of a text field. It decodes only blocks that hold a candidate and whose impacts reach the floor. */
export class TermScorer implements Scorer {
  #norms: Address = 0;

  /** `ceiling` is the term's BM25 weight. */
  constructor(
    readonly matcher: TermMatcher,
    readonly ceiling: number,
    private readonly field: ScoredField,
    private readonly scope: SegmentScope,
  ) {}

  maxScore(window: number): number {
    const term = this.matcher;
    const { impacts, blockCount } = term.postings;
    const start = window << WINDOW_SHIFT;
    const first = term.findBlock(start);
    let end = first;
    while (end < blockCount && term.lastDoc(end++) < start + WINDOW_DOCS - 1);
    return boundBlocks(impacts + IMPACT_BYTES * first, end - first, this.field.bm25.inverseNorms, this.ceiling);
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { matcher: term, ceiling: weight, field } = this;
    if (weight < floor || (term.dense && term.match(window, mask, work) === 0)) return 0;
    const { postings } = term;
    const { docs, impacts } = postings;
    const { inverseNorms } = field.bm25;
    const { bits, offsets: selected } = work;
    const start = window << WINDOW_SHIFT;
    let count = 0;
    clearWindow(bits);
    for (let block = -1; (block = term.nextBlock(start, mask, block)) >= 0;) {
      if (floor > 0 && boundBlocks(impacts + IMPACT_BYTES * block, 1, inverseNorms, weight) < floor) continue;
      const found = selectPostings(docs, term.load(block), start, mask, selected);
      if (found === 0) continue;
      const frequencies = field.hasFrequencies ? postings.frequencies() : ONES;
      const norms = (this.#norms ||= this.scope.norms(field.name));
      count += scorePostings(selected, found, docs, frequencies, norms, inverseNorms, weight, floor, bits, scores);
    }
    copyWindow(mask, bits);
    return count;
  }
}
