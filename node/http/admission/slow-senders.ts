import type { Clock } from "../../base/clock.js";
import { KIB } from "../../base/units.js";

export interface Sender {
  /** Of its connection. */
  readonly socket: { readonly bytesRead: number };
  /** While the node chooses not to read, no time counts against the sender. */
  isPaused: boolean;
  /** Hears what each tick has brought. */
  onTick?(bytes: number): void;
  onLate(): void;
}

export const MIN_BYTES_PER_SECOND = KIB;
const TICK_MILLIS = 250;

/**
 * The deadline for request bodies. A sender starts with `timeoutMillis` in hand, spends it as time passes, and earns
 * it back with bytes. So both silence and a trickle run out. Ticks are counted, and not time, so that a pause of this
 * process is not held against anyone.
 */
export class SlowSenders {
  readonly #accounts = new Map<Sender, { millis: number; bytesRead: number }>();
  #isTicking = false;

  constructor(
    readonly timeoutMillis: number,
    private readonly clock: Clock,
  ) {}

  watch(sender: Sender): void {
    this.#accounts.set(sender, { millis: this.timeoutMillis, bytesRead: sender.socket.bytesRead });
    if (!this.#isTicking) this.clock.after(TICK_MILLIS, () => this.#tick());
    this.#isTicking = true;
  }

  forget(sender: Sender): void {
    this.#accounts.delete(sender);
  }

  #tick(): void {
    for (const [sender, account] of this.#accounts) {
      const bytes = sender.socket.bytesRead - account.bytesRead;
      account.bytesRead += bytes;
      if (sender.isPaused) continue;
      const earned = (1000 * bytes) / MIN_BYTES_PER_SECOND;
      account.millis = Math.min(this.timeoutMillis, account.millis - TICK_MILLIS + earned);
      if (account.millis >= 0) sender.onTick?.(bytes);
      else {
        this.forget(sender);
        sender.onLate();
      }
    }
    this.#isTicking = this.#accounts.size > 0;
    if (this.#isTicking) this.clock.after(TICK_MILLIS, () => this.#tick());
  }
}
