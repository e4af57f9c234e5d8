import { join, parse } from "node:path";
import { corruption } from "../base/errors.js";
import {
  filesOf,
  readDeletes,
  writeDeletes,
  type Commit,
  type CommitPoint,
  type CommittedDeletes,
  type CommittedSegment,
} from "./commit.js";
import { Deletes } from "./deletes.js";
import type { OverflowDisk } from "./overflow-disk.js";
import { openSegment } from "./segment/segment-reader.js";
import type { Segment } from "./segment/segment.js";
import type { SnapshotSegment } from "./shard-snapshot.js";
import type { SegmentStats } from "./writer-stats.js";

/** A segment as its shard's writer sees it. */
export interface OwnedSegment {
  readonly segment: Segment;
  readonly deletes: Deletes;
  /** Rises along the list. A merged segment takes that of its first source. */
  readonly rank: number;
  synced: boolean;
  merging: boolean;
  savedDeletes: CommittedDeletes | undefined;
}

/**
 * A shard's list of segments and the lifetime of their files. A file goes as soon as neither the list, nor the last
 * commit, nor any reader, nor a copy to another node needs it.
 */
export class SegmentStore {
  /** Oldest first. */
  readonly segments: OwnedSegment[] = [];
  /** By path. */
  readonly #fileSizes = new Map<string, number>();
  readonly #lent = new Set<string>();
  #committed = new Set<string>();
  /** The files of the commit's safe point. */
  #safe = new Set<string>();
  readonly #held = new Set<ReadonlySet<string>>();
  #published: readonly { path: string; stats: Omit<SegmentStats, "committed"> }[] = [];
  #namesUsed = 0;
  #lastRank = 0;

  /** `namePrefix` is new each time the shard opens, so that no name is used twice, not even after a crash. */
  constructor(
    private readonly disk: OverflowDisk,
    private readonly directory: string,
    private readonly namePrefix: string,
  ) {}

  get sizeBytes(): number {
    return [...this.#fileSizes.values()].reduce((sum, size) => sum + size, 0);
  }

  /** The size of the segments that were merged away or emptied, and that the last commit still names. */
  get obsoleteBytes(): number {
    const current = this.#currentPaths();
    const obsolete = [...this.#committed].filter((path) => path.endsWith(".seg") && !current.has(path));
    return obsolete.reduce((sum, path) => sum + this.#fileSizes.get(path)!, 0);
  }

  load(point: CommitPoint): void {
    for (const { file, sizeBytes, deletes } of point.segments) {
      const path = join(this.directory, file);
      const owned = this.append(path);
      owned.synced = true;
      if (owned.segment.sizeBytes !== sizeBytes) throw corruption(path, `not the ${sizeBytes} bytes of the commit`);
      if (!deletes) continue;
      const deletesPath = join(this.directory, deletes.file);
      owned.deletes.restore(readDeletes(this.disk, deletesPath, owned.deletes.sizeBytes));
      if (owned.deletes.docCount !== deletes.docCount || owned.deletes.rootCount !== deletes.rootCount) {
        throw corruption(deletesPath, `not the ${deletes.docCount} deletes of the commit`);
      }
      owned.savedDeletes = deletes;
    }
  }

  newPath(): string {
    return join(this.directory, `${this.namePrefix}-${this.#namesUsed++}.seg`);
  }

  append(path: string): OwnedSegment {
    const owned = this.#open(path, this.#lastRank++);
    this.segments.push(owned);
    return owned;
  }

  /** Puts a merged segment, which has been synced, in the place of its sources. */
  replace(sources: readonly OwnedSegment[], path: string, carryDeletes: (merged: Deletes) => void): void {
    const merged = this.#open(path, sources[0].rank);
    merged.synced = true;
    this.segments.splice(this.segments.indexOf(sources[0]), sources.length, merged);
    try {
      carryDeletes(merged.deletes);
    } finally {
      for (const { segment } of sources) segment.close();
    }
    this.dropEmpty();
  }

  /** Forgets the segments whose documents are all deleted. */
  dropEmpty(): void {
    for (let i = this.segments.length - 1; i >= 0; i--) {
      const { segment, deletes, merging } = this.segments[i];
      if (merging || deletes.rootCount < segment.rootCount) continue;
      this.segments.splice(i, 1);
      segment.close();
    }
    this.#removeUnused();
  }

  /** The segments as they are now. Their files stay until `release` names them. */
  publish(): SnapshotSegment[] {
    this.#published = this.segments.map(({ segment, deletes, rank }) => ({
      path: segment.path,
      stats: {
        name: parse(segment.path).name,
        generation: rank,
        num_docs: segment.docCount - deletes.docCount,
        deleted_docs: deletes.docCount,
        size_in_bytes: segment.sizeBytes,
      },
    }));
    return this.segments.map(({ segment: { path, sizeBytes }, deletes }) => {
      this.#lent.add(path);
      return {
        path,
        sizeBytes,
        deleted: deletes.share(),
        deletedRoots: deletes.rootCount,
        held: this.disk.heldBytes(path),
      };
    });
  }

