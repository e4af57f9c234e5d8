import type { MemoryLedger } from "../memory-ledger.js";

export interface Watermarks {
  readonly low: number;
  readonly high: number;
}

/** Caches and write buffers give memory back from 0.6 on, so only what cannot shrink reaches these. */
const MEMORY_WATERMARKS: Watermarks = { low: 0.7, high: 1 };

/** 1 up to the low watermark, 0 from the high one. The curve is flat at both ends, so neither is a step. */
export function admittedShare(level: number, { low, high }: Watermarks): number {
  if (level <= low) return 1;
  if (level >= high) return 0;
  return (1 + Math.cos((Math.PI * (level - low)) / (high - low))) / 2;
}

/** How much of its usual work the node's memory allows now. */
export function memoryShare(memory: MemoryLedger): number {
  return admittedShare(memory.pressure(), MEMORY_WATERMARKS);
}
