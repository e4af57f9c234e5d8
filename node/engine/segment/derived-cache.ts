import { MIB } from "../../base/units.js";
import { allocate, currentScope, release, withScratch, type Address } from "../../kernels/heap.js";

interface Entry {
  readonly address: Address;
  readonly sizeBytes: number;
  users: number;
  /** Whether it was used again since it was built, or last spared. */
  isWanted: boolean;
  /** Ends one use. */
  readonly leave: () => void;
}

/** Oldest first. One that is still wanted when its turn comes goes to the back instead. */
const entries = new Map<string, Entry>();
let totalBytes = 0;

export const derivedCache = {
  /** Tables that are in use may take it past this. */
  limitBytes: 48 * MIB,
  get usedBytes(): number {
    return totalBytes;
  },
  /** Drops the tables that are not in use. */
  clear: (): void => makeRoom(Infinity),
};

/**
 * Something that is costly to work out from segments, such as decoded lengths or a map of ordinals, from a bounded
 * cache in this thread's heap. It stays in place until the innermost `withScratch` returns. `key` holds the path of
 * every segment that it depends on, or else something that is never used for other contents.
 */
export function derived(key: string, sizeBytes: number, fill: (address: Address) => void): Address {
  const scope = currentScope();
  let entry = entries.get(key);
  if (entry) entry.isWanted = true;
  else entries.set(key, (entry = build(sizeBytes, fill)));
  entry.users++;
  scope.defer(entry.leave);
  return entry.address;
}

/** The same, but only if it is there. One that is being superseded goes with this use, if that is its last. */
export function findDerived(key: string, isSuperseded = false): Address | undefined {
  const entry = entries.get(key);
  if (!entry) return undefined;
  const scope = currentScope();
  entry.isWanted = true;
  entry.users++;
  scope.defer(isSuperseded ? () => (entry.users === 1 ? drop(key, entry) : entry.leave()) : entry.leave);
  return entry.address;
}

/** Drops what was derived from a segment that is closing. */
export function forgetDerived(path: string): void {
  for (const [key, entry] of entries) if (entry.users === 0 && key.includes(path)) drop(key, entry);
}

function build(sizeBytes: number, fill: (address: Address) => void): Entry {
  makeRoom(sizeBytes);
  const address = allocate(sizeBytes);
  try {
    withScratch(() => fill(address));
  } catch (error) {
    release(address);
    throw error;
  }
  totalBytes += sizeBytes;
  const leave = (): void => {
    entry.users--;
    makeRoom(0);
  };
  const entry: Entry = { address, sizeBytes, users: 0, isWanted: false, leave };
  return entry;
}

function makeRoom(sizeBytes: number): void {
  if (totalBytes + sizeBytes <= derivedCache.limitBytes) return;
  for (const [key, entry] of entries) {
    if (entry.isWanted) {
      entry.isWanted = false;
      entries.delete(key);
      entries.set(key, entry);
    } else if (entry.users === 0) {
      drop(key, entry);
    }
    if (totalBytes + sizeBytes <= derivedCache.limitBytes) return;
  }
}

function drop(key: string, entry: Entry): void {
  entries.delete(key);
  release(entry.address);
  totalBytes -= entry.sizeBytes;
}
