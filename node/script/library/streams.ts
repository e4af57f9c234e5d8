/** A stream is a list by another name, and each step runs at once. */
import {
  as,
  asDouble,
  asFunction,
  asInt,
  asLong,
  asOrder,
  asString,
  asTest,
  compare,
  illegal,
  itemsOf,
} from "../casts.js";
import { allocateItems, Thrown } from "../meter.js";
import { BINARY } from "../painless/operators.js";
import {
  double,
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  JavaSet,
  joinTexts,
  toText,
  type Value,
} from "../values.js";
import { addAll, groupBy, least, reversed } from "./collections.js";
import { javaClass } from "./java-class.js";
import { Optional } from "./objects.js";

class Collector extends JavaObject {
  readonly className = "Collector";

  constructor(readonly collect: (items: Value[]) => Value) {
    super();
    allocateItems(4);
  }
}

const stream = (items: Value[], kind = "Stream"): JavaList => new JavaList(items, kind);
const mapped = (items: Value[], map: Value): Value[] => items.map((item) => asFunction(map)(item));
const fold = (items: Value[], start: Value, join: Value): Value =>
  items.reduce((sum, item) => asFunction(join)(sum, item), start);
const total = (items: Value[], zero: Value): Value => items.reduce(BINARY["+"], zero);
const mean = (items: Value[]): Value => double(asDouble(total(items, double(0))) / (items.length || 1));
const asReal = (value: Value): Value => double(asDouble(value));
const collect = (collector: Value, items: Value[]): Value => as(Collector, collector).collect(items);
const toList = new Collector((items) => new JavaList(items));

function count(value: Value): number {
  if (asLong(value) < 0n) throw illegal(toText(value));
  return Number(asLong(value));
}

function range(from: Value, end: number): Value {
  const length = Math.max(0, end - asInt(from));
  allocateItems(length);
  return stream(
    Array.from({ length }, (_, i) => asInt(from) + i),
    "IntStream",
  );
}

function joining(separator: Value, prefix: Value = "", suffix: Value = ""): Collector {
  return new Collector((items) =>
    joinTexts([asString(prefix), joinTexts(items.map(toText), asString(separator)), asString(suffix)], ""),
  );
}

function grouping(key: Value, downstream: Value): Collector {
  return new Collector(
    (items) =>
      new JavaMap(
        groupBy(items, key)
          .entries()
          .map(([name, group]) => [name, collect(downstream, itemsOf(group))]),
      ),
  );
}

function toMap(keyOf: Value, valueOf: Value, merge: Value, create: Value): Collector {
  return new Collector((items) => {
    const map = create === null ? new JavaMap() : as(JavaMap, asFunction(create)());
    for (const item of items) {
      const [key, value] = [asFunction(keyOf)(item), asFunction(valueOf)(item)];
      if (map.has(key) && merge === null) throw new Thrown("IllegalStateException", `Duplicate key ${toText(key)}`);
      map.set(key, map.has(key) ? asFunction(merge)(map.get(key), value) : value);
    }
    return map;
  });
}

const summing = (zero: Value) => (map: Value) => new Collector((items) => total(mapped(items, map), zero));
const averaging = (map: Value): Value => new Collector((items) => mean(mapped(items, map)));
const mapTo = (kind: string, convert: (value: Value) => Value) => (self: JavaList, map: Value) =>
  stream(mapped(itemsOf(self), map).map(convert), kind);

