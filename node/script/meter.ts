/** The bounds on one run of a script. Whatever loops or allocates on a script's behalf says so here first. */
import { checkpoint } from "../base/checkpoint.js";
import { noteProgress } from "../base/progress.js";
import type { Costs } from "../base/regex/costs.js";
import { MIB } from "../base/units.js";

const MAX_ROUNDS = 1_000_000;
const MAX_STEPS = 50_000_000;
const MAX_DEPTH = 256;
const STEPS_PER_CHECK = 16_384;
export const MAX_ALLOCATED_BYTES = 64 * MIB;

/** A Java exception. `type` is its class's name. */
export class Thrown extends Error {
  constructor(
    readonly type: string,
    readonly reason: string | null,
  ) {
    super(reason ?? "");
  }
}

/** A bound was passed. No script can catch this. */
export class LimitReached extends Error {}

export class Meter {
  /** The offset in the source of what is running. */
  at = 0;
  /** The values of the context's variables, for its functions. */
  variables: readonly unknown[] = [];
  allocatedBytes = 0;
  steps = 0;
  #rounds = 0;
  #depth = 0;
  #nextCheck = STEPS_PER_CHECK;
  #nextClaim = MIB;

  /** `claim` is asked for room whenever another MiB has been allocated, and may throw. */
  constructor(
    private readonly claim?: (bytes: number) => void,
    private readonly maxBytes = MAX_ALLOCATED_BYTES,
  ) {}

  /** One round of a loop whose body costs `steps`. */
  round(steps: number): void {
    if (++this.#rounds > MAX_ROUNDS) {
      throw new LimitReached("The maximum number of statements that can be executed in a loop has been reached.");
    }
    this.spend(steps);
  }

  spend(steps: number): void {
    if ((this.steps += steps) < this.#nextCheck) return;
    if (this.steps > MAX_STEPS) throw new LimitReached(`A script may take at most [${MAX_STEPS}] steps.`);
    this.#nextCheck = this.steps + STEPS_PER_CHECK;
    noteProgress();
    checkpoint();
  }

  allocate(bytes: number): void {
    if ((this.allocatedBytes += bytes) < this.#nextClaim) return;
    if (this.allocatedBytes > this.maxBytes) {
      throw new LimitReached(`A script may allocate at most [${this.maxBytes / MIB}mb].`);
    }
    this.#nextClaim = this.allocatedBytes + MIB;
    this.claim?.(this.#nextClaim);
  }

  /** Asks for room that is given back at once. */
  borrow(bytes: number): void {
    this.claim?.(this.allocatedBytes + bytes);
  }

  enter(steps: number): void {
    if (this.#depth === MAX_DEPTH) throw new LimitReached(`Calls may be nested at most [${MAX_DEPTH}] deep.`);
    this.spend(steps);
    this.#depth++;
  }

  leave(): void {
    this.#depth--;
  }
}

/** Stands in between runs, when the code that calls scripts builds their values. */
class IdleMeter extends Meter {
  override spend(): void {}
  override allocate(): void {}
}

export let meter: Meter = new IdleMeter();

/** Returns the meter that was in use, for the caller to put back. */
export function useMeter(next: Meter): Meter {
  const outer = meter;
  meter = next;
  return outer;
}

const CHARS_PER_STEP = 8;
const STRING_HEAD_BYTES = 16;
const ITEM_BYTES = 24;

/** Charges for a pass over `text`. */
export function scanned(text: string): string {
  meter.spend(text.length / CHARS_PER_STEP);
  return text;
}

/** Charges for a new string. */
export function made(text: string): string {
  meter.allocate(STRING_HEAD_BYTES + text.length);
  return text;
}

export function allocateItems(count: number): void {
  meter.allocate(count * ITEM_BYTES);
}

const PATTERN_STEPS_PER_STEP = 8;

/** Charges a pattern's work to whichever meter is in use. */
export const METERED: Costs = {
  spend: (steps) => meter.spend(steps / PATTERN_STEPS_PER_STEP),
  allocate: (bytes) => meter.allocate(bytes),
  borrow: (bytes) => meter.borrow(bytes),
};
