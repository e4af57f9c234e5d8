/** The two ways to fill an `OrdinalMap`. Each returns the number of distinct terms. */
import { checkpoint } from "../../base/checkpoint.js";
import { sumBy } from "../../base/sum.js";
import { gatherOrdinals, markOrdinals } from "../../kernels/aggregations.js";
import { i32, scratch, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { TermCursor, TermDictionary } from "./segment.js";
import { TermUnion } from "./term-union.js";

/** A dictionary, and an i32 for each of its terms. */
export interface Numbered {
  readonly dictionary: TermDictionary;
  readonly globals: Address;
}

export interface EarlierNumbering {
  readonly size: number;
  /** Those of its dictionaries that are kept. Terms are looked for in this order. */
  readonly before: readonly Numbered[];
  /** It had no others, so each of its terms is still there. */
  readonly isWhole: boolean;
}

const TERMS_PER_CHECK = 256;

/** Reads every term. `visit` gets each distinct one in turn, as a cursor that stands on it. */
function numberUnion(targets: readonly Numbered[], visit?: (term: TermCursor, global: number) => void): number {
  const cursors = targets.map(({ dictionary }) => dictionary.cursor());
  const union = new TermUnion(cursors);
  let global = 0;
  for (; union.next(); global++) {
    if (global % TERMS_PER_CHECK === 0) checkpoint();
    for (let i = 0; i < union.holderCount; i++) {
      const holder = union.holders[i];
      i32[(targets[holder].globals >> 2) + cursors[holder].ordinal] = global;
    }
    visit?.(cursors[union.holders[0]], global);
  }
  return global;
}

export function numberAfresh(targets: readonly Numbered[]): number {
  if (targets.length !== 1) return numberUnion(targets);
  const [{ dictionary, globals }] = targets;
  for (let ordinal = 0; ordinal < dictionary.termCount; ordinal++) i32[(globals >> 2) + ordinal] = ordinal;
  return dictionary.termCount;
}

/**
 * Reads only the terms of the `added` dictionaries, and looks each up in those that are `kept`. The rest is arithmetic on
 * the earlier numbers.
 */
export function numberFromEarlier(
  earlier: EarlierNumbering,
  kept: readonly Numbered[],
  added: readonly Numbered[],
): number {
  const places = scratch(4 * sumBy(added, ({ dictionary }) => dictionary.termCount)) >> 2;
  const placeOf = placeFinder(earlier);
  const addedCount = numberUnion(added, (term, global) => void (i32[places + global] = placeOf(term)));

  // `places` comes to hold the added terms' new numbers, and `renumbered` those of the earlier terms.
  const survivors = markSurvivors(earlier);
  const renumbered = scratch(4 * earlier.size) >> 2;
  let size = 0;
  let old = 0;
  for (let next = 0; next < addedCount; next++) {
    const place = i32[places + next];
    size = numberRun(survivors, renumbered, old, (old = place >> 1), size);
    i32[places + next] = place & 1 ? size : size++;
  }
  size = numberRun(survivors, renumbered, old, earlier.size, size);
  for (const [i, target] of kept.entries()) translate(earlier.before[i].globals, renumbered, target);
  for (const target of added) translate(target.globals, places, target);
  return size;
}

/** For rising terms: twice the earlier number of the first that is not below it, and one more if that is the same term. */
function placeFinder({ before, size }: EarlierNumbering): (term: TermCursor) => number {
  const cursors: (TermCursor | undefined)[] = [];
  return ({ termAddress, termLength }) => {
    let next = size;
    for (let i = 0; i < before.length; i++) {
      const { dictionary, globals } = before[i];
      const cursor = (cursors[i] ??= dictionary.cursor());
      if (cursor.ordinal === dictionary.termCount) continue;
      const order =
        cursor.ordinal < 0
          ? -1
          : segmentKernels.bytesCompare(cursor.termAddress, cursor.termLength, termAddress, termLength);
      const isFound = order < 0 ? cursor.seek(u8.subarray(termAddress, termAddress + termLength)) : order === 0;
      if (cursor.ordinal === dictionary.termCount) continue;
      const global = i32[(globals >> 2) + cursor.ordinal];
      if (isFound) return 2 * global + 1;
      next = Math.min(next, global);
    }
    return 2 * next;
  };
}

/** A byte for each earlier number: 1 if a kept dictionary holds its term. */
function markSurvivors({ size, before, isWhole }: EarlierNumbering): Address {
  const marks = scratch(size);
  u8.fill(Number(isWhole), marks, marks + size);
  for (const { dictionary, globals } of isWhole ? [] : before) markOrdinals(globals, 0, dictionary.termCount, marks);
  return marks;
}

/** Numbers the survivors from `from` up to `to`, starting with `next`, and returns the number after theirs. */
function numberRun(survivors: Address, renumbered: number, from: number, to: number, next: number): number {
  for (let old = from; old < to; old++) {
    i32[renumbered + old] = next;
    next += u8[survivors + old];
  }
  return next;
}

function translate(from: Address, list: number, { dictionary, globals }: Numbered): void {
  checkpoint();
  gatherOrdinals(from, 0, dictionary.termCount, 4 * list, 0, globals);
}
