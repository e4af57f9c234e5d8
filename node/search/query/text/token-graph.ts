/** Tokens as a graph: each leads from its position to a later one, so `ny` can run beside `new york`. */
import type { Token } from "../../../analysis/analyzer.js";
import { TrawlError } from "../../../base/errors.js";
import { MAX_CLAUSES } from "../planner.js";
import type { Slot } from "./analyzed-text.js";

/** One reading of some text. */
export type Path = readonly Slot[];

/** A part of a text that no token leads into or out of. Its paths' positions count from 0. */
export interface Stretch {
  /** The positions of removed words before it. */
  readonly gap: number;
  readonly paths: readonly Path[];
}

interface Edge {
  readonly to: number;
  readonly terms: string[];
  readonly end: number;
}

/** These overlap all through a text, so that it would have ever more readings. They are searched as stacked words. */
const OVERLAPPING_TYPES = ["shingle", "<DOUBLE>", "gram"];

export function isGraph(tokens: readonly Token[]): boolean {
  return tokens.some(({ positionLength = 1, type }) => positionLength > 1 && !OVERLAPPING_TYPES.includes(type));
}

export function stretchesOf(tokens: readonly Token[]): Stretch[] {
  const groups: { gap: number; exit: number; edges: Map<number, Edge[]> }[] = [];
  for (const { term, position, positionLength = 1, end } of tokens) {
    const reach = groups.at(-1)?.exit ?? 0;
    if (groups.length === 0 || position >= reach) groups.push({ gap: position - reach, exit: 0, edges: new Map() });
    const group = groups[groups.length - 1];
    const to = position + positionLength;
    const edges = group.edges.get(position) ?? [];
    if (!edges.find((edge) => edge.to === to)?.terms.push(term)) edges.push({ to, terms: [term], end });
    group.edges.set(position, edges);
    group.exit = Math.max(group.exit, to);
  }
  return groups.map(({ gap, edges }) => ({ gap, paths: pathsThrough(edges) }));
}

/** Where a filter has removed a word from a path, the path goes on at the next position that nothing leads to. */
function pathsThrough(edges: ReadonlyMap<number, readonly Edge[]>): Path[] {
  const targets = new Set([...edges.values()].flat().map(({ to }) => to));
  const unvisited = new Set(edges.keys());
  const paths: Path[] = [];
  let steps = 0;
  for (const first of unvisited) {
    const open = [{ node: first, position: 0, path: [] as Path }];
    for (let next; (next = open.pop());) {
      const { node, position, path } = next;
      checkSize(++steps / 2);
      unvisited.delete(node);
      for (const { to, terms, end } of edges.get(node) ?? []) {
        open.push({ node: to, position: position + 1, path: [...path, { position, terms, end }] });
      }
      if (edges.has(node)) continue;
      if (edges.has(node + 1) && !targets.has(node + 1)) open.push({ node: node + 1, position: position + 1, path });
      else paths.push(path);
    }
  }
  return paths;
}

/** Every reading of the whole text. */
export function wholePaths(stretches: readonly Stretch[]): Path[] {
  let readings: Path[] = [[]];
  for (const { gap, paths } of stretches) {
    checkSize(readings.length * paths.length * (readings[0].length + 1));
    readings = readings.flatMap((before) => {
      const shift = (before.at(-1)?.position ?? -1) + 1 + gap;
      return paths.map((path) => [...before, ...path.map((slot) => ({ ...slot, position: slot.position + shift }))]);
    });
  }
  return readings;
}

function checkSize(clauses: number): void {
  if (clauses <= MAX_CLAUSES) return;
  const reason = `The synonyms of the query's text make too many clauses; maxClauseCount is set to ${MAX_CLAUSES}`;
  throw new TrawlError(400, "too_many_nested_clauses", reason);
}
