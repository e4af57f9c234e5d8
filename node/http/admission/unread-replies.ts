import type { ServerResponse } from "node:http";
import { expectReply, LARGE_REPLY_BYTES, replyAllowance } from "../../base/admission/reply-room.js";
import type { Clock } from "../../base/clock.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";

/** When memory is short, this takes the place of `http.write_timeout`. */
const SHORT_TIMEOUT_MILLIS = 5000;
const CHECK_MILLIS = 500;

/** Replies that their clients have not read yet. They are charged until they are written. */
export class UnreadReplies {
  /** Oldest first. */
  readonly #replies = new Map<ServerResponse, { readonly bytes: number; isHurried: boolean }>();
  #isChecking = false;

  constructor(
    private readonly timeoutMillis: number,
    private readonly memory: MemoryLedger,
    private readonly clock: Clock,
  ) {}

  /** Throws a 429 unless there is room for one more. */
  expect(bytes: number): void {
    expectReply(this.memory, bytes);
  }

  add(response: ServerResponse, bytes: number): void {
    const { socket } = response.req;
    if (bytes < LARGE_REPLY_BYTES || socket.destroyed) return;
    const reservation = this.memory.charge("replies", bytes);
    const forget = (): void => {
      reservation.release();
      this.#replies.delete(response);
      response.off("finish", forget);
      socket.off("close", forget).setTimeout(0);
    };
    socket.once("close", forget);
    response.once("finish", forget);
    // This timer knows whether a write is making progress. The HTTP server hangs up when it fires.
    socket.setTimeout(this.timeoutMillis);
    this.#replies.set(response, { bytes, isHurried: false });
    if (!this.#isChecking) this.clock.after(CHECK_MILLIS, () => this.#check());
    this.#isChecking = true;
  }

  #check(): void {
    let bytes = 0;
    for (const reply of this.#replies.values()) bytes += reply.bytes;
    const keptBytes = replyAllowance(this.memory);
    for (const [response, reply] of this.#replies) {
      if (bytes <= keptBytes) break;
      bytes -= reply.bytes;
      if (!reply.isHurried) response.req.socket.setTimeout(Math.min(SHORT_TIMEOUT_MILLIS, this.timeoutMillis));
      reply.isHurried = true;
    }
    this.#isChecking = this.#replies.size > 0;
    if (this.#isChecking) this.clock.after(CHECK_MILLIS, () => this.#check());
  }
}
