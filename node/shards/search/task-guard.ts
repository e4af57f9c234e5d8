import type { Channel } from "../../base/channel.js";
import { stoppedBy } from "../../base/checkpoint.js";
import type { Clock } from "../../base/clock.js";
import { collectGarbage } from "../../base/collect-garbage.js";
import { TrawlError } from "../../base/errors.js";
import type { MemoryLedger, Reservation } from "../../base/memory-ledger.js";
import { withScratch } from "../../kernels/heap.js";
import { Deadline } from "../../search/deadline.js";
import { QueryBudget, withBudget } from "../../search/query-budget.js";
import { shareTaskTable } from "./search-tasks.js";
import { needsLane, searchShares, TaskTable } from "./task-table.js";

/** Of a search's limit. If a collection lets it grow by less, it is refused, and does not crawl on a MiB at a time. */
const LEAST_GAIN = 1 / 16;

/** A worker's side of `SearchRunner`: runs a task within its budget, for as long as it is not cancelled. */
export class TaskGuard {
  #table = TaskTable.create(1);
  readonly #shares: ReturnType<typeof searchShares>;

  constructor(
    channel: Channel,
    private readonly clock: Clock,
    private readonly memory: MemoryLedger,
  ) {
    this.#shares = searchShares(memory.capacityBytes);
    channel.handle(shareTaskTable, (words) => void (this.#table = new TaskTable(words)));
  }

  /** `at` is a time of `clock.elapsed`. */
  deadline(flag: number, at: number): Deadline {
    return new Deadline(this.clock, at, this.#table.cancellation(flag));
  }

  /** `task` gets a deadline that only cancellation ends. However it ends, all its memory is given back. */
  run<Result>(flag: number, task: (untimed: Deadline) => Result): Result {
    const { smallBytes, limitBytes } = this.#shares;
    const untimed = this.deadline(flag, Infinity);
    untimed.check();
    let reservation: Reservation | undefined;
    let collectsFrom = smallBytes;
    const cover = (bytes: number): boolean => {
      if (bytes > smallBytes && !this.#table.takeLane(flag)) throw needsLane();
      reservation ??= this.memory.charge("aggregations", 0, "search");
      if (grows(reservation, bytes)) return true;
      // The ledger goes by the process's size too. Its own collections are rationed, but this one may save the search.
      if (bytes > collectsFrom) {
        collectsFrom = bytes + LEAST_GAIN * limitBytes;
        this.#collect();
        if (grows(reservation, bytes)) return true;
      }
      // What is missing may be held by a large task, and then it is worth waiting for its end.
      if (!this.#table.takeLane(flag)) throw needsLane();
      return false;
    };
    const budget = new QueryBudget({ limitBytes, cover });
    try {
      return withBudget(budget, () => stoppedBy(untimed, () => withScratch(() => task(untimed), budget)));
    } finally {
      const wasLarge = reservation !== undefined && reservation.bytes > smallBytes;
      reservation?.release();
      // The lane's next holder may run on another thread, which cannot collect for this one.
      if (wasLarge) this.#collect();
    }
  }

  #collect(): void {
    if (this.memory.residentBytes === 0) return;
    collectGarbage();
    this.memory.sample();
  }
}

function grows(reservation: Reservation, bytes: number): boolean {
  try {
    reservation.grow(bytes - reservation.bytes);
    return true;
  } catch (error) {
    if (error instanceof TrawlError && error.status === 429) return false;
    throw error;
  }
}