export const STREAM_CLASSES = [
  javaClass<JavaList>({
    name: "Stream",
    statics: {
      empty: () => stream([]),
      of: (items) => stream(itemsOf(items)),
      concat: (a, b) => stream([...itemsOf(a), ...itemsOf(b)]),
    },
    methods: {
      filter: (self, test) => stream(itemsOf(self).filter(asTest(test)), self.className),
      map: (self, map) => stream(mapped(itemsOf(self), map), self.className),
      mapToObj: mapTo("Stream", (value) => value),
      mapToInt: mapTo("IntStream", asInt),
      mapToLong: mapTo("LongStream", asLong),
      mapToDouble: mapTo("DoubleStream", asReal),
      boxed: (self) => stream(itemsOf(self)),
      flatMap: (self, map) =>
        mapped(itemsOf(self), map).reduce<JavaList>((all, inner) => addAll(all, itemsOf(inner)), stream([])),
      distinct: (self) => stream(addAll(new JavaSet(), itemsOf(self)).values(), self.className),
      sorted: [
        (self) => stream(itemsOf(self).sort(compare), self.className),
        (self, order) => stream(itemsOf(self).sort(asOrder(order))),
      ],
      limit: (self, most) => stream(self.items.slice(0, count(most)), self.className),
      skip: (self, first) => stream(self.items.slice(count(first)), self.className),
      peek: (self, action) => (mapped(itemsOf(self), action), self),
      forEach: (self, action) => void mapped(itemsOf(self), action),
      count: (self) => BigInt(self.size),
      anyMatch: (self, test) => itemsOf(self).some(asTest(test)),
      allMatch: (self, test) => itemsOf(self).every(asTest(test)),
      noneMatch: (self, test) => !itemsOf(self).some(asTest(test)),
      findFirst: (self) => new Optional(self.items.at(0)),
      findAny: (self) => new Optional(self.items.at(0)),
      min: [
        (self) => new Optional(least(self.items, compare)),
        (self, order) => new Optional(least(itemsOf(self), asOrder(order))),
      ],
      max: [
        (self) => new Optional(least(self.items, reversed(compare))),
        (self, order) => new Optional(least(itemsOf(self), reversed(asOrder(order)))),
      ],
      sum: (self) =>
        total(itemsOf(self), self.className === "DoubleStream" ? double(0) : self.className === "LongStream" ? 0n : 0),
      average: (self) => new Optional(self.size === 0 ? null : mean(itemsOf(self))),
      reduce: [
        (self, join) => new Optional(self.size === 0 ? null : fold(itemsOf(self).slice(1), self.items[0], join)),
        (self, start, join) => fold(itemsOf(self), start, join),
      ],
      collect: (self, collector) => collect(collector, itemsOf(self)),
      toList: (self) => new JavaList(itemsOf(self)),
      toArray: (self) =>
        new JavaList(itemsOf(self), `${self.className.slice(0, -"Stream".length).toLowerCase() || "def"}[]`),
    },
  }),
  javaClass({
    name: "IntStream",
    parents: ["Stream"],
    statics: { range: (from, to) => range(from, asInt(to)), rangeClosed: (from, to) => range(from, asInt(to) + 1) },
  }),
  javaClass({ name: "LongStream", parents: ["Stream"] }),
  javaClass({ name: "DoubleStream", parents: ["Stream"] }),
  javaClass({
    name: "Collectors",
    statics: {
      toList: () => toList,
      toSet: () => new Collector((items) => addAll(new JavaSet(), items)),
      toCollection: (create) => new Collector((items) => addAll(as(JavaCollection, asFunction(create)()), items)),
      toMap: [
        (key, value) => toMap(key, value, null, null),
        (key, value, merge) => toMap(key, value, merge, null),
        toMap,
      ],
      joining: [() => joining(""), joining, (separator, prefix, suffix) => joining(separator, prefix, suffix)],
      counting: () => new Collector((items) => BigInt(items.length)),
      groupingBy: [(key) => grouping(key, toList), grouping],
      mapping: (map, downstream) => new Collector((items) => collect(downstream, mapped(items, map))),
      partitioningBy: (test) =>
        new Collector(
          (items) =>
            new JavaMap(
              [false, true].map((side) => [side, new JavaList(items.filter((item) => asTest(test)(item) === side))]),
            ),
        ),
      summingInt: summing(0),
      summingLong: summing(0n),
      summingDouble: summing(double(0)),
      averagingInt: averaging,
      averagingLong: averaging,
      averagingDouble: averaging,
    },
  }),
];
