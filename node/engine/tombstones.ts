import { MIB } from "../base/units.js";
import { ByteReader, ByteWriter } from "./byte-cursor.js";
import { IdTable } from "./id-table.js";

const VERSION = 0;
const DELETED_AT = 1;
const COLUMNS = 2;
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

  add(id: string, version: number, now: number, deletedAt = now): void {
    let newest = this.#generations.at(0);
    if (!newest || now - newest.startedAt > this.keepMillis || newest.table.sizeBytes > this.generationBytes) {
      this.prune(now);
      newest = { table: new IdTable(COLUMNS), startedAt: now, lastDeleteAt: now };
      this.#generations = [newest, ...this.#generations.slice(0, GENERATIONS - 1)];
    }
    const row = newest.table.add(id);
    newest.table.rows[row + VERSION] = version;
    newest.table.rows[row + DELETED_AT] = deletedAt;
    newest.lastDeleteAt = now;
  }

  version(id: string, now: number): number | undefined {
    for (const { table } of this.#generations) {
      const row = table.find(id);
      if (row >= 0)
        return now - table.rows[row + DELETED_AT] <= this.keepMillis ? table.rows[row + VERSION] : undefined;
    }
    return undefined;
  }

  /** Those that have not expired, in pieces for another copy's `import`, which applies the log afterwards. */
  *export(now: number): Generator<Uint8Array> {
    let piece = new ByteWriter(0);
    for (const { table, size } of this.#generations.map(({ table }) => ({ table, size: table.size })).reverse()) {
      for (let entry = 0; entry < size; entry++) {
        const age = now - table.rows[entry * COLUMNS + DELETED_AT];
        if (age > this.keepMillis) continue;
        piece.text(table.idOf(entry));
        piece.f64(table.rows[entry * COLUMNS + VERSION]);
        piece.f64(age);
        if (piece.length < MIB) continue;
        yield piece.written();
        piece = new ByteWriter(0);
      }
    }
    if (piece.length > 0) yield piece.written();
  }

  import(piece: Uint8Array, now: number): void {
    for (const reader = new ByteReader(piece); !reader.done;)
      this.add(reader.text(), reader.f64(), now, now - reader.f64());
  }

  clear(): void {
    this.#generations = [];
  }

  forgetOldest(): void {
    this.#generations.pop();
  }

  prune(now: number): void {
    this.#generations = this.#generations.filter(({ lastDeleteAt }) => now - lastDeleteAt <= this.keepMillis);
  }
}
