import { MIB } from "../base/units.js";
import { IdTable } from "./id-table.js";

const VERSION = 0;
const DELETED_AT = 1;
const GENERATIONS = 4;

interface Generation {
  readonly table: IdTable;
  readonly startedAt: number;
  lastDeleteAt: number;
}

/**
 * The versions of ids that were deleted lately, so that a late write with an older external version is still refused.
 * They are forgotten a generation at a time: when all of it has expired, or when there are too many.
 */
export class Tombstones {
  /** Newest first. */
  #generations: Generation[] = [];

  constructor(
    public keepMillis: number,
    private readonly generationBytes = 16 * MIB,
  ) {}

  get sizeBytes(): number {
    return this.#generations.reduce((sum, { table }) => sum + table.sizeBytes, 0);
  }

  add(id: string, version: number, now: number): void {
    let newest = this.#generations.at(0);
    if (!newest || now - newest.startedAt > this.keepMillis || newest.table.sizeBytes > this.generationBytes) {
      this.prune(now);
      newest = { table: new IdTable(2), startedAt: now, lastDeleteAt: now };
      this.#generations = [newest, ...this.#generations.slice(0, GENERATIONS - 1)];
    }
    const row = newest.table.add(id);
    newest.table.rows[row + VERSION] = version;
    newest.table.rows[row + DELETED_AT] = newest.lastDeleteAt = now;
  }

  version(id: string, now: number): number | undefined {
    for (const { table } of this.#generations) {
      const row = table.find(id);
      if (row >= 0)
        return now - table.rows[row + DELETED_AT] <= this.keepMillis ? table.rows[row + VERSION] : undefined;
    }
    return undefined;
  }

  prune(now: number): void {
    this.#generations = this.#generations.filter(({ lastDeleteAt }) => now - lastDeleteAt <= this.keepMillis);
  }
}
