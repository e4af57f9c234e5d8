/**
 * V8 lets each thread's dead buffers reach 64 MiB before it looks for them, and an idle thread never does. It knows
 * nothing of the other threads or of the limit, so this collects for it when the room is needed.
 */
import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from "node:v8";
import { collectGarbage } from "../../base/collect-garbage.js";

/** Collections that we ask for take at most about a tenth of a thread's time. */
const REST_PER_COLLECTION = 9;

function heldBytes(): number {
  const heap = getHeapStatistics();
  return heap.used_heap_size + heap.external_memory;
}

export class Garbage {
  /** The least that the thread has held since the last collection. */
  #floorBytes = heldBytes();
  #restUntil = 0;

  /** Collects if the thread has grown by more than `allowedBytes`, and says whether it did. */
  limitTo(allowedBytes: number): boolean {
    const held = heldBytes();
    this.#floorBytes = Math.min(this.#floorBytes, held);
    const startedAt = performance.now();
    if (held - this.#floorBytes <= allowedBytes || startedAt < this.#restUntil) return false;
    collectGarbage();
    const endedAt = performance.now();
    this.#restUntil = endedAt + REST_PER_COLLECTION * (endedAt - startedAt);
    this.#floorBytes = heldBytes();
    return true;
  }
}

/**
 * The main thread's young generation has its bound before any of our code runs, and Node.js 24 sets it at 128 MiB.
 * Returns what to call now and then, to stop its growth at `semiSpaceBytes`. That stops the workers' too, so it is for
 * tight limits only.
 */
export function boundYoungGeneration(semiSpaceBytes: number): () => void {
  let isStopped = false;
  return () => {
    const { space_size: bytes } = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")!;
    if (bytes >= 2 * semiSpaceBytes === isStopped) return;
    isStopped = !isStopped;
    setFlagsFromString(`--semi-space-growth-factor=${isStopped ? 1 : 2}`);
  };
}
