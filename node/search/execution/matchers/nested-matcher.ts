import { derived } from "../../../engine/segment/derived-cache.js";
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { andWindow, clearWindow, copyWindow, nextSetBit, previousSetBit } from "../../../kernels/bitsets.js";
import { u8, type Address } from "../../../kernels/heap.js";
import { NESTED_PATH_FIELD } from "../../../mapping/parsed-document.js";
import type { NestedPlan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

/** A bitset of the segment's documents at one `nested` path, or of its roots. */
export function levelBitset(scope: SegmentScope, path: string | undefined): Address {
  const { segment } = scope;
  const size = segment.windowCount * WINDOW_BYTES;
  const cursor = scope.cursor(NESTED_PATH_FIELD.path);
  return derived(`level ${segment.path} ${path ?? ""}`, size, (bitset) => {
    u8.fill(0, bitset, bitset + size);
    if (path === undefined) u8.set(segment.roots()!, bitset);
    else if (cursor?.seek(Buffer.from(path))) cursor.addDocsTo(bitset);
  });
}

/** The documents at `path` that lie below `doc`, which is at `ownPath`. */
export function descendants(scope: SegmentScope, doc: number, ownPath: string | undefined, path: string): number[] {
  if (doc === 0 || !scope.segment.roots()) return [];
  const level = levelBitset(scope, path);
  const docs: number[] = [];
  let next = previousSetBit(levelBitset(scope, ownPath), doc - 1) + 1;
  for (; next < doc && (next = nextSetBit(level, next, doc)) < doc; next++) docs.push(next);
  return docs;
}

/** Matches the parents of matching children. A parent follows its children, which may lie in earlier windows. */
export class NestedMatcher extends Matcher {
  readonly #parents: Address;
  readonly #children: Address;

  /** The segment has nested documents. */
  constructor(
    private readonly scope: SegmentScope,
    plan: NestedPlan,
    private readonly child: Matcher,
  ) {
    super(child.cost, Math.max(child.effort, Effort.COLUMN));
    this.#parents = levelBitset(scope, plan.parentPath);
    this.#children = levelBitset(scope, plan.path);
  }

  protected findWindow(from: number): number {
    if (from >= this.scope.segment.windowCount) return NO_MORE_WINDOWS;
    return Math.max(from, this.child.nextWindow(this.#firstChild(from) >> WINDOW_SHIFT));
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.join(window, mask, work, (childWindow, bits) => this.child.match(childWindow, bits, work.inner));
  }

  /**
   * Narrows `mask` to the parents of the children that `matchChildren` leaves, and shows `visit` each such pair, in
   * ascending order, as offsets in their windows.
   */
  join(
    window: number,
    mask: Address,
    { bits, seen }: Workspace,
    matchChildren: (window: number, bits: Address) => number,
    visit?: (parent: number, child: number) => void,
  ): number {
    const start = window << WINDOW_SHIFT;
    const firstChild = this.#firstChild(window);
    clearWindow(seen);
    let childWindow = this.child.nextWindow(firstChild >> WINDOW_SHIFT);
    for (; childWindow <= window; childWindow = this.child.nextWindow(childWindow + 1)) {
      copyWindow(bits, this.#children + childWindow * WINDOW_BYTES);
      if (matchChildren(childWindow, bits) === 0) continue;
      const childStart = childWindow << WINDOW_SHIFT;
      let child = Math.max(0, firstChild - childStart);
      for (let parent = -1; (child = nextSetBit(bits, child, WINDOW_DOCS)) < WINDOW_DOCS; child++) {
        const doc = childStart + child;
        if (parent < 0 || start + parent < doc) parent = nextSetBit(this.#parents, doc, start + WINDOW_DOCS) - start;
        if (parent === WINDOW_DOCS) break;
        u8[seen + (parent >> 3)] |= 1 << (parent & 7);
        visit?.(parent, child);
      }
    }
    return andWindow(mask, seen);
  }

  #firstChild(window: number): number {
    return previousSetBit(this.#parents, (window << WINDOW_SHIFT) - 1) + 1;
  }
}
