import type { Costs } from "./costs.js";
import type { Program } from "./program.js";
import { nextPlace, Search, type Anchor } from "./search.js";

/** Group 0 is the whole match. One that took no part starts and ends at -1, and has no text. */
export type Match = Pick<Matcher, "start" | "end" | "group">;

/** A pattern's way through one text. It holds the last match. */
export class Matcher {
  readonly #search: Search;
  readonly #slots: Int32Array;
  #next = 0;

  /** `groupSlots` has, by group, the slot in which its start is put. */
  constructor(
    private readonly program: Program,
    private readonly groupSlots: readonly number[],
    private readonly text: string,
    costs: Costs,
  ) {
    this.#search = new Search(text, costs);
    this.#slots = new Int32Array(program.slotCount);
  }

  /** By default it goes on after the last match. */
  find(from = this.#next, anchor: Anchor = "none"): boolean {
    const found = from <= this.text.length && this.#search.find(this.program, from, anchor, this.#slots);
    if (found) this.#next = this.end() > this.start() ? this.end() : nextPlace(this.text, this.end());
    return found;
  }

  start(group = 0): number {
    return this.#slots[this.groupSlots[group]];
  }

  end(group = 0): number {
    return this.#slots[this.groupSlots[group] + 1];
  }

  group(group = 0): string | null {
    return this.start(group) < 0 ? null : this.text.slice(this.start(group), this.end(group));
  }
}
