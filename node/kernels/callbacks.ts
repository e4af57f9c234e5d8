import { checkpoint } from "../base/checkpoint.js";
import { currentScope, type Address } from "./heap.js";

/** Numbers objects, so that kernels can name them. A number lasts until the innermost `withScratch` returns. */
class Handles<Item> {
  readonly items: Item[] = [];
  readonly #dropLast = (): void => void this.items.pop();

  lend(item: Item): number {
    currentScope().defer(this.#dropLast);
    return this.items.push(item) - 1;
  }
}

/** The address holds only until the next read. */
export const byteSources = new Handles<{ view(offset: number, length: number): Address }>();
/** Gives the bitset of a window's documents that may be hits. */
export const maskSources = new Handles<{ maskOf(window: number): Address }>();

export const callbacks = {
  viewBytes: (source: number, offset: number, length: number): Address =>
    byteSources.items[source].view(offset, length),
  windowMask: (source: number, window: number): Address => maskSources.items[source].maskOf(window),
  checkpoint,
  /** Throws if the running task has no room for this much. */
  expectBytes(bytes: number): void {
    const { meter } = currentScope();
    meter?.hold(bytes);
    meter?.free(bytes);
  },
};
