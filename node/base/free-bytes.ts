/**
 * V8 counts new buffers against a thread's old generation. With heaps as small as ours, every 10 MiB or so of them
 * therefore costs a full collection, and until it has run they are resident. So where much data passes through, its
 * buffers are freed by hand.
 */
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { KIB } from "./units.js";

/** Freeing takes about a microsecond, which a smaller buffer is not worth. */
const LEAST_BYTES = 16 * KIB;

let nowhere: MessagePort | undefined;

/**
 * Frees the buffer of `bytes` now, if they are the whole of it and it is large. Every view of it is then empty, so
 * nothing may still use it, and no I/O on it may be under way.
 */
export function freeBytes(bytes: Uint8Array | undefined): void {
  if (!bytes || bytes.length < LEAST_BYTES || bytes.length !== bytes.buffer.byteLength) return;
  if (!nowhere) (nowhere = new MessageChannel().port1).close();
  try {
    // A closed port takes what is transferred, and drops it. Node.js 20 has no `ArrayBuffer.prototype.transfer`.
    nowhere.postMessage(undefined, [bytes.buffer as ArrayBuffer]);
  } catch {
    // Shared memory, or a buffer that an addon owns, is left to the collector.
  }
}
