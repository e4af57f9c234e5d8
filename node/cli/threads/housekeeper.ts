/** Gives back what one thread holds but does not use: sooner as the node fills up, and all of it once it is idle. */
import { admittedShare, type Watermarks } from "../../base/admission/curve.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { MIB } from "../../base/units.js";
import type { MemoryPlan } from "../settings/memory-plan.js";
import { Compactor } from "./compactor.js";
import { Garbage } from "./garbage.js";

const LEAST_ALLOWANCE_BYTES = 4 * MIB;
const SHORTAGE_ALLOWANCE_BYTES = 2 * MIB;
const IDLE_ALLOWANCE_BYTES = 8 * MIB;
const [CROWDED_BUFFER_BYTES, FULL_BUFFER_BYTES] = [16 * MIB, 4 * MIB];
/** While garbage slows nothing down, a busy thread mostly leaves it to V8. That patience ends between these pressures. */
const PATIENCE: Watermarks = { low: 0.65, high: 0.85 };
const PATIENT_ALLOWANCES = 3;
const [RECHECK_MILLIS, PATIENT_RECHECK_MILLIS] = [1000, 14_000];
/** Tidying up throws compiled code away too. With much to spare, the pause between a dashboard's refreshes is no reason. */
const [IDLE_AFTER_MILLIS, AMPLE_IDLE_AFTER_MILLIS] = [2000, 60_000];
const AMPLE_BYTES = 512 * MIB;
const COMPACT_AFTER_MILLIS = 15_000;
const BUSY_SHARE = 0.02;
const WINDOW_MILLIS = 1000;

export class Housekeeper {
  readonly #garbage = new Garbage();
  readonly #compactor = new Compactor();
  readonly #threadCount: number;
  #usage = performance.eventLoopUtilization();
  #windowMillis = 0;
  #quietMillis = 0;

  constructor(
    private readonly memory: MemoryLedger,
    plan: MemoryPlan,
  ) {
    this.#threadCount = plan.searchThreads + plan.writeThreads + 2;
  }

  get hasAmple(): boolean {
    return this.memory.availableBytes() >= AMPLE_BYTES;
  }

  get isIdle(): boolean {
    return this.#isQuietFor(this.hasAmple ? AMPLE_IDLE_AFTER_MILLIS : IDLE_AFTER_MILLIS);
  }

  /** Idle enough for the tidying that costs no compiled code. */
  get isResting(): boolean {
    return this.#isQuietFor(IDLE_AFTER_MILLIS);
  }

  /** How much of each kind of waste this thread may keep. Together the threads waste less than the room that is left. */
  get allowanceBytes(): number {
    const share = Math.max(LEAST_ALLOWANCE_BYTES, this.memory.availableBytes() / (3 * this.#threadCount));
    return this.isIdle ? Math.min(share, IDLE_ALLOWANCE_BYTES) : share;
  }

  /** Call it each period. */
  noteActivity(elapsedMillis: number): void {
    this.#windowMillis += elapsedMillis;
    if (this.#windowMillis < WINDOW_MILLIS) return;
    const usage = performance.eventLoopUtilization();
    const { utilization } = performance.eventLoopUtilization(usage, this.#usage);
    this.#usage = usage;
    this.#quietMillis = utilization > BUSY_SHARE ? 0 : this.#quietMillis + this.#windowMillis;
    this.#windowMillis = 0;
  }

  /** So many files, mappings and readers have been given up. */
  noteRested(count: number): void {
    this.#compactor.noteDeaths(count);
  }

  collectGarbage(): void {
    if (this.#isQuietFor(COMPACT_AFTER_MILLIS)) this.#compactor.compactIfWorthIt();
    const patience = this.isIdle ? 0 : admittedShare(this.memory.pressure(), PATIENCE);
    const allowedBytes = (1 + patience * PATIENT_ALLOWANCES) * this.allowanceBytes;
    this.#limitGarbage(allowedBytes, RECHECK_MILLIS + patience * PATIENT_RECHECK_MILLIS);
  }

  /** For when something is about to be refused for want of room. */
  makeRoom(): void {
    this.#limitGarbage(SHORTAGE_ALLOWANCE_BYTES, RECHECK_MILLIS);
  }

  #isQuietFor(millis: number): boolean {
    // Work may have begun since the last window ended.
    return (
      this.#quietMillis >= millis && performance.eventLoopUtilization(this.#usage).active <= BUSY_SHARE * WINDOW_MILLIS
    );
  }

  #limitGarbage(allowedBytes: number, recheckMillis: number): void {
    this.#garbage.limitTo({ allowedBytes, recheckMillis, urgentBufferBytes: this.#urgentBufferBytes }, this.isIdle);
  }

  /** A few large documents leave more in buffers, within one rest between collections, than a crowded node has left. */
  get #urgentBufferBytes(): number {
    if (!this.memory.isCrowded) return Infinity;
    return this.memory.pressure() >= 1 ? FULL_BUFFER_BYTES : CROWDED_BUFFER_BYTES;
  }
}

/** Calls `job` with the time since its last call. The timer does not keep the thread alive. */
export function everyPeriod(millis: number, job: (elapsedMillis: number) => void): void {
  let last = performance.now();
  setInterval(() => {
    const now = performance.now();
    job(now - last);
    last = now;
  }, millis).unref();
}
