/**
 * V8 lets each thread's dead buffers reach 64 MiB before it looks for them, and an idle thread never does. It knows
 * nothing of the other threads or of the limit, so this collects for it when the room is needed. Only then:
 * unlike V8's own, a forced collection drops the hidden classes that have no instance just now, and with them the
 * optimized code of whatever uses short-lived objects. Compiling that again costs several times the collection.
 */
import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString, type HeapSpaceInfo } from "node:v8";
import { collectGarbage, collectYoungGarbage } from "../../base/collect-garbage.js";
import { MIB } from "../../base/units.js";

/** Collections that we ask for take at most about a tenth of a thread's time. */
const REST_PER_COLLECTION = 9;
const YOUNG_BUFFER_BYTES = 2 * MIB;

export interface GarbageLimits {
  /** How much may be dead. */
  readonly allowedBytes: number;
  /** Buffers that have grown by this much are collected without a rest. */
  readonly urgentBufferBytes: number;
  /** From this long after a collection, what it found alive counts as dead again. */
  readonly recheckMillis: number;
}

const youngGeneration = (): HeapSpaceInfo =>
  getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")!;

/** Without the young generation, which is as large whether it is full or empty. */
function heldBytes(heap = getHeapStatistics()): number {
  return heap.used_heap_size - youngGeneration().space_used_size + heap.external_memory;
}

export class Garbage {
  /** The least that the thread has held since the last collection, and since the last one that found it idle. */
  #floorBytes = heldBytes();
  #idleFloorBytes = this.#floorBytes;
  #bufferFloorBytes = Infinity;
  #collectedAt = 0;
  #restMillis = 0;

  limitTo({ allowedBytes, urgentBufferBytes, recheckMillis }: GarbageLimits, isIdle: boolean): void {
    const heap = getHeapStatistics();
    const held = heldBytes(heap);
    this.#bufferFloorBytes = Math.min(this.#bufferFloorBytes, heap.external_memory);
    const isUrgent = heap.external_memory - this.#bufferFloorBytes > urgentBufferBytes;
    this.#floorBytes = Math.min(this.#floorBytes, held);
    this.#idleFloorBytes = Math.min(this.#idleFloorBytes, held);
    const startedAt = performance.now();
    const rested = startedAt - this.#collectedAt;
    // What was alive at the last collection may have died since, without the thread growing at all.
    const floor = rested >= recheckMillis ? this.#idleFloorBytes : this.#floorBytes;
    if (!isUrgent && (held - floor <= allowedBytes || rested < this.#restMillis)) return;
    collectGarbage();
    this.#collectedAt = performance.now();
    this.#restMillis = REST_PER_COLLECTION * (this.#collectedAt - startedAt);
    const left = getHeapStatistics();
    this.#floorBytes = heldBytes(left);
    this.#bufferFloorBytes = left.external_memory;
    if (isIdle) this.#idleFloorBytes = this.#floorBytes;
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
    if (youngGeneration().space_size >= 2 * semiSpaceBytes === isStopped) return;
    isStopped = !isStopped;
    setFlagsFromString(`--semi-space-growth-factor=${isStopped ? 1 : 2}`);
  };
}

/**
 * The main thread makes few objects for the bytes that it moves. So its young generation fills slowly, and the dead
 * buffers in it would bring on a full collection first. Returns what to call now and then, to collect them.
 */
export function limitYoungBuffers(): () => void {
  let floorBytes = Infinity;
  return () => {
    const bytes = getHeapStatistics().external_memory;
    floorBytes = Math.min(floorBytes, bytes);
    if (bytes - floorBytes < YOUNG_BUFFER_BYTES) return;
    collectYoungGarbage();
    floorBytes = bytes;
  };
}

/** V8's defaults suit a browser's tab. These hold for every thread of the process. */
export function tuneCollector(hasRoom: boolean): void {
  // Little survives a young collection here, so waking helper threads for one costs more than it saves.
  setFlagsFromString("--no-parallel-scavenge");
  // A kind of request that pauses for a few collections would be compiled all over again.
  setFlagsFromString("--no-flush-bytecode");
  // A heap this small is otherwise collected whole every few hundred requests.
  if (hasRoom) setFlagsFromString("--heap-growing-percent=150");
}
