/** What the node's threads hold in memory, in one table that all of them share. See docs/memory.md. */
import { TrawlError } from "./errors.js";
import { formatBytes, KIB, MIB } from "./units.js";

export const ACCOUNTS = [
  "request_bodies",
  "queues",
  "write_buffers",
  "version_maps",
  "caches",
  "reader_contexts",
  "aggregations",
  "replies",
  "merges",
] as const;

export type Account = (typeof ACCOUNTS)[number];

export interface LedgerSizes {
  /** What the process's resident size must stay under. */
  readonly limitBytes: number;
  /** What the accounts may hold together: the limit, less the program itself and room for garbage. */
  readonly capacityBytes: number;
  /** The resident size past which nothing more is admitted, whatever the accounts say. */
  readonly ceilingBytes: number;
}

/** Bytes that are charged to an account until `release`. It belongs to the thread that made it. */
export interface Reservation {
  readonly bytes: number;
  /** Throws a 429 if there is no room, and then holds what it held. */
  grow(bytes: number): void;
  /** For work that is already admitted: it never refuses. */
  growAnyway(bytes: number): void;
  shrink(bytes: number): void;
  /** Grows, without refusing, or shrinks to `bytes`. */
  resize(bytes: number): void;
  /** Only the first call counts, and a released reservation stays empty whatever is asked of it. */
  release(): void;
}

// The table's cells. Sizes are in KiB, so that 32 bits reach 2 TiB.
const [LIMIT, CAPACITY, CEILING, TOTAL, RESIDENT, TOTAL_AT_SAMPLE, SHEDDING] = [0, 1, 2, 3, 4, 5, 6];
const FIRST_ACCOUNT = 7;
const [USED, REFUSALS, CELLS_PER_ACCOUNT] = [0, 1, 2];
const CELLS = FIRST_ACCOUNT + ACCOUNTS.length * CELLS_PER_ACCOUNT;

// Measuring takes some microseconds, which is nothing beside filling this much memory.
const MEASURE_ABOVE_KIB = MIB / KIB;
/** From this pressure on, the garbage of a few large documents could take the process past its ceiling. */
const CROWDED_FROM = 0.8;

const toKib = (bytes: number): number => Math.ceil(bytes / KIB);
const cellOf = (account: Account): number => FIRST_ACCOUNT + ACCOUNTS.indexOf(account) * CELLS_PER_ACCOUNT;

/** One thread's view of the ledger. Another thread makes its own from `shared`. */
export class MemoryLedger implements LedgerSizes {
  readonly limitBytes: number;
  readonly capacityBytes: number;
  readonly ceilingBytes: number;
  readonly #cells: Int32Array;
  /** Frees what this thread can, before a reservation is refused for the process's size. */
  onShortage: (() => void) | undefined;

  /** `measure` gives the process's resident size. Without it the ledger goes by its accounts alone. */
  constructor(
    readonly shared: SharedArrayBuffer,
    private readonly measure?: () => number,
  ) {
    this.#cells = new Int32Array(shared);
    this.limitBytes = this.#cells[LIMIT] * KIB;
    this.capacityBytes = this.#cells[CAPACITY] * KIB;
    this.ceilingBytes = this.#cells[CEILING] * KIB;
  }

  static create({ limitBytes, capacityBytes, ceilingBytes }: LedgerSizes, measure?: () => number): MemoryLedger {
    const shared = new SharedArrayBuffer(CELLS * Int32Array.BYTES_PER_ELEMENT);
    new Int32Array(shared).set([limitBytes, capacityBytes, ceilingBytes].map(toKib), LIMIT);
    return new MemoryLedger(shared, measure);
  }

  /** One whose accounts may hold `bytes`, and which knows nothing of the process. */
  static ofCapacity(bytes: number): MemoryLedger {
    return MemoryLedger.create({ limitBytes: bytes, capacityBytes: bytes, ceilingBytes: bytes });
  }

  /** Throws a 429 that names `label` if there is no room. So does each `grow`. */
  reserve(account: Account, bytes: number, label: string): Reservation {
    const reservation = this.#open(account, label);
    reservation.grow(bytes);
    return reservation;
  }

  /** For work that is already admitted: it never refuses. */
  charge(account: Account, bytes: number, label: string = account): Reservation {
    const reservation = this.#open(account, label);
    reservation.growAnyway(bytes);
    return reservation;
  }

