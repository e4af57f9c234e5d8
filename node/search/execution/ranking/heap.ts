/** Binary heaps in plain arrays. The item that `compare` puts last is at the top, index 0. */
type Compare<T> = (a: T, b: T) => number;

export function heapify<T>(items: T[], compare: Compare<T>): void {
  for (let i = (items.length >> 1) - 1; i >= 0; i--) sink(items, i, items[i], compare);
}

export function replaceTop<T>(heap: T[], item: T, compare: Compare<T>): void {
  sink(heap, 0, item, compare);
}

export function popTop<T>(heap: T[], compare: Compare<T>): T {
  const top = heap[0];
  const last = heap.pop()!;
  if (heap.length > 0) sink(heap, 0, last, compare);
  return top;
}

function sink<T>(heap: T[], hole: number, item: T, compare: Compare<T>): void {
  for (let child = 2 * hole + 1; child < heap.length; child = 2 * hole + 1) {
    if (child + 1 < heap.length && compare(heap[child + 1], heap[child]) > 0) child++;
    if (compare(heap[child], item) <= 0) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = item;
}
