/** Differences between cluster states. They follow the shape of the values, so a new field needs nothing here. */
import { isDeepStrictEqual, types } from "node:util";
import type { ClusterState } from "../cluster-state.js";
import { changesBetween, edited, isLayered } from "../layered-map.js";

type Key = string | number;
type Same = (a: unknown, b: unknown) => boolean;

export type Diff =
  | { readonly value: unknown }
  | { readonly changed: readonly (readonly [Key, Diff])[]; readonly removed: readonly Key[] };

/** The state, a table and a row. Objects below them, such as a mapping, are replaced whole and so keep their order. */
const OBJECT_DEPTH = 3;
/** Every other map stays plain data, which a message can carry. */
const LAYERED_FIELDS: readonly unknown[] = ["indices", "routing"] satisfies (keyof ClusterState)[];

/** Costs what lost its identity between the two. */
export function diffStates(previous: ClusterState, next: ClusterState): Diff | undefined {
  return compare(previous, next, 0, Object.is);
}

/** Whatever the diff leaves alone keeps its identity. */
export function applyDiff(previous: ClusterState, diff: Diff | undefined): ClusterState {
  return diff ? (patch(previous, diff) as ClusterState) : previous;
}

/** A state equal to `next` that shares with `previous` all that is equal in the two. */
export function keepIdentity(previous: ClusterState, next: ClusterState): ClusterState {
  return applyDiff(previous, compare(previous, next, 0, isDeepStrictEqual));
}

function isMap(value: unknown): value is ReadonlyMap<string, unknown> {
  return types.isMap(value) || isLayered(value);
}

function membersOf(value: unknown): ReadonlyMap<Key, unknown> {
  if (isMap(value)) return value;
  return new Map<Key, unknown>(Array.isArray(value) ? value.entries() : Object.entries(value as object));
}

function haveOneShape(a: unknown, b: unknown, depth: number): boolean {
  if (isMap(a) || isMap(b)) return isMap(a) && isMap(b);
  if (Array.isArray(a) || Array.isArray(b)) return Array.isArray(a) && Array.isArray(b) && a.length === b.length;
  return depth < OBJECT_DEPTH && typeof a === "object" && typeof b === "object" && a !== null && b !== null;
}

function compare(a: unknown, b: unknown, depth: number, same: Same): Diff | undefined {
  if (a === b) return undefined;
  if (!haveOneShape(a, b, depth)) return same(a, b) ? undefined : { value: b };
  const changed: [Key, Diff][] = [];
  const removed: Key[] = [];
  const [before, after] = [membersOf(a), membersOf(b)];
  const keys = isMap(a) && isMap(b) ? changesBetween(a, b).map(({ key }) => key) : [...after.keys(), ...before.keys()];
  for (const key of new Set(keys)) {
    const value = after.get(key);
    const diff = before.has(key) && after.has(key) ? compare(before.get(key), value, depth + 1, same) : { value };
    if (!after.has(key)) removed.push(key);
    else if (diff) changed.push([key, diff]);
  }
  return changed.length + removed.length > 0 ? { changed, removed } : undefined;
}

function patch(value: unknown, diff: Diff, field?: Key): unknown {
  if (!("changed" in diff)) return diff.value;
  if (isMap(value) && LAYERED_FIELDS.includes(field)) {
    const removals = diff.removed.map((key) => [key as string, undefined] as const);
    const changes = diff.changed.map(
      ([key, inner]) => [key as string, patch(value.get(key as string), inner)] as const,
    );
    return edited(value, [...removals, ...changes]);
  }
  const members = new Map(membersOf(value));
  for (const key of diff.removed) members.delete(key);
  for (const [key, inner] of diff.changed)
    members.set(key, patch(members.get(key), inner, isMap(value) ? undefined : key));
  if (isMap(value)) return members;
  return Array.isArray(value) ? [...members.values()] : Object.fromEntries(members);
}
