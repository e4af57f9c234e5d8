/** The directories of `path.data`: their locks, the ids that each of them carries, and whether their disks work. */
import { open, readFile, statfs } from "node:fs/promises";
import { join } from "node:path";
import { isDiskFull } from "../../base/errors.js";
import { localDisk as disk } from "../../base/local-disk.js";
import type { Logger } from "../../base/logger.js";
import type { DiskSpace } from "../../cluster/change.js";
import { readId, writeId } from "../../cluster/store/id-file.js";
import { randomId } from "../../cluster/store/node-id.js";
import type { DataDisks } from "../../shards/shard-places.js";
import { lockDataDirectory } from "./data-lock.js";
import { UsageError } from "../usage-error.js";

const PROBE_FILE = "disk-probe";
const PROBE_PATIENCE_MILLIS = 1000;
/** These say nothing against the disk. */
const SHORTAGES = new Set(["ENOSPC", "EDQUOT", "EMFILE", "ENFILE", "ENOMEM"]);

type Ids = Record<"node" | "cluster", string | undefined>;

export class DataDirectories implements DataDisks {
  /** Those that worked when the node started. Any other is not locked, and so is not used until a restart. */
  readonly paths: string[] = [];
  readonly space = new Map<string, DiskSpace>();
  readonly failures = new Map<string, string>();
  nodeId = "";
  readonly #probes = new Map<string, Promise<void>>();
  readonly #unlocks: (() => void)[] = [];

  private constructor(
    private readonly configured: readonly string[],
    private readonly logger: Logger,
  ) {}

  /** Throws if no directory works, if one is in use, or if they belong to different nodes. */
  static async open(configured: readonly string[], logger: Logger): Promise<DataDirectories> {
    const directories = new DataDirectories(configured, logger);
    await directories.#open();
    return directories;
  }

  /** A disk that hangs delays this only briefly, and is not asked again until it has answered. */
  async measure(): Promise<void> {
    for (const path of this.paths.filter((each) => !this.#probes.has(each))) {
      this.#probes.set(
        path,
        this.#probe(path).finally(() => this.#probes.delete(path)),
      );
    }
    const patience = new Promise((resolve) => setTimeout(resolve, PROBE_PATIENCE_MILLIS).unref());
    await Promise.race([Promise.all(this.#probes.values()), patience]);
  }

  unlock(): void {
    for (const unlock of this.#unlocks) {
      try {
        unlock();
      } catch (error) {
        this.logger.warn({ err: error }, "could not remove a lock");
      }
    }
  }

  async #open(): Promise<void> {
    const found = new Map<string, Ids>();
    for (const path of this.configured) {
      await this.#unlessDead(path, async () => {
        disk.makeDirectory(path);
        this.#unlocks.push(await lockDataDirectory(path));
        found.set(path, { node: readId(disk, path, "node"), cluster: readId(disk, path, "cluster") });
      });
    }
    const ids: Ids = { node: agreedId(found, "node") ?? randomId(), cluster: agreedId(found, "cluster") };
    this.nodeId = ids.node!;
    for (const [path, own] of found) {
      await this.#unlessDead(path, () => {
        if (own.node === undefined) writeId(disk, path, "node", this.nodeId);
        if (own.cluster === undefined && ids.cluster !== undefined) writeId(disk, path, "cluster", ids.cluster);
        this.paths.push(path);
      });
    }
  }

  async #unlessDead(path: string, work: () => Promise<void> | void): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof UsageError) throw error;
      if (this.failures.size + 1 < this.configured.length) return this.#noteFailure(path, error as Error);
      throw isDiskFull(error) ? new UsageError(error.message) : error;
    }
  }

  async #probe(path: string): Promise<void> {
    try {
      const { blocks, bavail, bsize } = await statfs(path);
      this.space.set(path, { totalBytes: blocks * bsize, availableBytes: bavail * bsize });
      // With one disk there is nowhere else to go, and each shard finds out for itself.
      if (this.configured.length > 1) await this.#exercise(path);
      if (this.failures.delete(path)) this.logger.info({ path }, "a disk works again");
    } catch (error) {
      if (this.configured.length === 1) this.logger.warn({ err: error }, "failed to measure the disk");
      else if (!SHORTAGES.has((error as NodeJS.ErrnoException).code ?? "")) this.#noteFailure(path, error as Error);
    }
  }

  /** An unmounted disk leaves an empty directory behind, and only a sync is sure to reach the device. */
  async #exercise(path: string): Promise<void> {
    const label = await readFile(join(path, "node-id"), "utf8");
    if (!label.includes(this.nodeId)) throw new Error("it now holds the data of another node");
    const file = await open(join(path, PROBE_FILE), "w", 0o600);
    try {
      await file.write("\n");
      await file.datasync();
    } finally {
      await file.close();
    }
  }

  #noteFailure(path: string, error: Error): void {
    if (!this.failures.has(path)) this.logger.error({ path, err: error }, "a disk has failed");
    this.failures.set(path, error.message);
  }
}

function agreedId(found: ReadonlyMap<string, Ids>, kind: keyof Ids): string | undefined {
  const labelled = [...found].filter(([, ids]) => ids[kind] !== undefined);
  const [first] = labelled;
  const other = labelled.find(([, ids]) => ids[kind] !== first[1][kind]);
  if (other) throw new UsageError(`[${first[0]}] and [${other[0]}] of [path.data] belong to different ${kind}s`);
  return labelled.at(0)?.[1][kind];
}
