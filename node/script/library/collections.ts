import { as, asDouble, asFunction, asInt, asOrder, asString, asTest, compare, illegal, itemsOf } from "../casts.js";
import { allocateItems, meter, Thrown } from "../meter.js";
import {
  double,
  equals,
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  JavaSet,
  joinTexts,
  Lambda,
  toText,
  type Value,
} from "../values.js";
import { javaClass, type JavaClass } from "./java-class.js";
import { composed } from "./objects.js";

type Order = (a: Value, b: Value) => number;

/** Walks a copy, and removes from the original. */
class JavaIterator extends JavaObject {
  readonly className = "Iterator";
  readonly #items: Value[];
  #next = 0;
  #removed = 0;
  #removable = false;

  constructor(private readonly source: JavaCollection) {
    super();
    allocateItems(source.size);
    this.#items = itemsOf(source);
  }

  hasNext(): boolean {
    return this.#next < this.#items.length;
  }

  next(): Value {
    if (!this.hasNext()) throw new Thrown("NoSuchElementException", null);
    this.#removable = true;
    return this.#items[this.#next++];
  }

  remove(): void {
    if (!this.#removable) throw new Thrown("IllegalStateException", null);
    this.#removable = false;
    const index = this.#next - 1 - this.#removed++;
    let seen = 0;
    if (this.source instanceof JavaSet) this.source.map.delete(this.#items[this.#next - 1]);
    else this.source.removeIf(() => seen++ === index);
  }
}

export function addAll<Target extends JavaCollection>(target: Target, items: readonly Value[]): Target {
  for (const item of items) target.add(item);
  return target;
}

export function groupBy(items: readonly Value[], keyOf: Value): JavaMap {
  const groups = new JavaMap();
  for (const item of items) {
    const key = asFunction(keyOf)(item);
    if (!groups.has(key)) groups.set(key, new JavaList());
    as(JavaList, groups.get(key)).add(item);
  }
  return groups;
}

/** Nothing if there are no items. */
export function least(items: readonly Value[], order: Order): Value | undefined {
  return items.length === 0 ? undefined : items.reduce((best, item) => (order(item, best) < 0 ? item : best));
}

export const reversed =
  (order: Order): Order =>
  (a, b) =>
    order(b, a);

function existing(value: Value | undefined): Value {
  if (value === undefined) throw new Thrown("NoSuchElementException", null);
  return value;
}

function insert(list: JavaList, index: Value, inserted: readonly Value[]): void {
  const tail = list.items.splice(list.checked(asInt(index), list.size + 1));
  meter.spend(tail.length);
  addAll(list, inserted);
  for (const item of tail) list.items.push(item);
}

function removeAt(list: JavaList, index: number): Value {
  meter.spend(list.size / 8);
  return list.items.splice(list.checked(index), 1)[0];
}

function removeOne(self: JavaCollection, item: Value): boolean {
  if (self instanceof JavaSet) return self.has(item) && (self.map.delete(item), true);
  let found = false;
  return self.removeIf((each) => !found && (found = equals(each, item)));
}

const sort = (list: JavaList, order: Value): void => list.replace(itemsOf(list).sort(asOrder(order)));
const apply = (lambda: Value) => (item: Value) => asFunction(lambda)(item);
const sum = (items: Value[]): Value => double(items.reduce<number>((total, item) => total + asDouble(item), 0));
const first = (self: JavaCollection): Value | undefined => self.values().at(0);
const last = (self: JavaCollection): Value | undefined => self.values().at(-1);
const pollFirst = (self: JavaList): Value => (self.size === 0 ? null : removeAt(self, 0));
const by = (key: Value, order: Order): Lambda => composed((a, b) => order(apply(key)(a), apply(key)(b)));
const byKey = (key: Value): Lambda => by(key, compare);

function then(self: Lambda, next: Value): Lambda {
  return composed((a, b) => asOrder(self)(a, b) || asOrder(next)(a, b));
}

function nullsAt(side: number) {
  return (order: Value): Lambda =>
    composed((a, b) => (a === null || b === null ? side * (+(a === null) - +(b === null)) : asOrder(order)(a, b)));
}

/** A constructor takes nothing, a capacity or a collection; that of a sorted one may take a comparator. */
function collectionClass(name: string, parents: string[], create: (order: Value) => JavaCollection): JavaClass {
  const from = (source: Value): Value =>
    source instanceof Lambda ? create(source) : addAll(create(null), typeof source === "number" ? [] : itemsOf(source));
  return javaClass({ name, parents, statics: { new: [() => create(null), from] } });
}

const listOfAll = (...items: Value[]): Value => new JavaList(items);

export const COLLECTION_CLASSES = [
  javaClass<JavaIterator>({
    name: "Iterator",
    methods: { hasNext: (self) => self.hasNext(), next: (self) => self.next(), remove: (self) => self.remove() },
  }),
  javaClass<JavaCollection>({
    name: "Iterable",
    methods: {
      iterator: (self) => new JavaIterator(self),
      forEach: (self, action) => itemsOf(self).forEach(apply(action)),
      each: (self, action) => (itemsOf(self).forEach(apply(action)), self),
      eachWithIndex: (self, action) => (itemsOf(self).forEach((item, i) => asFunction(action)(item, i)), self),
      any: (self, test) => itemsOf(self).some(asTest(test)),
      every: (self, test) => itemsOf(self).every(asTest(test)),
      asList: (self) => new JavaList(itemsOf(self)),
      findResults: (self, map) =>
        new JavaList(
          itemsOf(self)
            .map(apply(map))
            .filter((item) => item !== null),
        ),
      groupBy: (self, key) => groupBy(itemsOf(self), key),
      join: (self, separator) => joinTexts(itemsOf(self).map(toText), asString(separator)),
      sum: [(self) => sum(itemsOf(self)), (self, map) => sum(itemsOf(self).map(apply(map)))],
    },
  }),
  javaClass<JavaCollection>({
    name: "Collection",
    parents: ["Iterable"],
    methods: {
      size: (self) => self.size,
      isEmpty: (self) => self.size === 0,
      add: (self, item) => self.add(item),
      addAll: (self, items) => self.size !== addAll(self, itemsOf(items)).size,
      clear: (self) => void self.removeIf(() => true),
      contains: (self, item) => self.has(item),
      containsAll: (self, items) => itemsOf(items).every((item) => self.has(item)),
      remove: removeOne,
      removeIf: (self, test) => self.removeIf(asTest(test)),
      removeAll: (self, items) => self.removeIf((item) => as(JavaCollection, items).has(item)),
      retainAll: (self, items) => self.removeIf((item) => !as(JavaCollection, items).has(item)),
      toArray: [
        (self) => new JavaList(itemsOf(self), "def[]"),
        (self, like) => new JavaList(itemsOf(self), as(JavaList, like).className),
      ],
      collect: (self, map) => new JavaList(itemsOf(self).map(apply(map))),
      find: (self, test) => itemsOf(self).find(asTest(test)),
      findAll: (self, test) => new JavaList(itemsOf(self).filter(asTest(test))),
      stream: (self) => new JavaList(itemsOf(self), "Stream"),
    },
  }),
  javaClass<JavaList>({
    name: "List",
    parents: ["Collection"],
    statics: {
      of: [() => listOfAll(), (a) => listOfAll(a), (a, b) => listOfAll(a, b), (a, b, c) => listOfAll(a, b, c)],
    },
    methods: {
      get: (self, index) => self.items[self.checked(asInt(index))],
      getLength: (self) => self.size,
      set: (self, index, item) => self.items.splice(self.checked(asInt(index)), 1, item)[0],
      add: (self, index, item) => insert(self, index, [item]),
      addAll: (self, index, items) => (insert(self, index, itemsOf(items)), true),
      remove: (self, index) => removeAt(self, asInt(index)),
      indexOf: (self, item) => self.indexOf(item),
      lastIndexOf: (self, item) => itemsOf(self).findLastIndex((each) => equals(each, item)),
      replaceAll: (self, map) => self.replace(itemsOf(self).map(apply(map))),
      sort,
      subList(self, from, to) {
        const end = self.checked(asInt(to), self.size + 1);
        return new JavaList(self.items.slice(self.checked(asInt(from), end + 1), end));
      },
      clone: (self) => new JavaList(itemsOf(self)),
    },
  }),
  javaClass<JavaList>({
    name: "Deque",
    parents: ["Queue"],
    methods: {
      addFirst: (self, item) => insert(self, 0, [item]),
      push: (self, item) => insert(self, 0, [item]),
      addLast: (self, item) => void self.add(item),
      getFirst: (self) => existing(first(self)),
      getLast: (self) => existing(last(self)),
      peekFirst: first,
      peekLast: last,
      pollFirst,
      pollLast: (self) => self.items.pop(),
      pop: (self) => (existing(first(self)), pollFirst(self)),
      removeFirst: (self) => (existing(first(self)), pollFirst(self)),
      removeLast: (self) => existing(self.items.pop()),
    },
  }),
  javaClass<JavaList>({
    name: "Queue",
    parents: ["Collection"],
    methods: { offer: (self, item) => self.add(item), peek: first, poll: pollFirst },
  }),
  javaClass({ name: "Set", parents: ["Collection"] }),
  javaClass<JavaSet>({
    name: "SortedSet",
    parents: ["Set"],
    methods: { first: (self) => existing(first(self)), last: (self) => existing(last(self)) },
  }),
  collectionClass("ArrayList", ["List"], () => new JavaList()),
  collectionClass("LinkedList", ["List", "Deque"], () => new JavaList([], "LinkedList")),
  collectionClass("ArrayDeque", ["Deque"], () => new JavaList([], "ArrayDeque")),
  collectionClass("HashSet", ["Set"], () => new JavaSet()),
  collectionClass("LinkedHashSet", ["HashSet"], () => new JavaSet(new JavaMap(), "LinkedHashSet")),
  collectionClass(
    "TreeSet",
    ["SortedSet"],
    (order) => new JavaSet(new JavaMap([], "TreeMap", asOrder(order)), "TreeSet"),
  ),
  javaClass<Lambda>({
    name: "Comparator",
    statics: {
      naturalOrder: () => composed(compare),
      reverseOrder: () => composed(reversed(compare)),
      comparing: [byKey, (key, order) => by(key, asOrder(order))],
      comparingInt: byKey,
      comparingLong: byKey,
      comparingDouble: (key) => by(key, (a, b) => compare(double(asDouble(a)), double(asDouble(b)))),
      nullsFirst: nullsAt(-1),
      nullsLast: nullsAt(1),
    },
    methods: {
      compare: (self, a, b) => self.call(a, b),
      reversed: (self) => composed(reversed(asOrder(self))),
      thenComparing: (self, next) => then(self, as(Lambda, next).arity === 1 ? byKey(next) : next),
    },
  }),
  javaClass({
    name: "Collections",
    statics: {
      emptyList: () => new JavaList(),
      emptySet: () => new JavaSet(),
      emptyMap: () => new JavaMap(),
      singleton: (item) => addAll(new JavaSet(), [item]),
      singletonList: (item) => new JavaList([item]),
      singletonMap: (key, value) => new JavaMap([[key, value]]),
      unmodifiableList: (list) => new JavaList(itemsOf(list)),
      unmodifiableSet: (set) => addAll(new JavaSet(), itemsOf(set)),
      unmodifiableMap: (map) => new JavaMap(as(JavaMap, map).entries()),
      nCopies(count, item) {
        if (asInt(count) < 0) throw illegal(`List length = ${asInt(count)}`);
        allocateItems(asInt(count));
        return new JavaList(Array.from({ length: asInt(count) }, () => item));
      },
      sort: [(list) => sort(as(JavaList, list), null), (list, order) => sort(as(JavaList, list), order)],
      reverse: (list) => as(JavaList, list).replace(itemsOf(list).reverse()),
      reverseOrder: [() => composed(reversed(compare)), (order) => composed(reversed(asOrder(order)))],
      min: [
        (items) => existing(least(itemsOf(items), compare)),
        (items, order) => existing(least(itemsOf(items), asOrder(order))),
      ],
      max: [
        (items) => existing(least(itemsOf(items), reversed(compare))),
        (items, order) => existing(least(itemsOf(items), reversed(asOrder(order)))),
      ],
      frequency: (items, item) => itemsOf(items).filter((each) => equals(each, item)).length,
      disjoint: (a, b) => !itemsOf(a).some((item) => as(JavaCollection, b).has(item)),
      swap(value, a, b) {
        const list = as(JavaList, value);
        const [i, j] = [list.checked(asInt(a)), list.checked(asInt(b))];
        [list.items[i], list.items[j]] = [list.items[j], list.items[i]];
      },
    },
  }),
  javaClass({
    name: "Arrays",
    statics: {
      asList: (array) => new JavaList(itemsOf(array)),
      stream: (array) => new JavaList(itemsOf(array), "Stream"),
      toString: (array: Value) => as(JavaList, array).text(),
      deepToString: (array) => as(JavaList, array).text(),
    },
  }),
];
