import { readdir, readFile, stat, statfs } from "node:fs/promises";
import os from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { sumBy } from "../../base/sum.js";
import type * as figures from "../../coordinator/admin/process-probe.js";
import type { ThreadSamples } from "../../coordinator/admin/thread-samples.js";
import type { HttpServer } from "../../http/http-server.js";
import { workingPaths, type DataDisks } from "../../shards/shard-places.js";
import { ownHeap, type HeapSizes, type WorkerHeap } from "../threads/thread-heap.js";

/** A worker that is busy for longer counts with its previous reading. */
const HEAP_PATIENCE_MILLIS = 100;

interface Usage {
  readonly busy: number;
  readonly all: number;
}

function percent(part: number, whole: number): number {
  return Math.min(100, Math.round((100 * part) / whole));
}

function machineUsage(): Usage {
  const times = os.cpus().map((cpu) => cpu.times);
  const all = sumBy(times, ({ user, nice, sys, idle, irq }) => user + nice + sys + idle + irq);
  return { busy: times.reduce((sum, { idle }) => sum - idle, all), all };
}

function processUsage(): Usage {
  const { user, system } = process.cpuUsage();
  return { busy: (user + system) / 1000, all: performance.now() * os.availableParallelism() };
}

function busyPercent(now: Usage, before: Usage): number | undefined {
  return now.all > before.all ? percent(now.busy - before.busy, now.all - before.all) : undefined;
}

/** Only Linux tells. */
async function fileDescriptors(): Promise<Pick<figures.ProcessStats, `${"open" | "max"}_file_descriptors`>> {
  try {
    const [open, limits] = await Promise.all([readdir("/proc/self/fd"), readFile("/proc/self/limits", "utf8")]);
    const limit = /^Max open files +(\d+)/m.exec(limits)?.[1];
    return { open_file_descriptors: open.length, max_file_descriptors: limit ? Number(limit) : undefined };
  } catch {
    return {};
  }
}

/** None if it cannot be measured. Paths on one device count once in a total. */
async function measureVolume(
  path: string,
): Promise<{ path: string; device: number; space: figures.FsStats["total"] }[]> {
  try {
    const [{ dev }, { blocks, bfree, bavail, bsize }] = await Promise.all([stat(path), statfs(path)]);
    return [
      {
        path,
        device: dev,
        space: { total_in_bytes: blocks * bsize, free_in_bytes: bfree * bsize, available_in_bytes: bavail * bsize },
      },
    ];
  } catch {
    return [];
  }
}

/** Measures this process and its machine. */
export class SystemProbe implements figures.ProcessProbe {
  readonly osInfo = {
    name: os.type(),
    arch: os.arch(),
    version: os.release(),
    available_processors: os.availableParallelism(),
  };
  readonly runtimeInfo = {
    pid: process.pid,
    version: process.versions.node,
    vm_name: "V8",
    vm_version: process.versions.v8,
    start_time_in_millis: Math.round(performance.timeOrigin),
  };
  #machineUsage = machineUsage();
  #processUsage: Usage = { busy: 0, all: 0 };

  constructor(
    private readonly disks: DataDisks,
    private readonly workerHeaps: readonly WorkerHeap[],
    private readonly server: HttpServer | undefined,
  ) {}

  os(): figures.OsStats {
    const before = this.#machineUsage;
    this.#machineUsage = machineUsage();
    const [total, free] = [os.totalmem(), os.freemem()];
    const [one, five, fifteen] = os.loadavg();
    return {
      cpu: {
        percent: busyPercent(this.#machineUsage, before),
        load_average: process.platform === "win32" ? undefined : { "1m": one, "5m": five, "15m": fifteen },
      },
      mem: {
        total_in_bytes: total,
        adjusted_total_in_bytes: Math.min(total, process.constrainedMemory() || total),
        free_in_bytes: free,
        used_in_bytes: total - free,
        free_percent: percent(free, total),
        used_percent: 100 - percent(free, total),
      },
    };
  }

  async process(): Promise<figures.ProcessStats> {
    const before = this.#processUsage;
    const usage = (this.#processUsage = processUsage());
    return {
      ...(await fileDescriptors()),
      cpu: { percent: busyPercent(usage, before), total_in_millis: Math.round(usage.busy) },
      mem: {
        resident_in_bytes: process.memoryUsage.rss(),
        peak_resident_in_bytes: 1024 * process.resourceUsage().maxRSS,
      },
    };
  }

  async runtime(): Promise<figures.RuntimeStats> {
    const updates = Promise.all(this.workerHeaps.map((heap) => heap.update()));
    await Promise.race([updates, delay(HEAP_PATIENCE_MILLIS, undefined, { ref: false })]);
    const heaps = [ownHeap(), ...this.workerHeaps.flatMap(({ latest }) => latest ?? [])];
    const sum = (size: keyof HeapSizes): number => sumBy(heaps, (heap) => heap[size]);
    return {
      uptime_in_millis: Math.round(performance.now()),
      mem: {
        heap_used_in_bytes: sum("usedBytes"),
        heap_used_percent: percent(sum("usedBytes"), sum("limitBytes")),
        heap_committed_in_bytes: sum("committedBytes"),
        heap_max_in_bytes: sum("limitBytes"),
      },
      threads: { count: 1 + this.workerHeaps.length },
    };
  }

  async fs(): Promise<figures.FsStats | undefined> {
    const volumes = (await Promise.all(workingPaths(this.disks).map(measureVolume))).flat();
    if (volumes.length === 0) return undefined;
    const distinct = [...new Map(volumes.map(({ device, space }) => [device, space])).values()];
    const sum = (key: keyof figures.FsStats["total"]): number => sumBy(distinct, (space) => space[key]);
    const failed = [...this.disks.failures].map(([path, reason]) => ({ path, reason }));
    return {
      total: {
        total_in_bytes: sum("total_in_bytes"),
        free_in_bytes: sum("free_in_bytes"),
        available_in_bytes: sum("available_in_bytes"),
      },
      data: volumes.map(({ path, space }) => ({ path, ...space })),
      failed: failed.length > 0 ? failed : undefined,
    };
  }

  async sampleThreads(millis: number, signal: AbortSignal | undefined): Promise<ThreadSamples[]> {
    return (await import("../threads/sample-threads.js")).sampleAllThreads(millis, signal);
  }

  http(): figures.HttpStats | undefined {
    const stats = this.server?.stats();
    return stats && { current_open: stats.currentOpen, total_opened: stats.totalOpened };
  }
}
