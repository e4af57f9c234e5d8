import type { Clock } from "../clock.js";
import { TrawlError } from "../errors.js";
import type { MemoryLedger, Reservation } from "../memory-ledger.js";
import { formatBytes } from "../units.js";
import { admittedShare, type Watermarks } from "./curve.js";
import { DrainRate } from "./drain-rate.js";
import { FairQueue, type Queued } from "./fair-queue.js";
import { Overloaded } from "./overloaded.js";
import { WorkWindow, type Place, type WindowLimits } from "./work-window.js";

export interface QueueLimits {
  /** What waiting requests may hold together. */
  readonly bytes: number;
  /** Between these expected waits, the share of arrivals that may join falls from all to none. */
  readonly waitMillis: Watermarks;
  readonly maxWaitMillis: number;
}

export interface GateLimits extends WindowLimits {
  /** Plural, for errors. */
  readonly name: string;
  /** Without it, everyone may wait, and for any time. */
  readonly queue?: QueueLimits;
}

export interface Claim extends Queued {
  /** What the request holds even while it waits. */
  readonly waitingBytes: number;
}

/** One request's place at a gate, from its arrival until `release`. */
export interface Ticket {
  /** Settles when it may start, or has waited too long. Nothing if it may start at once. */
  readonly turn: Promise<void> | undefined;
  readonly bytes: number;
  /** Returns a promise if it must wait for room, as for its turn. Call it only while the ticket waits for nothing. */
  resize(bytes: number): Promise<void> | undefined;
  /** A ticket that still waits fails. Only the first call counts. */
  release(): void;
}

export interface GateStats {
  readonly running: number;
  readonly waiting: number;
  readonly bytes: number;
  /** Of the arrivals, as last worked out. */
  readonly admittedShare: number;
  readonly admitted: number;
  readonly delayed: number;
  readonly rejected: number;
}

interface Holder {
  place?: Place;
  waiter?: Waiter;
  isReleased?: boolean;
  /** In all its waits that have ended. */
  waitedMillis?: number;
}

interface Waiter extends Claim {
  readonly holder: Holder;
  /** As if all its waits had been one. */
  readonly since: number;
  readonly resolve: () => void;
  readonly reject: (error: TrawlError) => void;
}

/** Other threads free memory without telling anyone. */
const RECHECK_MILLIS = 25;
const QUEUE_FILL: Watermarks = { low: 0.5, high: 1 };
const MAX_RETRY_AFTER_SECONDS = 30;

const abandoned = (): TrawlError => new TrawlError(400, "task_cancelled_exception", "the request was abandoned");

/** Lets requests of one kind start while there is room, makes the rest wait fairly, and refuses what cannot wait. */
export class Gate {
  readonly #window: WorkWindow;
  /** Each is also in one of the two queues. */
  readonly #waiters = new Set<Waiter>();
  readonly #ordinary = new FairQueue<Waiter>();
  /** Those that may stand outside the window, the large and the growing, and so must not hold up the others. */
  readonly #oversized = new Set<Waiter>();
  readonly #rate = new DrainRate();
  readonly #waiting: Reservation;
  readonly #counts = { admitted: 0, delayed: 0, rejected: 0 };
  #share = 1;
  #credit = 0;
  #isRecheckDue = false;

  constructor(
    private readonly limits: GateLimits,
    private readonly memory: MemoryLedger,
    private readonly clock: Clock,
  ) {
    this.#window = new WorkWindow(limits, memory);
    this.#waiting = memory.charge("queues", 0);
  }

  /** Throws `Overloaded` if the request may neither start nor wait. */
  enter(claim: Claim): Ticket {
    if (this.limits.queue && this.memory.isShedding) throw this.#refusal("the node is sick and sheds load", 5000);
    const holder: Holder = { place: this.#start(claim.bytes) };
    if (holder.place) return this.#ticket(holder, undefined);
    this.#checkMayWait(claim);
    this.#counts.delayed++;
    return this.#ticket(holder, this.#wait(holder, claim));
  }

  /** A ticket only if the request may start at once. */
  tryEnter(bytes: number): Ticket | undefined {
    const place = this.#start(bytes);
    return place && this.#ticket({ place }, undefined);
  }

  stats(): GateStats {
    const { running, bytes } = this.#window;
    const waiting = this.#waiters.size;
    return { running, waiting, bytes, admittedShare: waiting === 0 ? 1 : this.#share, ...this.#counts };
  }

  #start(bytes: number): Place | undefined {
    const isBehind = !this.#ordinary.isEmpty || (this.#oversized.size > 0 && this.#window.isLarge(bytes));
    const place = isBehind ? undefined : this.#window.open(bytes);
    if (place) this.#counts.admitted++;
    return place;
  }

  #ticket(holder: Holder, turn: Promise<void> | undefined): Ticket {
    return new GateTicket(
      holder,
      turn,
      (bytes) => this.#resize(holder, bytes),
      () => this.#release(holder),
    );
  }

  #resize(holder: Holder, bytes: number): Promise<void> | undefined {
    if (holder.isReleased) return Promise.reject(abandoned());
    if (!this.#window.resize(holder.place!, bytes)) return this.#wait(holder, { flow: "", bytes, waitingBytes: 0 });
    this.#advance();
    return undefined;
  }