  /** Of one account, or of all. */
  usedBytes(account?: Account): number {
    return Atomics.load(this.#cells, account ? cellOf(account) + USED : TOTAL) * KIB;
  }

  refusals(account: Account): number {
    return Atomics.load(this.#cells, cellOf(account) + REFUSALS);
  }

  /** The largest reservation that would be granted now. */
  availableBytes(): number {
    return Math.max(0, this.capacityBytes - this.#committedKib() * KIB);
  }

  /** 0 when idle, 1 when nothing more can be reserved, and more past that. It costs a few loads. */
  pressure(): number {
    return this.#committedKib() / this.#cells[CAPACITY];
  }

  get isCrowded(): boolean {
    return this.pressure() >= CROWDED_FROM;
  }

  /** For a loop that leaves megabytes of garbage in each turn: a thread otherwise tidies only between its tasks. */
  relieve(): void {
    this.sample();
    if (this.isCrowded) this.onShortage?.();
  }

  /** The process's resident size at the last sample. */
  get residentBytes(): number {
    return Atomics.load(this.#cells, RESIDENT) * KIB;
  }

  sample(): void {
    if (!this.measure) return;
    const resident = toKib(this.measure());
    Atomics.store(this.#cells, TOTAL_AT_SAMPLE, Atomics.load(this.#cells, TOTAL));
    Atomics.store(this.#cells, RESIDENT, resident);
  }

  /** The watchdog sets it while the node is sick. New requests are then refused. */
  get isShedding(): boolean {
    return Atomics.load(this.#cells, SHEDDING) !== 0;
  }

  set isShedding(value: boolean) {
    Atomics.store(this.#cells, SHEDDING, Number(value));
  }

  /** The accounts' total, or what the resident size leaves of the capacity, whichever is worse. */
  #committedKib(): number {
    const cells = this.#cells;
    const total = Atomics.load(cells, TOTAL);
    const resident = Atomics.load(cells, RESIDENT);
    if (resident === 0) return total;
    // What was charged since the sample is about to be resident. What was released may well still be.
    const expected = resident + Math.max(0, total - Atomics.load(cells, TOTAL_AT_SAMPLE));
    return Math.max(total, expected - (cells[CEILING] - cells[CAPACITY]));
  }

  #add(cell: number, kib: number): void {
    if (kib === 0) return;
    Atomics.add(this.#cells, cell + USED, kib);
    Atomics.add(this.#cells, TOTAL, kib);
  }

  #addOrRefuse(cell: number, kib: number, label: string): void {
    if (kib === 0) return;
    if (kib >= MEASURE_ABOVE_KIB) this.sample();
    let wantedKib = this.#committedKib() + kib;
    if (wantedKib > this.#cells[CAPACITY] && this.onShortage && this.usedBytes() + kib * KIB <= this.capacityBytes) {
      this.onShortage();
      this.sample();
      wantedKib = this.#committedKib() + kib;
    }
    if (wantedKib <= this.#cells[CAPACITY]) {
      // It looks again after adding, so that two threads cannot both take the last of the room.
      this.#add(cell, kib);
      wantedKib = this.#committedKib();
      if (wantedKib <= this.#cells[CAPACITY]) return;
      this.#add(cell, -kib);
    }
    Atomics.add(this.#cells, cell + REFUSALS, 1);
    throw dataTooLarge(label, wantedKib * KIB, this.capacityBytes);
  }

  #open(account: Account, label: string): Reservation {
    const cell = cellOf(account);
    return new Entry((kib, mayRefuse) => (mayRefuse ? this.#addOrRefuse(cell, kib, label) : this.#add(cell, kib)));
  }
}

class Entry implements Reservation {
  bytes = 0;

  constructor(private post: ((kib: number, mayRefuse: boolean) => void) | undefined) {}

  grow(bytes: number): void {
    this.#set(this.bytes + bytes, true);
  }

  growAnyway(bytes: number): void {
    this.#set(this.bytes + bytes, false);
  }

  shrink(bytes: number): void {
    this.#set(Math.max(0, this.bytes - bytes), false);
  }

  resize(bytes: number): void {
    this.#set(bytes, false);
  }

  release(): void {
    this.#set(0, false);
    this.post = undefined;
  }

  #set(bytes: number, mayRefuse: boolean): void {
    if (!this.post) return;
    this.post(toKib(bytes) - toKib(this.bytes), mayRefuse);
    this.bytes = bytes;
  }
}

/** Elasticsearch's refusal for want of memory. */
export function dataTooLarge(label: string, wantedBytes: number, limitBytes: number): TrawlError {
  const size = (bytes: number): string => `[${bytes}/${formatBytes(bytes)}]`;
  const reason =
    `[parent] Data too large, data for [${label}] would be ${size(wantedBytes)}, ` +
    `which is larger than the limit of ${size(limitBytes)}`;
  const details = { bytes_wanted: wantedBytes, bytes_limit: limitBytes, durability: "TRANSIENT" };
  return new TrawlError(429, "circuit_breaking_exception", reason, details);
}
