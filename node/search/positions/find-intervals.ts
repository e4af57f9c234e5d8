/** Evaluates a source in one document. Every list of intervals here is by ascending start. */
import { currentBudget } from "../query-budget.js";
import type { Combination, Interval, Relation, Source, Terms } from "./source.js";

type List = readonly Interval[];

const INTERVAL_BYTES = 96;

/** `positionsOf` gives a leaf's distinct positions, ascending. */
export function findIntervals(root: Source, positionsOf: (leaf: Terms) => readonly number[]): List {
  const budget = currentBudget();
  // A source that stands in several places is evaluated once, and its lists are then one object.
  const known = new Map<Source, List>();
  let bytes = 0;
  function find(source: Source): List {
    let list = known.get(source);
    if (list) return list;
    known.set(source, (list = evaluate(source)));
    budget.expect((bytes += INTERVAL_BYTES * list.length));
    return list;
  }
  function evaluate(source: Source): List {
    switch (source.kind) {
      case "terms":
        return positionsOf(source).map((at) => ({ start: at, end: at, gaps: 0, slack: 0, parts: source }));
      case "widened":
        return find(source.source).map((each) => ({
          ...each,
          parts: [each],
          start: Math.max(0, each.start - source.before),
          end: each.end + source.after,
        }));
      case "tested":
        return find(source.source).filter((each) => source.test(each));
      case "related":
        return related(find(source.source), source.relation, find(source.reference));
      default: {
        const lists = source.sources.map(find);
        const inputs = lists.reduce((sum, { length }) => sum + length, 0);
        const joins = source.kind.endsWith("unordered") ? inputs : (lists.at(0)?.length ?? 0);
        budget.expect((bytes += 8 * (inputs + joins * lists.length)));
        return COMBINATIONS[source.kind](lists);
      }
    }
  }
  return find(root);
}

const COMBINATIONS: Readonly<Record<Combination["kind"], (lists: readonly List[]) => List>> = {
  any: (lists) => minimal(merged(lists)),
  merged,
  adjacent: (lists) => inOrder(lists).filter(({ gaps }) => gaps === 0),
  ordered: (lists) => minimal(inOrder(lists)),
  near_ordered: inOrder,
  unordered: (lists) => minimal(inAnyOrder(lists, true)),
  near_unordered: (lists) => inAnyOrder(lists, false),
};

function merged(lists: readonly List[]): List {
  return lists.flat().sort((a, b) => a.start - b.start || a.end - b.end);
}

function minimal(list: List): List {
  const kept: Interval[] = [];
  for (const each of list) {
    const last = kept.at(-1);
    if (last?.start === each.start && last.end <= each.end) continue;
    while (kept.length > 0 && kept[kept.length - 1].end >= each.end) kept.pop();
    kept.push(each);
  }
  return kept;
}

function joined(parts: List, isOrdered: boolean): Interval {
  let [start, end, covered] = [Infinity, -1, 0];
  for (const part of parts) {
    start = Math.min(start, part.start);
    end = Math.max(end, part.end);
    covered += part.end - part.start + 1;
  }
  const width = end - start + 1;
  return { start, end, gaps: width - covered, slack: isOrdered ? width - covered : width, parts };
}

/** How many of the list start before `position`. */
function countBefore(list: List, position: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].start < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each interval of the first list, followed by the earliest of each other list that comes after the one before. */
function inOrder([first, ...others]: readonly List[]): List {
  const found: Interval[] = [];
  for (const lead of first) {
    const parts = [lead];
    for (const list of others) {
      const next = list.at(countBefore(list, parts[parts.length - 1].end + 1));
      if (!next) break;
      parts.push(next);
    }
    if (parts.length > others.length) found.push(joined(parts, true));
  }
  return found;
}

/** One interval of each list, with the earliest moving on each time. With `distinct`, a repeated list gives several. */
function inAnyOrder(lists: readonly List[], distinct: boolean): List {
  const repeats = new Map<List, number>();
  for (const list of lists) repeats.set(list, (repeats.get(list) ?? 0) + 1);
  const cursors = distinct
    ? Array.from(repeats, ([list, count]) => ({ list, count, at: 0 }))
    : lists.map((list) => ({ list, count: 1, at: 0 }));
  const found: Interval[] = [];
  while (cursors.every(({ list, count, at }) => at + count <= list.length)) {
    const parts: Interval[] = [];
    let earliest = cursors[0];
    for (const cursor of cursors) {
      const { list, count, at } = cursor;
      for (let i = at; i < at + count; i++) parts.push(list[i]);
      const other = earliest.list[earliest.at];
      if ((list[at].start - other.start || list[at].end - other.end) < 0) earliest = cursor;
    }
    found.push(joined(parts, false));
    earliest.at++;
  }
  return found;
}

function related(list: List, relation: Relation, references: List): List {
  // By index: the reference that ends last up to there, and the one that ends first from there on.
  const [latest, earliest] = [[...references], [...references]];
  for (let i = 1; i < latest.length; i++) if (latest[i - 1].end > latest[i].end) latest[i] = latest[i - 1];
  for (let i = earliest.length - 2; i >= 0; i--)
    if (earliest[i + 1].end < earliest[i].end) earliest[i] = earliest[i + 1];
  function witness({ start, end }: Interval): Interval | undefined {
    if (relation === "before") return references.at(countBefore(references, end + 1));
    if (relation === "after") return earliest.length > 0 && earliest[0].end < start ? earliest[0] : undefined;
    if (relation.endsWith("containing")) {
      const inner = earliest.at(countBefore(references, start));
      return inner && inner.end <= end ? inner : undefined;
    }
    const [startsBy, reaches] = relation.endsWith("overlapping") ? [end, start] : [start, end];
    const count = countBefore(references, startsBy + 1);
    return count > 0 && latest[count - 1].end >= reaches ? latest[count - 1] : undefined;
  }
  if (relation.startsWith("not_")) return list.filter((each) => !witness(each));
  const isPartOfMatch = relation !== "before" && relation !== "after";
  return list.flatMap((each) => {
    const other = witness(each);
    return !other ? [] : isPartOfMatch ? { ...each, parts: [each, other] } : each;
  });
}
