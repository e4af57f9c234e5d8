import { checkpoint } from "../../base/checkpoint.js";
import { i32, type Address } from "../../kernels/heap.js";
import { derived } from "./derived-cache.js";
import type { Segment } from "./segment.js";
import { TermUnion } from "./term-union.js";

/** Numbers the distinct terms of several segments in one order. Valid until the innermost `withScratch` returns. */
export interface OrdinalMap {
  readonly size: number;
  /** Per segment: an i32 for each of its ordinals, or 0 if it lacks the field. */
  readonly toGlobal: readonly Address[];
  /** A segment that has the term, and its ordinal there. */
  locate(global: number): { readonly segment: number; readonly ordinal: number };
}

const TERMS_PER_CHECK = 256;

export function ordinalMap(segments: readonly Segment[], field: string): OrdinalMap {
  const dictionaries = segments.map((segment) => segment.terms(field));
  const counts = dictionaries.map((dictionary) => dictionary?.termCount ?? 0);
  // The first i32 is the number of distinct terms.
  let sizeBytes = 4;
  const offsets = counts.map((count) => (sizeBytes += 4 * count) - 4 * count);

  const key = `ordinals ${field} ${segments.map((segment) => segment.path).join(" ")}`;
  const table = derived(key, sizeBytes, (address) => {
    const cursors = dictionaries.map((dictionary) => dictionary?.cursor());
    const union = new TermUnion(cursors);
    let global = 0;
    for (; union.next(); global++) {
      if (global % TERMS_PER_CHECK === 0) checkpoint();
      for (let i = 0; i < union.holderCount; i++) {
        const holder = union.holders[i];
        i32[((address + offsets[holder]) >> 2) + cursors[holder]!.ordinal] = global;
      }
    }
    i32[address >> 2] = global;
  });

  const toGlobal = offsets.map((offset, segment) => (counts[segment] > 0 ? table + offset : 0));
  return {
    size: i32[table >> 2],
    toGlobal,
    locate(global) {
      for (let segment = 0; segment < counts.length; segment++) {
        const ordinal = search(toGlobal[segment], counts[segment], global);
        if (ordinal >= 0) return { segment, ordinal };
      }
      throw new Error(`no segment has ordinal ${global} of [${field}]`);
    },
  };
}

function search(ascending: Address, count: number, value: number): number {
  for (let low = 0, high = count; low < high;) {
    const middle = (low + high) >> 1;
    const found = i32[(ascending >> 2) + middle];
    if (found === value) return middle;
    if (found < value) low = middle + 1;
    else high = middle;
  }
  return -1;
}
