/**
 * What a node's main thread and its search workers share about running tasks. Workers are sent it once, because
 * sharing a buffer with each task would cost more than the rest of its message.
 */
import { TrawlError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";

/** The most search tasks that may be running or waiting on one node. */
export const MAX_TASKS = 4096;

// Each task has a word that cancels it and one that says whether it holds a lane. The last word counts the free lanes.
const LANES = MAX_TASKS;
const FREE_LANES = 2 * MAX_TASKS;

/** What a task throws when it needs a lane and none is free. It never reaches a client. */
export const NEEDS_LANE = "needs_lane";

/** How a ledger's capacity is shared among searches. */
export function searchShares(capacityBytes: number): { smallBytes: number; limitBytes: number; lanes: number } {
  const shared = Math.floor(0.8 * capacityBytes);
  const limitBytes = Math.min(shared, 1024 * MIB);
  return { smallBytes: Math.min(capacityBytes / 12, 128 * MIB), limitBytes, lanes: Math.floor(shared / limitBytes) };
}

export function needsLane(): TrawlError {
  return new TrawlError(429, NEEDS_LANE, "the search waits for a larger one to end");
}

export function searchCancelled(): TrawlError {
  return new TrawlError(400, "task_cancelled_exception", "the search was cancelled");
}

/** A task is known by its `flag`, a number below `MAX_TASKS`. A lane is the right to more memory than a small task's. */
export class TaskTable {
  constructor(readonly words: Int32Array) {}

  static create(lanes: number): TaskTable {
    const words = new Int32Array(new SharedArrayBuffer((FREE_LANES + 1) * Int32Array.BYTES_PER_ELEMENT));
    words[FREE_LANES] = lanes;
    return new TaskTable(words);
  }

  setCancelled(flag: number, cancelled: boolean): void {
    Atomics.store(this.words, flag, Number(cancelled));
  }

  /** For a `Deadline`. */
  cancellation(flag: number): Int32Array {
    return this.words.subarray(flag, flag + 1);
  }

  /** Whether the task has a lane now. */
  takeLane(flag: number): boolean {
    while (Atomics.load(this.words, LANES + flag) === 0) {
      const free = Atomics.load(this.words, FREE_LANES);
      if (free === 0) return false;
      if (Atomics.compareExchange(this.words, FREE_LANES, free, free - 1) === free) this.words[LANES + flag] = 1;
    }
    return true;
  }

  /** Whether the task had a lane, which then goes to `heir`, or else becomes free. */
  leaveLane(flag: number, heir: number | undefined): boolean {
    if (Atomics.exchange(this.words, LANES + flag, 0) === 0) return false;
    Atomics.add(this.words, heir === undefined ? FREE_LANES : LANES + heir, 1);
    return true;
  }
}
