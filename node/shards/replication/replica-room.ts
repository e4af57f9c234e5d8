import { memoryShare } from "../../base/admission/curve.js";
import { ByteMeter } from "../../base/byte-meter.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { MIB } from "../../base/units.js";
import type { Append, AppendAnswer, Appended, ToReplica } from "./replica-actions.js";

/** Records are held as a frame, decoded, and on the writer's thread. */
const COPIES = 3;
const MAX_WINDOW_BYTES = 8 * MIB;

/**
 * Bounds what primaries send to this node's replicas. Nothing is refused, and nothing waits here: each answer tells its
 * primary how much it may have on the way, and the rest stays in the primary's log.
 */
export class ReplicaRoom {
  readonly meter = new ByteMeter();
  /** How many messages each busy copy has, by its allocation id. */
  readonly #busy = new Map<string, number>();

  constructor(private readonly memory: MemoryLedger) {}

  async during({ allocationId, records }: ToReplica & Append, work: () => Promise<Appended>): Promise<AppendAnswer> {
    const { memory } = this;
    const busy = this.#busy;
    const reservation = memory.charge("queues", COPIES * records.length);
    busy.set(allocationId, (busy.get(allocationId) ?? 0) + 1);
    try {
      const appended = await this.meter.during(records.length, work);
      const sharedBytes = (memoryShare(memory) * memory.capacityBytes) / 8 / COPIES;
      return { ...appended, windowBytes: Math.min(MAX_WINDOW_BYTES, Math.floor(sharedBytes / busy.size)) };
    } finally {
      reservation.release();
      const left = busy.get(allocationId)! - 1;
      if (left > 0) busy.set(allocationId, left);
      else busy.delete(allocationId);
    }
  }
}
