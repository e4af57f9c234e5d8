export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function sumBy<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