  #release(holder: Holder): void {
    if (holder.isReleased) return;
    holder.isReleased = true;
    if (holder.waiter) this.#dismiss(holder.waiter, abandoned());
    if (holder.place) this.#window.close(holder.place);
    this.#advance();
  }

  /** It goes by the wait that lies ahead. The age of the queue's head would lag, and make the share swing. */
  #checkMayWait(claim: Claim): void {
    const { queue } = this.limits;
    if (!queue) return;
    this.#noteTime();
    const isLarge = this.#window.isLarge(claim.bytes);
    let aheadBytes = isLarge ? 0 : this.#ordinary.bytesAhead(claim);
    if (isLarge) for (const waiter of this.#oversized) aheadBytes += waiter.bytes;
    const waitMillis = this.#rate.millisFor(aheadBytes, claim.bytes);
    const fill = (this.#waiting.bytes + claim.waitingBytes) / queue.bytes;
    // Those who have filled the queue are refused first.
    const ownFill = fill >= 1 || isLarge ? fill : (fill * aheadBytes) / Math.max(1, this.#ordinary.bytes);
    this.#share = Math.min(admittedShare(waitMillis, queue.waitMillis), admittedShare(ownFill, QUEUE_FILL));
    if (this.#share === 1) return;
    // Carrying the remainder spreads refusals more evenly than chance would.
    this.#credit += this.#share;
    if (this.#credit >= 1) return void this.#credit--;
    throw this.#refusal(`the wait would be [${Math.round(waitMillis)}ms]`, waitMillis);
  }

  #wait(holder: Holder, claim: Claim): Promise<void> {
    return new Promise((resolve, reject) => {
      const since = this.#noteTime() - (holder.waitedMillis ?? 0);
      const waiter = (holder.waiter = { ...claim, holder, since, resolve, reject });
      this.#waiters.add(waiter);
      this.#waiting.growAnyway(claim.waitingBytes);
      if (holder.place || this.#window.isLarge(claim.bytes)) this.#oversized.add(waiter);
      else this.#ordinary.add(waiter);
      this.#scheduleRecheck();
    });
  }

  #advance(): void {
    if (this.#waiters.size === 0) return;
    // What is half read holds memory already, so it goes before what is new.
    for (const waiter of this.#oversized) if (waiter.holder.place) this.#grant(waiter);
    for (const waiter of this.#oversized) if (!waiter.holder.place && !this.#grant(waiter)) break;
    for (let next = this.#ordinary.peek(); next && this.#grant(next);) next = this.#ordinary.peek();
  }

  #grant(waiter: Waiter): boolean {
    const { holder, bytes } = waiter;
    if (holder.place) {
      if (!this.#window.resize(holder.place, bytes)) return false;
    } else {
      if (!(holder.place = this.#window.open(bytes))) return false;
      this.#counts.admitted++;
      this.#rate.took(bytes);
    }
    if (!this.#oversized.has(waiter)) this.#ordinary.take(waiter);
    this.#dismiss(waiter, undefined);
    return true;
  }

  #dismiss(waiter: Waiter, error: TrawlError | undefined): void {
    waiter.holder.waitedMillis = this.#noteTime() - waiter.since;
    waiter.holder.waiter = undefined;
    this.#waiters.delete(waiter);
    this.#waiting.shrink(waiter.waitingBytes);
    if (!this.#oversized.delete(waiter)) this.#ordinary.remove(waiter);
    if (error) waiter.reject(error);
    else waiter.resolve();
  }

  #scheduleRecheck(): void {
    if (this.#isRecheckDue) return;
    this.#isRecheckDue = true;
    this.clock.after(RECHECK_MILLIS, () => {
      this.#isRecheckDue = false;
      const now = this.clock.elapsed();
      const maxWaitMillis = this.limits.queue?.maxWaitMillis ?? Infinity;
      for (const waiter of this.#waiters) {
        if (now - waiter.since < maxWaitMillis) continue;
        this.#dismiss(waiter, this.#refusal(`there was no room within [${maxWaitMillis}ms]`, maxWaitMillis / 2));
      }
      this.#advance();
      if (this.#waiters.size > 0) this.#scheduleRecheck();
    });
  }

  #noteTime(): number {
    const now = this.clock.elapsed();
    this.#rate.advance(now, this.#waiters.size > 0);
    return now;
  }

  #refusal(problem: string, retryMillis: number): Overloaded {
    this.#counts.rejected++;
    const { running, bytes } = this.#window;
    const load = `[${running}] ${this.limits.name} hold [${formatBytes(bytes)}] and [${this.#waiters.size}] wait`;
    const memory = `memory is [${Math.round(100 * this.memory.pressure())}%] full`;
    const seconds = Math.min(Math.max(1, Math.ceil(retryMillis / 1000)), MAX_RETRY_AFTER_SECONDS);
    return new Overloaded(`${problem}: ${load}; ${memory}`, seconds);
  }
}

class GateTicket implements Ticket {
  constructor(
    private readonly holder: Holder,
    readonly turn: Promise<void> | undefined,
    readonly resize: Ticket["resize"],
    readonly release: Ticket["release"],
  ) {}

  get bytes(): number {
    return this.holder.place?.reservation.bytes ?? 0;
  }
}
