/** A small request can ask for a large reply, which no gate could foresee. So a read is judged again once its size is known. */
import { freeBytes } from "../free-bytes.js";
import { dataTooLarge, type MemoryLedger, type Reservation } from "../memory-ledger.js";
import { sumBy } from "../sum.js";
import { formatBytes, KIB } from "../units.js";
import { memoryShare } from "./curve.js";
import { Overloaded } from "./overloaded.js";

/** The kernel takes a smaller reply at once. */
export const LARGE_REPLY_BYTES = 32 * KIB;
/** Of the ledger's capacity. */
const KEPT_PART = 1 / 8;
/** As it is read, as it crosses to the main thread, and as it is rendered. */
const COPIES = 3;
/** As it is received in pieces, as a frame, decoded, and encrypted for the client. */
const RELAYED_COPIES = 4;
/** What replies may hold before no more room is promised. Promised room is not resident yet, so no sample shows it. */
const PROMISED_PART = 1 / 4;
/** Up to this part of the capacity, the room above the ceiling absorbs a reply. */
const ABSORBED_PART = 1 / 512;

/** What replies that are on their way may hold together. */
export function replyAllowance(memory: MemoryLedger): number {
  return memoryShare(memory) < 1 ? KEPT_PART * memory.capacityBytes : Infinity;
}

function expectHeldWithin(memory: MemoryLedger, allowedBytes: number): void {
  const heldBytes = memory.usedBytes("replies");
  if (heldBytes > allowedBytes) {
    throw new Overloaded(`memory is short, and replies that are not yet read hold [${formatBytes(heldBytes)}]`);
  }
}

/** For a reply that is built already. Throws a 429 if it is large, and earlier ones pile up while memory is short. */
export function expectRepliesRead(memory: MemoryLedger, bytes: number): void {
  if (bytes >= LARGE_REPLY_BYTES) expectHeldWithin(memory, replyAllowance(memory));
}

/** Throws a 429 unless the node can hold one more reply of this size. */
export function expectReply(memory: MemoryLedger, bytes: number): void {
  expectRepliesRead(memory, bytes);
  if (bytes > ABSORBED_PART * memory.capacityBytes) memory.reserve("replies", COPIES * bytes, "reply").release();
}

/** Judges a reply by `parts` that nothing else needs if it is refused. They are then freed. */
export function expectOrFree(
  memory: MemoryLedger,
  parts: readonly (Uint8Array | undefined)[],
  expect = expectReply,
): void {
  try {
    expect(
      memory,
      sumBy(parts, (part) => part?.length ?? 0),
    );
  } catch (error) {
    parts.forEach(freeBytes);
    throw error;
  }
}

/** Sets room aside for a reply from another node that cannot be refused once it comes. Throws a 429 if there is none. */
export function reserveReply(memory: MemoryLedger, bytes: number): Reservation {
  expectHeldWithin(memory, Math.min(replyAllowance(memory), PROMISED_PART * memory.capacityBytes));
  return memory.reserve("replies", RELAYED_COPIES * bytes, "reply");
}

/** For a reply of many parts. It fails whole while the parts that remain could still run, rather than each of them after its work. */
export function growReply(memory: MemoryLedger, held: Reservation, bytes: number, label: string): void {
  held.grow(bytes);
  const allowedBytes = replyAllowance(memory);
  if (held.bytes > allowedBytes) throw dataTooLarge(label, held.bytes, Math.floor(allowedBytes));
}
