import type { Cancel, Clock } from "../base/clock.js";

export interface Watched {
  /** Whether anything is expected from the other end. */
  isWaiting(): boolean;
  ping(): void;
  giveUp(reason: string): void;
}

const TICKS = 10;
const TICKS_BEFORE_PING = 2;

/**
 * Notices a connection whose packets are dropped, which TCP would go on resending for a quarter of an hour. It counts
 * ticks and not time, so a pause of this process is not held against the other.
 */
export class SilenceWatch {
  #silentTicks = 0;
  #cancelTick: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly patienceMillis: number,
    private readonly watched: Watched,
  ) {}

  /** It stops by itself once nothing is expected. */
  start(): void {
    this.#cancelTick ??= this.clock.after(this.patienceMillis / TICKS, () => this.#tick());
  }

  heard(): void {
    this.#silentTicks = 0;
  }

  stop(): void {
    this.#cancelTick?.();
    this.#cancelTick = undefined;
    this.#silentTicks = 0;
  }

  #tick(): void {
    this.#cancelTick = undefined;
    if (!this.watched.isWaiting()) return this.stop();
    if (++this.#silentTicks > TICKS) return this.watched.giveUp(`it was silent for [${this.patienceMillis}ms]`);
    if (this.#silentTicks === TICKS_BEFORE_PING) this.watched.ping();
    this.start();
  }
}
