import { Gate, type GateStats, type Ticket } from "../base/admission/gate.js";
import { Overloaded } from "../base/admission/overloaded.js";
import { ByteMeter } from "../base/byte-meter.js";
import type { Cancel, Clock } from "../base/clock.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { KIB } from "../base/units.js";
import { onAbort } from "../base/on-abort.js";
import type { RoomRequest, WriteShardRequest } from "./shard-actions.js";

/** A batch is held as a frame, decoded, on the writer's thread, and as log records. */
const COPIES = 4;
const FIXED_BYTES = 4 * KIB;
/** After this long, room whose batch has not come is given to others. */
const PROMISE_MILLIS = 10_000;

const costOf = (batchBytes: number): number => FIXED_BYTES + COPIES * batchBytes;

/**
 * Bounds the batches that other nodes have this node's primaries hold, from arrival until the replicas have them too.
 * A batch that finds no room waits on its coordinator, where it keeps that node's own gate shut and so slows the client.
 */
export class PrimaryRoom {
  readonly limitBytes: number;
  readonly meter = new ByteMeter();
  readonly #gate: Gate;
  readonly #promised = new Map<number, { readonly ticket: Ticket; readonly cancelExpiry: Cancel }>();
  #lastId = 0;

  constructor(
    memory: MemoryLedger,
    private readonly clock: Clock,
  ) {
    this.limitBytes = Math.floor(memory.capacityBytes / 6);
    this.#gate = new Gate({ name: "batches", windowBytes: () => this.limitBytes }, memory, clock);
  }

  /** Waits until there is room, with the coordinators taking turns. It never refuses. */
  async reserve({ nodeId, batchBytes }: RoomRequest, signal: AbortSignal | undefined): Promise<number> {
    const ticket = this.#gate.enter({ flow: nodeId, bytes: costOf(batchBytes), waitingBytes: KIB });
    const stopListening = signal && onAbort(signal, () => ticket.release());
    try {
      await ticket.turn;
    } finally {
      stopListening?.();
    }
    const id = ++this.#lastId;
    const cancelExpiry = this.clock.after(PROMISE_MILLIS, () => this.#redeem(id)?.release());
    this.#promised.set(id, { ticket, cancelExpiry });
    return id;
  }

  /** Does `work` in the room that the request names, or in any that is free. Otherwise it refuses, having done nothing. */
  async during<Result>({ batch, room }: WriteShardRequest, work: () => Promise<Result>): Promise<Result> {
    if (room === "local") return this.meter.during(batch.length, work);
    const ticket = (room === undefined ? undefined : this.#redeem(room)) ?? this.#gate.tryEnter(costOf(batch.length));
    if (!ticket) {
      this.meter.rejections++;
      throw new Overloaded("the primary's node has no room for the batch now");
    }
    try {
      return await this.meter.during(batch.length, work);
    } finally {
      ticket.release();
    }
  }

  stats(): GateStats {
    return this.#gate.stats();
  }

  #redeem(id: number): Ticket | undefined {
    const promise = this.#promised.get(id);
    this.#promised.delete(id);
    promise?.cancelExpiry();
    return promise?.ticket;
  }
}
