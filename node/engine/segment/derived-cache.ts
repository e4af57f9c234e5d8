import { MIB } from "../../base/units.js";
import { allocate, currentScope, release, withScratch, type Address } from "../../kernels/heap.js";

interface Entry {
  readonly address: Address;
  readonly sizeBytes: number;
  users: number;
}

/** Least recently used first. */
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
 * every segment that it depends on, or else a hash of the contents that it was made from.
 */
export function derived(key: string, sizeBytes: number, fill: (address: Address) => void): Address {
  const scope = currentScope();
  const entry = entries.get(key) ?? build(sizeBytes, fill);
  entries.delete(key);
  entries.set(key, entry);
  entry.users++;
  scope.defer(() => {
    entry.users--;
    makeRoom(0);
  });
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
  return { address, sizeBytes, users: 0 };
}

function makeRoom(sizeBytes: number): void {
  if (totalBytes + sizeBytes <= derivedCache.limitBytes) return;
  for (const [key, entry] of entries) {
    if (entry.users === 0) drop(key, entry);
    if (totalBytes + sizeBytes <= derivedCache.limitBytes) return;
  }
}

function drop(key: string, entry: Entry): void {
  entries.delete(key);
  release(entry.address);
  totalBytes -= entry.sizeBytes;
}
