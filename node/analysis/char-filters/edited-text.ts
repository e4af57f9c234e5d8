import type { FilteredText } from "../components.js";
import { checkLength } from "../growth.js";

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly originalStart: number;
  readonly originalEnd: number;
}

/** A text with stretches replaced from left to right, which remembers where everything came from. */
export class EditedText implements FilteredText {
  readonly #edits: Edit[] = [];
  #head = "";
  #consumed = 0;

  constructor(
    private readonly original: string,
    private readonly most: number,
  ) {}

  get text(): string {
    return this.#head + this.original.slice(this.#consumed);
  }

  replace(originalStart: number, originalEnd: number, replacement: string): void {
    this.#head += this.original.slice(this.#consumed, originalStart) + replacement;
    this.#consumed = originalEnd;
    const end = this.#head.length;
    checkLength(end + this.original.length - originalEnd, this.most);
    this.#edits.push({ start: end - replacement.length, end, originalStart, originalEnd });
  }

  originalOffset(offset: number): number {
    let [low, high] = [0, this.#edits.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#edits[middle].start <= offset) low = middle + 1;
      else high = middle;
    }
    if (low === 0) return offset;
    const { start, end, originalStart, originalEnd } = this.#edits[low - 1];
    if (offset >= end) return originalEnd + offset - end;
    // What a longer replacement adds counts as the last character that it replaced.
    return Math.max(originalStart, Math.min(originalStart + offset - start, originalEnd - 1));
  }
}
