import type { ServerResponse } from "node:http";
import { memoryShare } from "../../base/admission/curve.js";
import type { Cancel, Clock } from "../../base/clock.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { KIB } from "../../base/units.js";

/** The kernel takes a smaller reply at once. */
const MIN_CHARGED_BYTES = 32 * KIB;
const GRACE_MILLIS = 3000;
const CHECK_MILLIS = 500;
/** Of the ledger: what slow readers may keep when memory is short. */
const KEPT_PART = 1 / 8;

/** Replies that their clients have not read yet. They are charged until they are written. */
export class UnreadReplies {
  /** Oldest first. */
  readonly #replies = new Map<ServerResponse, { readonly bytes: number; readonly since: number }>();
  #cancelCheck: Cancel | undefined;

  constructor(
    private readonly timeoutMillis: number,
    private readonly memory: MemoryLedger,
    private readonly clock: Clock,
  ) {}

  add(response: ServerResponse, bytes: number): void {
    const { socket } = response.req;
    if (bytes < MIN_CHARGED_BYTES || socket.destroyed) return;
    const reservation = this.memory.charge("replies", bytes);
    const forget = (): void => {
      reservation.release();
      this.#replies.delete(response);
      response.off("finish", forget);
      socket.off("close", forget).setTimeout(0);
    };
    // A pipelined response that has not had its turn hears nothing of its connection's end.
    socket.setMaxListeners(0).once("close", forget);
    response.once("finish", forget);
    // This timer knows whether a write is making progress. The HTTP server hangs up when it fires.
    socket.setTimeout(this.timeoutMillis);
    this.#replies.set(response, { bytes, since: this.clock.elapsed() });
    this.#cancelCheck ??= this.clock.after(CHECK_MILLIS, () => this.#check());
  }

  #check(): void {
    let bytes = 0;
    for (const reply of this.#replies.values()) bytes += reply.bytes;
    const keptBytes = memoryShare(this.memory) < 1 ? KEPT_PART * this.memory.capacityBytes : Infinity;
    for (const [response, reply] of this.#replies) {
      if (bytes <= keptBytes || this.clock.elapsed() - reply.since < GRACE_MILLIS) break;
      bytes -= reply.bytes;
      response.req.socket.destroy();
    }
    this.#cancelCheck = this.#replies.size > 0 ? this.clock.after(CHECK_MILLIS, () => this.#check()) : undefined;
  }
}
