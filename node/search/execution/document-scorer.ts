/** Scoring outside the search proper: of a few given documents, or of every match. */
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { andNotWindow, andWindow, clearWindow, fillWindow, nextSetBit } from "../../kernels/bitsets.js";
import { f32, scratch, u8 } from "../../kernels/heap.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import { NO_MORE_WINDOWS } from "./matchers/matcher.js";
import type { Scorer, Weight } from "./scorers/scorer.js";
import { docsInWindow, loadWindow, SegmentScope } from "./segment-scope.js";
import { WORKSPACE } from "./workspace.js";

export interface ScoredDoc extends DocAddress {
  readonly score: number;
}

/** It takes scratch memory as it goes, so it is not used inside a further `withScratch`. */
export class DocumentScorer {
  readonly #scorers = new Map<number, Scorer | undefined>();
  readonly #mask = scratch(WINDOW_BYTES);

  constructor(
    private readonly context: ShardContext,
    private readonly weight: Weight,
  ) {}

  /** Nothing if the document does not match. */
  score({ segment, doc }: DocAddress): number | undefined {
    return this.matches(segment, [doc]).at(0)?.score;
  }

  /** Those of some ascending documents that match. */
  matches(segment: number, docs: readonly number[]): ScoredDoc[] {
    if (!this.#scorers.has(segment)) {
      this.#scorers.set(segment, this.weight.scorer(new SegmentScope(this.context, segment)));
    }
    const scorer = this.#scorers.get(segment);
    const found: ScoredDoc[] = [];
    for (let next = 0; scorer && next < docs.length;) {
      this.context.deadline.check();
      const window = docs[next] >> WINDOW_SHIFT;
      clearWindow(this.#mask);
      for (; next < docs.length && docs[next] >> WINDOW_SHIFT === window; next++) {
        u8[this.#mask + ((docs[next] % WINDOW_DOCS) >> 3)] |= 1 << (docs[next] & 7);
      }
      if (scorer.matcher.nextWindow(window) === window) found.push(...scoreWindow(scorer, segment, window, this.#mask));
    }
    return found;
  }
}

/** The shard's live roots that match, in address order. It takes scratch memory. */
export function* everyMatch(context: ShardContext, weight: Weight): Generator<ScoredDoc> {
  const mask = scratch(WINDOW_BYTES);
  for (const [index, { segment, deleted }] of context.reader.segments.entries()) {
    const scorer = weight.scorer(new SegmentScope(context, index));
    const roots = segment.roots();
    for (let window = 0; scorer && (window = scorer.matcher.nextWindow(window)) !== NO_MORE_WINDOWS; window++) {
      context.deadline.check();
      fillWindow(mask, docsInWindow(segment, window));
      if (roots && andWindow(mask, loadWindow(roots, window, WORKSPACE.bits)) === 0) continue;
      if (deleted && andNotWindow(mask, loadWindow(deleted, window, WORKSPACE.bits)) === 0) continue;
      yield* scoreWindow(scorer, index, window, mask);
    }
  }
}

function scoreWindow(scorer: Scorer, segment: number, window: number, mask: number): ScoredDoc[] {
  const { scores, inner } = WORKSPACE;
  const found: ScoredDoc[] = [];
  if (scorer.score(window, mask, scores, 0, inner) === 0) return found;
  for (let offset = 0; (offset = nextSetBit(mask, offset, WINDOW_DOCS)) < WINDOW_DOCS; offset++) {
    found.push({ segment, doc: (window << WINDOW_SHIFT) + offset, score: f32[(scores >> 2) + offset] });
  }
  return found;
}
