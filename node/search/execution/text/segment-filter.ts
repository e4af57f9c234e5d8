import type { LiveSegment } from "../../../engine/live-segment.js";
import { WINDOW_BYTES, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { clearWindow } from "../../../kernels/bitsets.js";
import { scratch, type Address } from "../../../kernels/heap.js";
import { AllMatcher, NO_MORE_WINDOWS, type Matcher } from "../matchers/matcher.js";
import { fillLiveRoots } from "../segment-scope.js";
import { WORKSPACE } from "../workspace.js";

/** The deadline is checked between stretches. */
const MOST_STRETCH_WINDOWS = 16;

/** The documents of a segment that may be hits: live roots that pass a filter. A window is matched when it is asked for. */
export class SegmentFilter {
  /** Where such documents may be, as ascending pairs of a first document and an end. */
  readonly stretches: number[] = [];
  readonly passesAll: boolean;
  readonly #masks: Address[] = [];

  constructor(
    private readonly live: LiveSegment,
    private readonly matcher: Matcher | undefined,
  ) {
    const { docCount, rootCount, windowCount } = live.segment;
    const isOpen = !matcher || matcher instanceof AllMatcher;
    this.passesAll = isOpen && !live.deleted && rootCount === docCount;
    for (let from = matcher ? matcher.nextWindow(0) : 0; from < windowCount && from !== NO_MORE_WINDOWS;) {
      const limit = Math.min(from + MOST_STRETCH_WINDOWS, windowCount);
      let end = isOpen ? limit : from + 1;
      while (end < limit && matcher!.nextWindow(end) === end) end++;
      this.stretches.push(from << WINDOW_SHIFT, Math.min(end * 2 ** WINDOW_SHIFT, docCount));
      from = isOpen ? end : matcher.nextWindow(end);
    }
  }

  maskOf(window: number): Address {
    return (this.#masks[window] ??= this.#match(window));
  }

  #match(window: number): Address {
    const { live, matcher } = this;
    const mask = scratch(WINDOW_BYTES);
    if (!fillLiveRoots(live, window, mask) || !matcher) return mask;
    if (matcher.nextWindow(window) !== window || matcher.match(window, mask, WORKSPACE) === 0) clearWindow(mask);
    return mask;
  }
}
