import type { MemoryLedger, Reservation } from "../memory-ledger.js";
import { memoryShare } from "./curve.js";

export interface WindowLimits {
  /** What running requests may hold together while memory is plentiful. */
  readonly windowBytes: () => number;
  /** How many may run at once. */
  readonly slots?: () => number;
}

/** The room that one running request has. */
export interface Place {
  readonly reservation: Reservation;
}

/** Of `memory.limit`. Past it even the one request that a window is always allowed must wait. */
const LAST_RESORT = 0.95;

/**
 * The requests of one kind that are running. The window narrows along the cosine curve as memory fills.
 *
 * One request at a time may stand outside it. So one that is larger than the window runs without stopping the small
 * ones, and requests that grow cannot fill the window and then all wait for each other.
 */
export class WorkWindow {
  running = 0;
  bytes = 0;
  #outsider: Place | undefined;

  constructor(
    private readonly limits: WindowLimits,
    private readonly memory: MemoryLedger,
  ) {}

  isLarge(bytes: number): boolean {
    return bytes > this.limits.windowBytes() / 2;
  }

  /** Room for a new request, if there is any. */
  open(bytes: number): Place | undefined {
    const { memory, limits, running } = this;
    if (running > 0 && limits.slots && running >= limits.slots() * memoryShare(memory)) return undefined;
    const isInside = this.#fits(bytes, running === 0);
    if (!isInside && !(this.isLarge(bytes) && !this.#outsider && bytes <= memory.availableBytes())) return undefined;
    const place = { reservation: memory.charge("request_bodies", bytes) };
    if (!isInside) this.#outsider = place;
    this.running++;
    this.bytes += bytes;
    return place;
  }

  /** Tells whether there was room. There always is for a smaller size. */
  resize(place: Place, bytes: number): boolean {
    const more = bytes - place.reservation.bytes;
    const isOutside = place === this.#outsider;
    if (more > 0 && (isOutside || !this.#fits(more, this.running === 1 && !this.isLarge(bytes)))) {
      if ((this.#outsider && !isOutside) || more > this.memory.availableBytes()) return false;
      this.#outsider = place;
    } else if (isOutside && this.#insideBytes + bytes <= this.limits.windowBytes()) {
      this.#outsider = undefined;
    }
    this.bytes += more;
    place.reservation.resize(bytes);
    return true;
  }

  close(place: Place): void {
    if (place === this.#outsider) this.#outsider = undefined;
    this.running--;
    this.bytes -= place.reservation.bytes;
    place.reservation.release();
  }

  get #insideBytes(): number {
    return this.bytes - (this.#outsider?.reservation.bytes ?? 0);
  }

  /** Each kind of work keeps one request going, however much of the ledger the other kinds have taken. */
  #fits(bytes: number, isAlone: boolean): boolean {
    const { memory } = this;
    if (isAlone && !this.isLarge(bytes)) return memory.residentBytes + bytes <= LAST_RESORT * memory.limitBytes;
    const windowBytes = this.limits.windowBytes() * memoryShare(memory);
    return this.#insideBytes + bytes <= windowBytes && bytes <= memory.availableBytes();
  }
}
