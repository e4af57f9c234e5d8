import { expectRepliesRead } from "../../base/admission/reply-room.js";
import type { MemoryLedger, Reservation } from "../../base/memory-ledger.js";
import { KIB } from "../../base/units.js";

/** A search that holds less than this is not worth a reservation. */
const UNCHARGED_BYTES = 256 * KIB;

/** What a coordinator keeps of its shards' replies while one search runs. */
export class HeldReplies {
  #bytes = 0;
  #reservation: Reservation | undefined;

  /** With `mayRefuse`, `add` throws a 429 if the node has no room. */
  constructor(
    private readonly memory: MemoryLedger,
    private readonly mayRefuse: boolean,
  ) {}

  add(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= UNCHARGED_BYTES) return;
    if (this.mayRefuse) expectRepliesRead(this.memory, bytes);
    const reservation = (this.#reservation ??= this.memory.charge(
      "aggregations",
      0,
      "the replies of a search's shards",
    ));
    if (this.mayRefuse && this.#bytes > reservation.bytes) reservation.grow(this.#bytes - reservation.bytes);
    else reservation.resize(this.#bytes);
  }

  remove(bytes: number): void {
    this.#bytes -= bytes;
    this.#reservation?.resize(this.#bytes);
  }

  release(): void {
    this.#reservation?.release();
  }
}
