import { WINDOW_BYTES, WINDOW_DOCS } from "../../engine/segment/segment.js";
import { allocate } from "../../kernels/heap.js";

/**
 * Buffers for one window, which a matcher or scorer may use until its call returns; it hands `inner` to its clauses.
 * A thread keeps one per level of nesting, so they stay in the processor's cache however many clauses a query has.
 */
export class Workspace {
  readonly bits = allocate(WINDOW_BYTES);
  readonly seen = allocate(WINDOW_BYTES);
  /** An i32 or f32 per document. */
  readonly offsets = allocate(4 * WINDOW_DOCS);
  readonly scores = allocate(4 * WINDOW_DOCS);
  /** An f64 per document. */
  readonly sums = allocate(8 * WINDOW_DOCS);
  #inner: Workspace | undefined;

  get inner(): Workspace {
    return (this.#inner ??= new Workspace());
  }
}

export const WORKSPACE = new Workspace();
