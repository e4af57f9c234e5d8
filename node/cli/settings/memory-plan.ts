/** Shares out the memory limit. See docs/memory.md. */
import { availableParallelism, totalmem } from "node:os";
import type { LedgerSizes } from "../../base/memory-ledger.js";
import type { Settings } from "../../base/settings.js";
import { formatBytes, MIB, parseBytes } from "../../base/units.js";
import { UsageError } from "../usage-error.js";

export interface MemoryPlan extends LedgerSizes {
  readonly searchThreads: number;
  readonly writeThreads: number;
  /** Whether threads may wait for the next small read awake. */
  readonly polls: boolean;
  /** V8's limits for each thread: one half of the young generation, and the old one. */
  readonly semiSpaceBytes: number;
  readonly oldSpaceBytes: number;
  /** For each search thread. */
  readonly pageCacheBytes: number;
  readonly derivedCacheBytes: number;
  /** For each write thread. */
  readonly writerPageCacheBytes: number;
  /** For all write threads together. */
  readonly writeBufferBytes: number;
}

const MIN_LIMIT_BYTES = 256 * MIB;
/** Each write thread's share of the buffers, which it may double while the others are idle. */
const MAX_THREAD_BUFFER_BYTES = 48 * MIB;

// Each has a heap and a cache of its own, so a large machine must ask for more with `node.processors`.
const MAX_DEFAULT_PROCESSORS = 16;
const MAX_WRITE_THREADS = 4;
/** Node.js, the main thread and its code once it is warm. */
const PROGRAM_BYTES = 80 * MIB;
/** A warm worker, without its young generation. */
const THREAD_BYTES = 14 * MIB;

/** Of the limit. What is above the ceiling absorbs the work that was admitted, and what the kernel holds for us. */
const CEILING_SHARE = 0.9;
const THREADS_SHARE = 0.2;
/** Of the capacity. */
const SHARES = { pages: 0.1, derived: 0.1, writerPages: 0.03, writeBuffers: 0.16 };

const clamp = (value: number, least: number, most: number): number =>
  Math.floor(Math.max(least, Math.min(most, value)));

/** `memory.limit`, else the cgroup's limit, else half of the machine, which leaves the rest to the file cache. */
export function memoryLimit(
  settings: Settings,
  // A cgroup without a limit reports 0, nothing, or a number larger than any machine.
  cgroupBytes = process.constrainedMemory() || Infinity,
  machineBytes = totalmem(),
): number {
  const setting = settings["memory.limit"];
  const fallback = cgroupBytes < machineBytes ? cgroupBytes : Math.max(MIN_LIMIT_BYTES, Math.floor(machineBytes / 2));
  const asked = setting === undefined ? fallback : parseBytes(String(setting), "memory.limit");
  const limit = Math.min(asked, cgroupBytes, machineBytes);
  if (limit >= MIN_LIMIT_BYTES) return limit;
  const source = setting !== undefined && limit === asked ? "setting [memory.limit]" : "the memory of this container";
  throw new UsageError(
    `${source} is [${formatBytes(limit)}], but a node needs at least [${formatBytes(MIN_LIMIT_BYTES)}]: ` +
      "the program and its threads take half of that before they hold any data",
  );
}

export function planMemory(settings: Settings, limitBytes = memoryLimit(settings)): MemoryPlan {
  const processors = Number(settings["node.processors"] ?? Math.min(availableParallelism(), MAX_DEFAULT_PROCESSORS));
  const semiSpaceBytes = 2 ** clamp(Math.log2(limitBytes / 256 / MIB), 1, 3) * MIB;
  const threadBytes = THREAD_BYTES + 2 * semiSpaceBytes;
  // One more merges.
  const affordable = Math.floor((THREADS_SHARE * limitBytes) / threadBytes) - 1;
  const writeThreads = clamp(affordable / 2, 1, Math.min(processors, MAX_WRITE_THREADS));
  const searchThreads = clamp(affordable - writeThreads, 1, processors);
  const ceilingBytes = Math.floor(CEILING_SHARE * limitBytes);
  const capacityBytes = ceilingBytes - PROGRAM_BYTES - (searchThreads + writeThreads + 1) * threadBytes;
  // The caches need no more on a large machine: behind them is the operating system's.
  return {
    limitBytes,
    ceilingBytes,
    capacityBytes,
    searchThreads,
    writeThreads,
    polls: processors > 1 && settings["node.busy_poll"] !== "false",
    semiSpaceBytes,
    // Above the capacity, so that the ledger refuses long before V8 would end a thread.
    oldSpaceBytes: limitBytes,
    pageCacheBytes: clamp((SHARES.pages * capacityBytes) / searchThreads, 2 * MIB, 32 * MIB),
    derivedCacheBytes: clamp((SHARES.derived * capacityBytes) / searchThreads, 2 * MIB, 48 * MIB),
    writerPageCacheBytes: clamp((SHARES.writerPages * capacityBytes) / writeThreads, 2 * MIB, 16 * MIB),
    writeBufferBytes: clamp(SHARES.writeBuffers * capacityBytes, MIB, writeThreads * MAX_THREAD_BUFFER_BYTES),
  };
}
