/**
 * Immutable maps that are cheap to change and to compare, for the tables that have a row for each index.
 *
 * A changed map shares a large `base` with its predecessor, and has a small layer of its own over it. Once the layer
 * holds about √n keys the two are folded into a new base, so a change and a comparison both cost about √n on average.
 * Every function here takes plain maps too. A layered one is no plain data: a message needs `new Map(it)`.
 */

/** A smaller map is simply copied. */
const LEAST_LAYERED_SIZE = 32;

/** New values by key. Nothing removes the key. */
type Edits<Value> = ReadonlyMap<string, Value | undefined>;

export interface MapChange<Value> {
  readonly key: string;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

class LayeredMap<Value> implements ReadonlyMap<string, Value> {
  readonly size: number;

  constructor(
    readonly base: ReadonlyMap<string, Value>,
    readonly layer: Edits<Value>,
  ) {
    this.size = base.size;
    for (const [key, value] of layer) this.size += Number(value !== undefined) - Number(base.has(key));
  }

  get(key: string): Value | undefined {
    return this.layer.has(key) ? this.layer.get(key) : this.base.get(key);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  *entries(): MapIterator<[string, Value]> {
    const { base, layer } = this;
    for (const entry of base) {
      if (layer.has(entry[0])) entry[1] = layer.get(entry[0])!;
      if (entry[1] !== undefined) yield entry;
    }
    for (const [key, value] of layer) if (value !== undefined && !base.has(key)) yield [key, value];
  }

  *keys(): MapIterator<string> {
    for (const [key] of this) yield key;
  }

  *values(): MapIterator<Value> {
    for (const [, value] of this) yield value;
  }

  forEach(visit: (value: Value, key: string, map: ReadonlyMap<string, Value>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }
}

function partsOf<Value>(map: ReadonlyMap<string, Value>): Pick<LayeredMap<Value>, "base" | "layer"> {
  return map instanceof LayeredMap ? (map as LayeredMap<Value>) : { base: map, layer: NOTHING };
}

export function isLayered(value: unknown): value is ReadonlyMap<string, unknown> {
  return value instanceof LayeredMap;
}

/** The map with these keys set, or removed where they have no value; the map itself if there are none. */
export function edited<Value>(
  map: ReadonlyMap<string, Value>,
  edits: Iterable<readonly [string, NoInfer<Value> | undefined]>,
): ReadonlyMap<string, Value> {
  const list = [...edits];
  if (list.length === 0) return map;
  const { base, layer: earlier } = partsOf(map);
  const layer = new Map(earlier);
  for (const [key, value] of list) layer.set(key, value);
  if (base.size >= LEAST_LAYERED_SIZE && layer.size ** 2 <= base.size) return new LayeredMap(base, layer);
  const folded = new Map(base);
  for (const [key, value] of layer) {
    if (value === undefined) folded.delete(key);
    else folded.set(key, value);
  }
  return folded;
}

export function without<Value>(map: ReadonlyMap<string, Value>, keys: readonly string[]): ReadonlyMap<string, Value> {
  const edits = keys.map((key) => [key, undefined] as const);
  return edited(map, edits);
}

/** The keys whose values are not identical. Those that `after` has added come in its order. */
export function changesBetween<Value>(
  before: ReadonlyMap<string, Value>,
  after: ReadonlyMap<string, Value>,
): MapChange<Value>[] {
  const changes: MapChange<Value>[] = [];
  if (before === after) return changes;
  const [old, now] = [partsOf(before), partsOf(after)];
  const [oldKeys, newKeys] = old.base === now.base ? [old.layer, now.layer] : [before, after];
  const compare = (key: string): void => {
    if (before.get(key) !== after.get(key)) changes.push({ key, before: before.get(key), after: after.get(key) });
  };
  for (const key of newKeys.keys()) compare(key);
  for (const key of oldKeys.keys()) if (!newKeys.has(key)) compare(key);
  return changes;
}

/**
 * Makes a function of a map that is worked out from its last result and from what has changed since. `update` must be
 * pure, and reach the same result by any path.
 */
export function summarize<Value, Summary>(
  ofNothing: Summary,
  update: (summary: Summary, changes: readonly MapChange<Value>[]) => Summary,
): (map: ReadonlyMap<string, Value>) => Summary {
  const known = new WeakMap<object, Summary>();
  const lastByBase = new WeakMap<object, ReadonlyMap<string, Value>>();
  return (map) => {
    if (known.has(map)) return known.get(map)!;
    const { base } = partsOf(map);
    const last = lastByBase.get(base);
    const summary = update(last ? known.get(last)! : ofNothing, changesBetween(last ?? NOTHING, map));
    known.set(map, summary);
    lastByBase.set(base, map);
    return summary;
  };
}

/** Makes a function that gives those entries of a map whose values pass a test. */
export function selection<Value>(
  test: (value: Value) => boolean,
): (map: ReadonlyMap<string, Value>) => ReadonlyMap<string, Value> {
  return summarize<Value, ReadonlyMap<string, Value>>(NOTHING, (selected, changes) => {
    const edits = new Map<string, Value | undefined>();
    for (const { key, after } of changes) {
      if (after !== undefined && test(after)) edits.set(key, after);
      else if (selected.has(key)) edits.set(key, undefined);
    }
    return edited(selected, edits);
  });
}