  release(paths: readonly string[] = [...this.#lent]): void {
    for (const path of paths) this.#lent.delete(path);
    this.#removeUnused();
  }

  publishedStats(): SegmentStats[] {
    return this.#published.map(({ path, stats }) => ({ ...stats, committed: this.#committed.has(path) }));
  }

  /** Syncs the segments and their deletes, for a commit to name. */
  save(generation: number): CommittedSegment[] {
    return this.segments.map((owned) => this.#save(owned, generation));
  }

  /** Takes note of the commit that is on disk. */
  keep(commit: Commit): void {
    this.#committed = this.#adopt(commit);
    this.#safe = commit.safe ? this.#adopt(commit.safe) : new Set();
    this.#removeUnused();
  }

  /** Keeps a committed point's files until the returned function is called. They go with the next `release`. */
  hold(point: CommitPoint): () => void {
    const paths = this.#adopt(point);
    this.#held.add(paths);
    return () => void this.#held.delete(paths);
  }

  close(): void {
    for (const { segment } of this.segments.splice(0)) segment.close();
    this.disk.close();
  }

  #open(path: string, rank: number): OwnedSegment {
    const segment = openSegment(this.disk, path);
    this.#fileSizes.set(path, segment.sizeBytes);
    return { segment, deletes: new Deletes(segment), rank, synced: false, merging: false, savedDeletes: undefined };
  }

  #save(owned: OwnedSegment, generation: number): CommittedSegment {
    const { segment, deletes } = owned;
    const { name, base } = parse(segment.path);
    if (!owned.synced) this.disk.syncFile(segment.path);
    owned.synced = true;
    if (deletes.docCount !== (owned.savedDeletes?.docCount ?? 0)) {
      const file = `${name}.${this.namePrefix}-${generation}.del`;
      const path = join(this.directory, file);
      const sizeBytes = writeDeletes(this.disk, path, deletes.share()!);
      this.#fileSizes.set(path, sizeBytes);
      owned.savedDeletes = { file, sizeBytes, docCount: deletes.docCount, rootCount: deletes.rootCount };
    }
    return { file: base, sizeBytes: segment.sizeBytes, deletes: owned.savedDeletes };
  }

  #adopt(point: CommitPoint): Set<string> {
    const files = [...filesOf(point)].map(([file, sizeBytes]) => [join(this.directory, file), sizeBytes] as const);
    for (const [path, sizeBytes] of files) this.#fileSizes.set(path, sizeBytes);
    return new Set(files.map(([path]) => path));
  }

  #currentPaths(): Set<string> {
    return new Set(this.segments.map(({ segment }) => segment.path));
  }

  #removeUnused(): void {
    // A commit that found no room has saved deletes that the next one will name.
    const saved = this.segments.flatMap(({ savedDeletes }) =>
      savedDeletes ? join(this.directory, savedDeletes.file) : [],
    );
    const users = [this.#currentPaths(), new Set(saved), this.#committed, this.#lent, this.#safe, ...this.#held];
    for (const path of this.#fileSizes.keys()) {
      if (users.some((paths) => paths.has(path))) continue;
      this.disk.remove(path);
      this.#fileSizes.delete(path);
    }
  }
}
