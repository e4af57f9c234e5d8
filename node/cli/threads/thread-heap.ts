/** Each thread has a heap of its own, which only it can measure. */
import { getHeapStatistics } from "node:v8";
import { defineAction } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";

export interface HeapSizes {
  readonly usedBytes: number;
  readonly committedBytes: number;
  readonly limitBytes: number;
}

// Notifications rather than a call, which would count as the worker's load.
const measureHeap = defineAction<undefined, void>("heap/measure");
const heapMeasured = defineAction<HeapSizes, void>("heap/measured");

export function ownHeap(): HeapSizes {
  const heap = getHeapStatistics();
  return {
    usedBytes: heap.used_heap_size,
    committedBytes: heap.total_heap_size,
    limitBytes: heap.heap_size_limit,
  };
}

/** For a worker: reports its heap now, and whenever it is asked. */
export function reportHeap(main: Channel): void {
  const report = (): void => main.notify(heapMeasured, ownHeap());
  main.handle(measureHeap, report);
  report();
}

/** A worker's heap, as the main thread knows it. */
export class WorkerHeap {
  latest: HeapSizes | undefined;
  #update: Promise<void> | undefined;
  #arrived: (() => void) | undefined;

  constructor(private readonly worker: Channel) {
    worker.handle(heapMeasured, (sizes) => {
      this.latest = sizes;
      this.#update = undefined;
      this.#arrived?.();
    });
  }

  /** Resolves once `latest` is new, which takes as long as the worker's current job. */
  update(): Promise<void> {
    return (this.#update ??= new Promise((resolve) => {
      this.#arrived = resolve;
      this.worker.notify(measureHeap, undefined);
    }));
  }
}
