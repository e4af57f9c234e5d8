import type { Clock } from "../../base/clock.js";
import type { Logger } from "../../base/logger.js";
import type { SlowLevel } from "../../base/slow-thresholds.js";
import { KIB, MIB } from "../../base/units.js";

/** What the lines of both slow logs have. */
export interface SlowLine {
  readonly threshold: SlowLevel;
  readonly took_millis: number;
  readonly index: string;
  readonly shard: number;
  readonly source?: string;
  /** Set if `source` is not all there was. */
  readonly truncated?: true;
  /** How many lines were left out since the one before. */
  readonly dropped?: number;
}

export const MAX_SOURCE_LENGTH = 64 * KIB;

const LINES_PER_SECOND = 200;
const CHARACTERS_PER_SECOND = MIB;

/** The main thread waits for each line to be written, so a threshold of 0 must not make one for every request. */
export class LineAllowance {
  #renewAt = -Infinity;
  #lines = 0;
  #characters = 0;
  #dropped = 0;

  constructor(private readonly clock: Clock) {}

  /** Nothing if the line must be left out, and otherwise what it should say of those that were. */
  take(characters: number): Pick<SlowLine, "dropped"> | undefined {
    const now = this.clock.elapsed();
    if (now >= this.#renewAt) [this.#renewAt, this.#lines, this.#characters] = [now + 1000, 0, 0];
    if (this.#lines >= LINES_PER_SECOND || this.#characters >= CHARACTERS_PER_SECOND) return void this.#dropped++;
    const dropped = this.#dropped || undefined;
    this.#lines++;
    this.#characters += characters;
    this.#dropped = 0;
    return { dropped };
  }
}

/** Whoever sets a threshold wants its lines, so none is below `info`. */
export function writeSlowLine(logger: Logger, line: SlowLine, message: string): void {
  const took_millis = Math.round(line.took_millis * 1000) / 1000;
  logger[line.threshold === "warn" ? "warn" : "info"]({ ...line, took_millis }, message);
}
