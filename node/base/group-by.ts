/** Keeps the order in which keys first appear. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function describeGroups<Item, Description>(
  items: readonly Item[],
  keyOf: (item: Item) => string | number,
  describe: (group: readonly Item[]) => Description,
): Record<string, Description> {
  return Object.fromEntries(Array.from(groupBy(items, keyOf), ([key, group]) => [key, describe(group)]));
}
