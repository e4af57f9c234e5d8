import { as, asBoolean, asFunction, asOrder, asString, compare, illegal } from "../casts.js";
import { allocateItems, made, Thrown } from "../meter.js";
import {
  equals,
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  JavaSet,
  keyOf,
  Lambda,
  toText,
  within,
  type Value,
} from "../values.js";
import { javaClass, type JavaClass } from "./java-class.js";
import { composed } from "./objects.js";

class MapEntry extends JavaObject {
  readonly className = "Map.Entry";

  constructor(readonly pair: [Value, Value]) {
    super();
    allocateItems(2);
  }

  override key(): string {
    return within(2, () => made(this.pair.map(keyOf).join()));
  }

  override plain(): Value {
    return new JavaMap([this.pair]);
  }

  override text(): string {
    return within(2, () => made(this.pair.map(toText).join("=")));
  }
}

/** A map's entries or values. Removing from it removes from the map. */
class MapView extends JavaCollection {
  constructor(
    private readonly map: JavaMap,
    readonly className: "Set" | "Collection",
    private readonly show: (pair: [Value, Value]) => Value,
  ) {
    super();
  }

  get size(): number {
    return this.map.size;
  }

  values(): Value[] {
    return this.map.entries().map(this.show);
  }

  add(): never {
    throw new Thrown("UnsupportedOperationException", null);
  }

  has(item: Value): boolean {
    return this.values().some((each) => equals(each, item));
  }

  removeIf(test: (item: Value) => boolean): boolean {
    const removed = this.map.entries().filter((pair) => test(this.show(pair)));
    for (const [key] of removed) this.map.delete(key);
    return removed.length > 0;
  }
}

/** Null removes the key. */
function update(map: JavaMap, key: Value, value: Value): Value {
  if (value === null) map.delete(key);
  else map.set(key, value);
  return value;
}

function mapClass(name: string, parents: string[], sorted = false): JavaClass {
  const create = (source: Value): Value => {
    const order = sorted ? asOrder(source instanceof Lambda ? source : null) : undefined;
    const isEmpty = typeof source === "number" || source instanceof Lambda;
    return new JavaMap(isEmpty ? [] : as(JavaMap, source).entries(), name, order);
  };
  return javaClass({ name, parents, statics: { new: [() => create(0), create] } });
}

/** Nothing if the path leads nowhere. */
function atPath(root: Value, path: Value): Value | undefined {
  let value: Value | undefined = root;
  for (const step of asString(path).split(".")) {
    if (value instanceof JavaMap) value = value.has(step) ? value.get(step) : undefined;
    else value = value instanceof JavaList && /^\d+$/.test(step) ? value.items.at(Number(step)) : undefined;
  }
  return value;
}

function requirePath(root: Value, path: Value): Value {
  const value = atPath(root, path);
  if (value === undefined) throw illegal(`Could not find value at path [${asString(path)}]`);
  return value;
}

function edgeKey(map: JavaMap, index: number): Value {
  const entry = map.entries().at(index);
  if (!entry) throw new Thrown("NoSuchElementException", null);
  return entry[0];
}

const onPair =
  (lambda: Value) =>
  ([key, value]: [Value, Value]) =>
    asFunction(lambda)(key, value);
const testPair = (lambda: Value) => (pair: [Value, Value]) => asBoolean(onPair(lambda)(pair));
const comparingBy = (side: number): ((order: Value) => Value)[] => {
  const by = (order: (a: Value, b: Value) => number): Value =>
    composed((a, b) => order(as(MapEntry, a).pair[side], as(MapEntry, b).pair[side]));
  return [() => by(compare), (order) => by(asOrder(order))];
};

export const MAP_CLASSES = [
  javaClass<MapEntry>({
    name: "Map.Entry",
    statics: { comparingByKey: comparingBy(0), comparingByValue: comparingBy(1) },
    methods: {
      getKey: ({ pair }) => pair[0],
      getValue: ({ pair }) => pair[1],
      setValue: ({ pair }, value) => pair.splice(1, 1, value)[0],
    },
  }),
  javaClass<JavaMap>({
    name: "Map",
    methods: {
      size: (self) => self.size,
      isEmpty: (self) => self.size === 0,
      get: (self, key) => self.get(key),
      getOrDefault: (self, key, otherwise) => (self.has(key) ? self.get(key) : otherwise),
      getByPath: [requirePath, (self, path, otherwise) => atPath(self, path) ?? otherwise],
      containsKey: (self, key) => self.has(key),
      containsValue: (self, value) => self.entries().some(([, each]) => equals(each, value)),
      put: (self, key, value) => self.set(key, value),
      putAll: (self, other) =>
        as(JavaMap, other)
          .entries()
          .forEach(([key, value]) => self.set(key, value)),
      putIfAbsent: (self, key, value) => self.get(key) ?? self.set(key, value),
      remove: [
        (self, key) => self.delete(key),
        (self, key, value) => self.has(key) && equals(self.get(key), value) && (self.delete(key), true),
      ],
      replace: (self, key, value) => (self.has(key) ? self.set(key, value) : null),
      replaceAll: (self, map) => self.entries().forEach((pair) => (pair[1] = onPair(map)(pair))),
      clear: (self) => self.entries().forEach(([key]) => self.delete(key)),
      compute: (self, key, map) => update(self, key, asFunction(map)(key, self.get(key))),
      computeIfAbsent: (self, key, map) => self.get(key) ?? update(self, key, asFunction(map)(key)),
      computeIfPresent: (self, key, map) =>
        self.get(key) === null ? null : update(self, key, asFunction(map)(key, self.get(key))),
      merge: (self, key, value, join) =>
        update(self, key, self.get(key) === null ? value : asFunction(join)(self.get(key), value)),
      keySet: (self) => new JavaSet(self, "Set"),
      values: (self) => new MapView(self, "Collection", ([, value]) => value),
      entrySet: (self) => new MapView(self, "Set", (pair) => new MapEntry(pair)),
      forEach: (self, action) => self.entries().forEach(onPair(action)),
      each: (self, action) => (self.entries().forEach(onPair(action)), self),
      collect: (self, map) => new JavaList(self.entries().map(onPair(map))),
      count: (self, test) => self.entries().filter(testPair(test)).length,
      every: (self, test) => self.entries().every(testPair(test)),
      findAll: (self, test) => new JavaMap(self.entries().filter(testPair(test))),
      clone: (self) => new JavaMap(self.entries(), self.className, self.order),
    },
  }),
  javaClass<JavaMap>({
    name: "SortedMap",
    parents: ["Map"],
    methods: { firstKey: (self) => edgeKey(self, 0), lastKey: (self) => edgeKey(self, -1) },
  }),
  mapClass("HashMap", ["Map"]),
  mapClass("LinkedHashMap", ["HashMap"]),
  mapClass("TreeMap", ["SortedMap"], true),
];
