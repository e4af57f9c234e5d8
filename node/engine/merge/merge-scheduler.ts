import type { Clock } from "../../base/clock.js";
import type { Disk } from "../../base/disk.js";
import { isDamage, TrawlError } from "../../base/errors.js";
import type { ForceMergeOptions } from "../operation.js";
import type { OwnedSegment, SegmentStore } from "../segment-store.js";
import { readerOf } from "../segment/segment-reader.js";
import type { WriterSettings } from "../writer-settings.js";
import type { MergeStats } from "../writer-stats.js";
import {
  dueMerges,
  expungeMerge,
  forcedMerge,
  liveBytes,
  tidyMerge,
  type MergeCandidate,
  type MergeLimits,
  type Run,
} from "./merge-policy.js";
import { MERGE_BYTES_PER_DOC, QUICK_MERGE_BYTES, type MergeJob, type MergeResult } from "./merge-types.js";

/** Writes wait while this many segments are due for merges that cannot start. */
const MAX_BACKLOG_SEGMENTS = 40;
/** Beside a running merge, one of this share of its size is quick too. Writes would otherwise stall behind the largest. */
const QUICK_SHARE = 0.25;
const RETRY_MILLIS = 60_000;

export interface MergeOwner {
  /** What a merge that is not forced may hold in memory. */
  readonly memoryBytes: number;
  settings(): WriterSettings;
  merge(job: MergeJob): Promise<MergeResult>;
  /** A merge has ended, and has changed the list of segments unless it met an error. */
  mergeEnded(error?: TrawlError): void;
  /** The list of segments can no longer be trusted. */
  fail(error: unknown): void;
}

interface RunningMerge {
  readonly job: MergeJob;
  readonly ended: Promise<void>;
}

interface ForcedMerge {
  readonly options: ForceMergeOptions;
  /** Later segments are not its concern, so it ends even if writes do not. */
  readonly lastRank: number;
  /** The paths of its own results. Nor are deletes that arrive in those its concern. */
  readonly made: Set<string>;
  resolve(): void;
  reject(error: TrawlError): void;
}

/** Runs one shard's merges: one at a time, and a quick one beside a long one. */
export class MergeScheduler {
  readonly stats: MergeStats = {
    current: 0,
    current_docs: 0,
    current_size_in_bytes: 0,
    total: 0,
    total_time_in_millis: 0,
    total_docs: 0,
    total_size_in_bytes: 0,
  };
  /** Whether writes have stopped, so that merges may go further than they would under load. */
  isTidying = false;
  isBehind = false;
  readonly #running = new Set<RunningMerge>();
  readonly #forced: ForcedMerge[] = [];
  /** Merges go round these, so that a last copy with a damaged segment does not gather segments without end. */
  readonly #damaged = new WeakSet<OwnedSegment>();
  #pausedUntil = -Infinity;
  #closed = false;

  constructor(
    private readonly disk: Disk,
    private readonly clock: Clock,
    private readonly store: SegmentStore,
    private readonly owner: MergeOwner,
  ) {}

