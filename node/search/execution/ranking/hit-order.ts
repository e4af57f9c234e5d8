import { illegalArgument } from "../../../base/errors.js";
import { SEQ_NO_FIELD } from "../../../engine/segment/segment.js";
import { withScratch } from "../../../kernels/heap.js";
import type { Scalar } from "../../../mapping/field-type.js";
import type { ShardContext } from "../../shard-context.js";
import { readsScore, type ShardHit, type SortKey, type SortValue } from "../../sort.js";
import { compareSortValues, type SortValuesComparator } from "../compare-hits.js";
import { columnKey } from "./column-keys.js";
import { distanceKey } from "./distance-key.js";
import { isName, nameKey } from "./name-key.js";
import { docKey, scoreKey, type RankKey, type SegmentKey } from "./rank-key.js";
import type { Lead } from "./ranking.js";
import { scriptKey } from "./script-key.js";
import { sequenceKey } from "./sequence-key.js";

const BY_SCORE: SortKey = { field: "_score", descending: true };
const BY_SEQ_NO: SortKey = { field: SEQ_NO_FIELD, descending: false };
const BY_DOC: SortKey = { field: "_doc", descending: false };

export interface SegmentKeys {
  readonly segment: number;
  readonly keys: readonly SegmentKey[];
}

function isDoc({ field }: SortKey): boolean {
  return field === "_doc" || field === "_shard_doc";
}

/** The total order of a shard's hits: the keys asked for, or else the score, and then keys that break every tie. */
export class HitOrder {
  readonly needsScores: boolean;
  readonly lead: Lead;
  /** Takes the values of all keys. */
  readonly compare: SortValuesComparator;
  readonly #all: readonly SortKey[];
  readonly #keys: readonly RankKey[];

  /** With `scoresTie`, every hit has the same score, so an order by score comes down to breaking ties. */
  constructor(
    private readonly context: ShardContext,
    readonly sort: readonly SortKey[],
    scoresTie = false,
  ) {
    const { reader } = context;
    const all = sort.length > 0 || scoresTie ? [...sort] : [BY_SCORE];
    if (!all.some(isDoc)) all.push(...(reader.indexSort.length > 0 ? [BY_SEQ_NO, BY_DOC] : [BY_DOC]));
    this.#all = all;
    this.#keys = all.map((key) => {
      if (key.field === "_score") return scoreKey(key.descending);
      if (key.script) return scriptKey(context, key, key.script);
      if (isName(key)) return nameKey(context, key);
      if (key.distance) return distanceKey(context, key, key.distance);
      const isShown = key.field === "_doc" && key !== BY_DOC;
      if (isShown && reader.indexSort.length === 0) return sequenceKey(reader, key.descending);
      return isDoc(key) ? docKey(reader, key.descending) : columnKey(context, key);
    });
    const [first] = all;
    this.needsScores = all.some(readsScore);
    this.lead =
      first.field === "_score" && first.descending ? "score" : isDoc(first) && !first.descending ? "doc" : "other";
    this.compare = compareSortValues(all);
  }

  /** The segments, most promising first. */
  segments(): number[] {
    const priorities = this.context.reader.segments.map((_, segment) => this.#keys[0].priority(segment));
    return priorities.map((_, segment) => segment).sort((a, b) => priorities[a] - priorities[b]);
  }

  /** It takes scratch memory. */
  forSegment(segment: number): SegmentKeys {
    return { segment, keys: this.#keys.map((key) => key.forSegment(segment)) };
  }

  /** The values of the keys that were asked for. */
  parse(searchAfter: readonly (Scalar | null)[]): SortValue[] {
    const { length } = this.sort;
    if (length === 0) throw illegalArgument("Sort must contain at least one field.");
    if (searchAfter.length !== length) {
      throw illegalArgument(`search_after has ${searchAfter.length} value(s) but sort has ${length}.`);
    }
    return searchAfter.map((value, i) => this.#keys[i].parse(value));
  }

  /** The values of all keys, for a hit of an earlier search of the same snapshot. */
  valuesOf({ segment, doc, score, sortValues }: ShardHit): SortValue[] {
    return withScratch(() =>
      this.#all.map((_, i) => {
        if (i < sortValues.length) return sortValues[i];
        const key = this.#keys[i].forSegment(segment);
        return key.toValue(key.rank(doc, score));
      }),
    );
  }
}
