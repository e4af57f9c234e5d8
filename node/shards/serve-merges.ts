import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { runMerge } from "../engine/merge/merge-job.js";
import { compressRun } from "../engine/segment/early-compression.js";
import { buffersOf } from "./merge-workers.js";
import { reshardSegment, type ReshardJob } from "./reshard-segment.js";
import { compress, merge } from "./writer-actions.js";

/** Makes this thread a merge worker. */
export function serveMerges(main: Channel, disk: Disk, memory: MemoryLedger): void {
  main.handle(merge, (job, transfer) => {
    const result = "reshard" in job ? reshardSegment(disk, job as ReshardJob, memory) : runMerge(disk, job, memory);
    transfer.push(...buffersOf(result));
    return result;
  });
  main.handle(compress, (job, transfer) => {
    const result = compressRun(job);
    transfer.push(result.blocks.buffer as ArrayBuffer);
    return result;
  });
}