  get needsTidying(): boolean {
    return tidyMerge(this.#candidates(), this.#limits()) !== undefined;
  }

  /** Starts whatever can start. */
  consider(): void {
    if (this.#closed) return;
    this.store.dropEmpty();
    this.#advanceForced();
    this.isBehind = false;
    if (this.clock.elapsed() < this.#pausedUntil) return;
    const limits = this.#limits();
    if (this.isTidying && this.#running.size === 0) {
      const run = tidyMerge(this.#candidates(), limits);
      if (run) this.#start(run);
    }
    // Segments that a forced merge will want are left to it.
    const reservedRank = this.#forced.at(-1)?.lastRank ?? -1;
    let backlog = 0;
    for (const run of dueMerges(this.#candidates(reservedRank), limits)) {
      const isQuick = this.#isQuick(run);
      const canStart = [...this.#running].every(({ job }) => isQuick && !job.isQuick);
      if (canStart) this.#start(run);
      else backlog += run.end - run.start;
    }
    this.isBehind = backlog >= MAX_BACKLOG_SEGMENTS;
  }

  force(options: ForceMergeOptions): Promise<void> {
    if (this.owner.settings().isMounted) return Promise.resolve();
    return new Promise((resolve, reject) => {
      const lastRank = this.store.segments.at(-1)?.rank ?? -1;
      this.#forced.push({ options, lastRank, made: new Set(), resolve, reject });
    });
  }

  /** Aborts the merges, and settles once the merge thread has let go of the shard's files. */
  async close(reason: TrawlError): Promise<void> {
    this.#closed = true;
    for (const forced of this.#forced.splice(0)) forced.reject(reason);
    for (const { job } of this.#running) Atomics.store(job.abort, 0, 1);
    await Promise.all([...this.#running].map(({ ended }) => ended));
  }

  /** A merge's memory goes by its documents, so with little memory segments stay smaller. */
  #limits(): MergeLimits {
    const limits = this.owner.settings().merge;
    const maxDocs = this.owner.memoryBytes / MERGE_BYTES_PER_DOC;
    const segments = this.store.segments.map(({ segment }) => segment);
    if (segments.reduce((sum, { docCount }) => sum + docCount, 0) <= maxDocs) return limits;
    const bytesPerDoc = segments.reduce((least, each) => Math.min(least, each.sizeBytes / each.docCount), Infinity);
    return { ...limits, targetBytes: Math.min(limits.targetBytes, maxDocs * bytesPerDoc) };
  }

  #candidates(reservedRank = -1): MergeCandidate[] {
    if (this.owner.settings().isMounted) return [];
    return this.store.segments.map((owned) => candidate(owned, owned.rank <= reservedRank || this.#damaged.has(owned)));
  }

  #liveBytes({ start, end }: Run): number {
    return this.store.segments.slice(start, end).reduce((sum, owned) => sum + liveBytes(candidate(owned)), 0);
  }

  #isQuick(run: Run): boolean {
    const besideRunning = [...this.#running].map(({ job }) => QUICK_SHARE * job.liveBytes);
    return this.#liveBytes(run) <= Math.max(QUICK_MERGE_BYTES, ...besideRunning);
  }

  #advanceForced(): void {
    for (let forced; (forced = this.#forced.at(0)); this.#forced.shift()) {
      const { options, lastRank, made } = forced;
      const segments = this.store.segments
        .filter(({ rank }) => rank <= lastRank)
        .map((owned) => ({ ...candidate(owned), ...(made.has(owned.segment.path) && { deletedDocs: 0 }) }));
      if (segments.some(({ merging }) => merging)) return;
      const limits = this.#limits();
      let run;
      if (options.onlyExpungeDeletes) run = expungeMerge(segments, limits.expungeAllowed);
      else if (options.maxSegments !== undefined)
        run = forcedMerge(segments, Math.max(1, options.maxSegments)) ?? this.#recompression(lastRank);
      else run = tidyMerge(segments, limits);
      if (run) return this.#start(run, forced);
      forced.resolve();
    }
  }

  /** A segment from before the index was given `best_compression`. */
  #recompression(lastRank: number): Run | undefined {
    if (this.owner.settings().segment.codec !== "best_compression") return undefined;
    const start = this.store.segments.findIndex(
      ({ segment, rank }) => rank <= lastRank && readerOf(segment).stored.contents.codec !== "best_compression",
    );
    return start < 0 ? undefined : { start, end: start + 1 };
  }

  #start(run: Run, forced?: ForcedMerge): void {
    const isForced = forced !== undefined;
    const sources = this.store.segments.slice(run.start, run.end);
    const job: MergeJob = {
      path: this.store.newPath(),
      sources: sources.map(({ segment, deletes }) => ({ path: segment.path, deleted: deletes.share() })),
      // The dictionary holds samples of documents, and whoever forces a merge may want deleted ones really gone.
      options: { ...this.owner.settings().segment, renewDictionary: isForced },
      liveBytes: this.#liveBytes(run),
      isQuick: this.#isQuick(run),
      abort: new Int32Array(new SharedArrayBuffer(4)),
    };
    forced?.made.add(job.path);
    const docs = sources.reduce((sum, { segment }) => sum + segment.docCount, 0);
    const bytes = sources.reduce((sum, { segment }) => sum + segment.sizeBytes, 0);
    const startedAt = this.clock.elapsed();
    const setRunning = (merging: boolean): void => {
      const sign = merging ? 1 : -1;
      for (const source of sources) source.merging = merging;
      this.stats.current += sign;
      this.stats.current_docs += sign * docs;
      this.stats.current_size_in_bytes += sign * bytes;
    };
    const end = (outcome: MergeResult | TrawlError): void => {
      this.#running.delete(running);
      setRunning(false);
      if (this.#closed) return this.disk.remove(job.path);
      if (outcome instanceof TrawlError) return this.#giveUp(job, outcome, isForced);
      this.#install(job, sources, outcome);
      this.stats.total++;
      this.stats.total_docs += docs;
      this.stats.total_size_in_bytes += bytes;
      this.stats.total_time_in_millis += Math.round(this.clock.elapsed() - startedAt);
      this.owner.mergeEnded();
    };
    setRunning(true);
    const outcome = this.owner.merge(job).catch((error: unknown) => TrawlError.from(error));
    const running = { job, ended: outcome.then(end).catch((error: unknown) => this.owner.fail(error)) };
    this.#running.add(running);
  }

  #install(job: MergeJob, sources: readonly OwnedSegment[], { docMaps }: MergeResult): void {
    this.store.replace(sources, job.path, (merged) => {
      sources.forEach(({ deletes }, i) => {
        for (const root of deletes.rootsSince(job.sources[i].deleted)) merged.add(docMaps[i][root]);
      });
    });
  }

  /** The sources are as good as before, so a full disk only delays the merge. */
  #giveUp(job: MergeJob, error: TrawlError, isForced: boolean): void {
    this.disk.remove(job.path);
    const damaged = this.store.segments.find(({ segment }) => isDamage(error) && error.message.includes(segment.path));
    if (damaged) this.#damaged.add(damaged);
    else this.#pausedUntil = this.clock.elapsed() + RETRY_MILLIS;
    if (isForced) this.#forced.shift()?.reject(error);
    this.owner.mergeEnded(error);
  }
}

function candidate(
  { segment: { sizeBytes, docCount }, deletes, merging }: OwnedSegment,
  isReserved = false,
): MergeCandidate {
  return { sizeBytes, docCount, deletedDocs: deletes.docCount, merging: merging || isReserved };
}
