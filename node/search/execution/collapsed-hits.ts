import { illegalArgument } from "../../base/errors.js";
import type { FieldType, Numeric } from "../../mapping/field-type.js";
import { ColumnValues } from "../fetch/column-values.js";
import type { Plan } from "../plan.js";
import { currentBudget, weigh } from "../query-budget.js";
import { bool, constantScore } from "../query/combine-plans.js";
import type { ShardContext } from "../shard-context.js";
import type { ShardHit, SortValue } from "../sort.js";
import type { HitOrder, SegmentKeys } from "./ranking/hit-order.js";
import { termKey } from "./statistics.js";
import { compareDoc, type HitList } from "./top-hits.js";

export function collapseField({ reader }: ShardContext, name: string): FieldType {
  const field = reader.mapping.field(name);
  if (!field) throw illegalArgument(`no mapping found for \`${name}\` in order to collapse on`);
  if (field.storage === "text" || field.family === "opaque" || field.nestedPath !== undefined) {
    throw illegalArgument(`unknown type for collapse field \`${name}\`, only keywords and numbers are accepted`);
  }
  if (!field.aggregatable) throw illegalArgument(`cannot collapse on field \`${name}\` without \`doc_values\``);
  return field;
}

/** Equal for the hits of one group, from any shards. */
export function groupKey(value: SortValue): string {
  return value instanceof Uint8Array ? `"${termKey(value)}` : String(value);
}

/** Matches the documents of one group. Those without a value are a group too. */
export function groupPlan({ path: field }: FieldType, value: SortValue): Plan {
  if (value === null) return bool({ mustNot: [{ kind: "exists", field }] });
  if (value instanceof Uint8Array) return constantScore({ kind: "term", field, term: value });
  return { kind: "number_range", field, min: value, max: value };
}

/**
 * The first document of each of the first `size` groups. A document that comes after the first of `size` groups can
 * change nothing, so the search skips as much as it does without groups. A hit's last sort value is its group's.
 */
export class CollapsedHits implements HitList {
  readonly takesAnyFirst = false;
  bottom: readonly Numeric[] | undefined;
  start: readonly Numeric[] | undefined;
  #heads = new Map<string, { readonly hit: ShardHit; readonly group: SortValue }>();
  #last: ShardHit | undefined;
  #changes = 0;
  #heldBytes = 0;
  #current: SegmentKeys | undefined;
  #column: ColumnValues | undefined;

  constructor(
    private readonly context: ShardContext,
    private readonly field: FieldType,
    private readonly order: HitOrder,
    readonly size: number,
    private readonly after?: readonly SortValue[],
  ) {}

  enter(segment: SegmentKeys): void {
    this.#current = segment;
    this.#column = new ColumnValues(this.context.reader, this.field.path);
    this.bottom = this.#ranks(this.#last?.sortValues);
    this.start = this.#ranks(this.after);
  }

  add(keys: SegmentKeys, doc: number, score: number): boolean {
    if (this.bottom && compareDoc(keys, doc, score, this.bottom) >= 0) return true;
    if (this.start && compareDoc(keys, doc, score, this.start) <= 0) return false;
    const sortValues = keys.keys.map((key) => key.toValue(key.rank(doc, score)));
    const hit = { segment: keys.segment, doc, score, sortValues };
    const group = this.#groupOf(hit);
    const key = groupKey(group);
    const head = this.#heads.get(key);
    if (head && this.order.compare(head.hit.sortValues, sortValues) < 0) return false;
    const bytes = 2 * weigh(group) + weigh(sortValues);
    currentBudget().hold(bytes);
    this.#heldBytes += bytes;
    this.#heads.set(key, { hit, group });
    if (++this.#changes >= this.size) this.#trim();
    return false;
  }

  leave(): void {
    this.#current = this.#column = undefined;
  }

  hits(): ShardHit[] {
    this.leave();
    this.#trim();
    const { length } = this.order.sort;
    return Array.from(this.#heads.values(), ({ hit, group }) => ({
      ...hit,
      sortValues: [...hit.sortValues.slice(0, length), group],
    }));
  }

  #trim(): void {
    const { compare } = this.order;
    const kept = [...this.#heads].sort(([, a], [, b]) => compare(a.hit.sortValues, b.hit.sortValues));
    kept.length = Math.min(kept.length, this.size);
    this.#heads = new Map(kept);
    this.#changes = 0;
    const bytes = kept.reduce((sum, [, { hit, group }]) => sum + 2 * weigh(group) + weigh(hit.sortValues), 0);
    currentBudget().free(this.#heldBytes - bytes);
    this.#heldBytes = bytes;
    if (kept.length === this.size) this.#last = kept.at(-1)?.[1].hit;
    this.bottom = this.#ranks(this.#last?.sortValues);
  }

  #ranks(values: readonly SortValue[] | undefined): Numeric[] | undefined {
    const keys = this.#current?.keys;
    return keys && values?.map((value, i) => keys[i].toRank(value));
  }

  #groupOf(hit: ShardHit): SortValue {
    const values = this.field.storage === "keyword" ? this.#column!.terms(hit) : this.#column!.numbers(hit);
    if (values.length > 1)
      throw illegalArgument(`failed to collapse ${hit.doc}, the collapse field must be single valued`);
    return values.at(0) ?? null;
  }
}
