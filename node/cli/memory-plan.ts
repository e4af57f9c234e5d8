/** Shares out the memory limit. See docs/memory.md. */
import { availableParallelism, totalmem } from "node:os";
import { illegalArgument } from "../base/errors.js";
import type { LedgerSizes } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import { formatBytes, MIB, parseBytes } from "../base/units.js";

export interface MemoryPlan extends LedgerSizes {
  readonly processors: number;
}

export const MIN_LIMIT_BYTES = 256 * MIB;
const MAX_DEFAULT_PROCESSORS = 16;

/** `memory.limit`, else the cgroup's limit, else half of the machine, which leaves the rest to the file cache. */
export function memoryLimit(settings: Settings): number {
  const setting = settings["memory.limit"];
  // A cgroup without a limit reports 0, nothing, or a number larger than any machine.
  const constrained = process.constrainedMemory() || Infinity;
  const allowed = Math.min(constrained, totalmem());
  const fallback = constrained < totalmem() ? constrained : Math.max(MIN_LIMIT_BYTES, Math.floor(allowed / 2));
  const limit = setting === undefined ? fallback : parseBytes(String(setting), "memory.limit");
  if (limit < MIN_LIMIT_BYTES) {
    const source = setting === undefined ? "the container's memory limit" : "setting [memory.limit]";
    throw illegalArgument(
      `${source} is [${formatBytes(limit)}], but a node needs at least [${formatBytes(MIN_LIMIT_BYTES)}]: ` +
        "its threads take about half of that before it holds any data",
    );
  }
  return Math.min(limit, allowed);
}

export function planMemory(settings: Settings, limitBytes = memoryLimit(settings)): MemoryPlan {
  const processors = Number(settings["node.processors"] ?? Math.min(availableParallelism(), MAX_DEFAULT_PROCESSORS));
  const ceilingBytes = Math.floor(limitBytes * 0.9);
  return { limitBytes, ceilingBytes, capacityBytes: ceilingBytes - 150 * MIB, processors };
}
