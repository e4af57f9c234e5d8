import { sumBy } from "../../base/sum.js";
import { i32, type Address } from "../../kernels/heap.js";
import { derived, findDerived } from "./derived-cache.js";
import { numberAfresh, numberFromEarlier, type Numbered } from "./ordinal-numbering.js";
import type { Segment, TermDictionary } from "./segment.js";

/** Numbers the distinct terms of several segments in one order. Valid until the innermost `withScratch` returns. */
export interface OrdinalMap {
  readonly size: number;
  /** Per segment: an i32 for each of its ordinals, or 0 if it lacks the field. */
  readonly toGlobal: readonly Address[];
  /** A segment that has the term, and its ordinal there. */
  locate(global: number): { readonly segment: number; readonly ordinal: number };
}

/** A table in the derived cache: the number of distinct terms, and then each dictionary's global ordinals, as i32s. */
interface Layout {
  readonly key: string;
  readonly sizeBytes: number;
  /** By the id of a dictionary. */
  readonly offsets: ReadonlyMap<number, number>;
  readonly newestId: number;
}

/** Each dictionary's id, which rises with the time of its first use, and the newest table that it has been part of. */
const seen = new WeakMap<TermDictionary, { readonly id: number; layout?: Layout }>();
let lastId = 0;

function idOf(dictionary: TermDictionary): number {
  if (!seen.has(dictionary)) seen.set(dictionary, { id: ++lastId });
  return seen.get(dictionary)!.id;
}

function layoutOf(dictionaries: readonly TermDictionary[]): Layout {
  const ids = dictionaries.map(idOf);
  let sizeBytes = 4;
  const offsets = new Map(
    dictionaries.map(({ termCount }, i) => [ids[i], (sizeBytes += 4 * termCount) - 4 * termCount]),
  );
  return { key: `ordinals ${ids.join()}`, sizeBytes, offsets, newestId: Math.max(...ids) };
}

/** A refresh or a merge leaves most segments as they were, so the last table is the start of the next. */
function buildTable(dictionaries: readonly TermDictionary[], layout: Layout): Address {
  const placeIn = (table: Address, { offsets }: Layout, dictionary: TermDictionary): Numbered => ({
    dictionary,
    globals: table + offsets.get(idOf(dictionary))!,
  });
  const largestFirst = dictionaries.toSorted((a, b) => b.termCount - a.termCount);
  const earlier = largestFirst.map((each) => seen.get(each)!.layout).find((each) => each !== undefined);
  const kept = largestFirst.filter((each) => earlier?.offsets.has(idOf(each)));
  const added = dictionaries.filter((each) => !kept.includes(each));
  // A search of an older snapshot, such as a point in time, leaves the newer table in place.
  const isNewest = !earlier || layout.newestId >= earlier.newestId;
  const earlierTable = earlier && findDerived(earlier.key, isNewest);
  const termsOf = (list: readonly TermDictionary[]): number => sumBy(list, ({ termCount }) => termCount);

  const table = derived(layout.key, layout.sizeBytes, (address) => {
    const place = (dictionary: TermDictionary): Numbered => placeIn(address, layout, dictionary);
    if (!earlierTable || termsOf(added) > termsOf(kept)) {
      i32[address >> 2] = numberAfresh(dictionaries.map(place));
      return;
    }
    const before = kept.map((each) => placeIn(earlierTable, earlier, each));
    const start = { size: i32[earlierTable >> 2], before, isWhole: kept.length === earlier.offsets.size };
    i32[address >> 2] = numberFromEarlier(start, kept.map(place), added.map(place));
  });
  if (isNewest || !earlierTable) for (const dictionary of dictionaries) seen.get(dictionary)!.layout = layout;
  return table;
}

export function ordinalMap(segments: readonly Segment[], field: string): OrdinalMap {
  const bySegment = segments.map((segment) => segment.terms(field));
  const counts = bySegment.map((dictionary) => dictionary?.termCount ?? 0);
  const dictionaries = bySegment.filter((each): each is TermDictionary => each !== undefined && each.termCount > 0);
  const layout = layoutOf(dictionaries);
  const table = findDerived(layout.key) ?? buildTable(dictionaries, layout);
  const toGlobal = bySegment.map((each, i) => (counts[i] > 0 ? table + layout.offsets.get(idOf(each!))! : 0));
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
