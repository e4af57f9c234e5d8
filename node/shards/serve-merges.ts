import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { runMerge } from "../engine/merge/merge-job.js";
import { buffersOf } from "./merge-workers.js";
import { reshardSegment, type ReshardJob } from "./reshard-segment.js";
import { merge } from "./writer-actions.js";

/** Makes this thread a merge worker. */
export function serveMerges(main: Channel, disk: Disk, memory: MemoryLedger): void {
  main.handle(merge, (job, transfer) => {
    const result = "reshard" in job ? reshardSegment(disk, job as ReshardJob, memory) : runMerge(disk, job, memory);
    transfer.push(...buffersOf(result));
    return result;
  });
}
