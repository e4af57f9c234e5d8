import type { LiveSegment } from "../../engine/live-segment.js";
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import type { Segment, TermCursor, TermEntry } from "../../engine/segment/segment.js";
import { andNotWindow, andWindow, fillWindow } from "../../kernels/bitsets.js";
import { u8, type Address } from "../../kernels/heap.js";
import type { ShardContext } from "../shard-context.js";
import { WORKSPACE } from "./workspace.js";

/** What the clauses of one query share while they search one segment. */
export class SegmentScope {
  readonly segment: Segment;
  #cursors: Map<string, TermCursor | undefined> | undefined;
  #norms: Map<string, Address> | undefined;

  constructor(
    readonly context: ShardContext,
    readonly index: number,
  ) {
    this.segment = context.reader.segments[index].segment;
  }

  /** Any clause may move it. */
  cursor(field: string): TermCursor | undefined {
    this.#cursors ??= new Map();
    let cursor = this.#cursors.get(field);
    if (!cursor) this.#cursors.set(field, (cursor = this.segment.terms(field)?.cursor()));
    return cursor;
  }

  norms(field: string): Address {
    this.#norms ??= new Map();
    let norms = this.#norms.get(field);
    if (!norms) this.#norms.set(field, (norms = this.segment.norms(field)));
    return norms;
  }

  findTerm(field: string, term: Uint8Array): TermEntry | undefined {
    return this.segment.terms(field)?.find(term);
  }
}

export function docsInWindow(segment: Segment, window: number): number {
  return Math.min(WINDOW_DOCS, segment.docCount - (window << WINDOW_SHIFT));
}

/** Writes the bitset of a window's root documents that are not deleted, and tells whether there are any. */
export function fillLiveRoots({ segment, deleted }: LiveSegment, window: number, mask: Address): boolean {
  const roots = segment.roots();
  fillWindow(mask, docsInWindow(segment, window));
  if (roots && andWindow(mask, loadWindow(roots, window, WORKSPACE.bits)) === 0) return false;
  return !deleted || andNotWindow(mask, loadWindow(deleted, window, WORKSPACE.bits)) > 0;
}

/** Copies one window of a bitset that lives outside the heap. */
export function loadWindow(bitset: Uint8Array, window: number, into: Address): Address {
  u8.set(bitset.subarray(window * WINDOW_BYTES, (window + 1) * WINDOW_BYTES), into);
  return into;
}
