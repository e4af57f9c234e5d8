/**
 * A thread that is inside one long job cannot answer the watchdog, so its loops count here instead. A thread whose
 * count stands still is hung.
 */
let counter: Int32Array = new Int32Array(1);

export function noteProgress(): void {
  counter[0]++;
}

/** From now on this thread counts in `cell[0]`, where another can see it. */
export function countProgressIn(cell: Int32Array): void {
  counter = cell;
}
