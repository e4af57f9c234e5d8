import type { Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import type { WorkerPool } from "../base/worker-pool.js";
import type { IndexMetadata, ShardId } from "../cluster/cluster-state.js";
import type { ForceMergeOptions, RefreshPolicy } from "../engine/operation.js";
import type { StoredDocument } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { StorageOptions } from "../engine/shard-storage.js";
import { getVisible } from "./reader-actions.js";
import type { ReaderLease } from "./reader-lease.js";
import type { GetDocumentsRequest, GetStats, ShardStats, WriteShardResponse } from "./shard-actions.js";
import { hasSameSchema, schemaOf, ShardReaders } from "./shard-readers.js";
import * as actions from "./writer-actions.js";

let lastCopyId = 0;

/** One opening of one shard copy, as the main thread sees it. Its writer lives on `worker`. */
export class LocalShard {
  readonly copyId = ++lastCopyId;
  state: "opening" | "open" | "closed" = "opening";
  readonly #readers: ShardReaders;
  readonly #gets: GetStats = { total: 0, time_in_millis: 0, exists_total: 0, missing_total: 0, current: 0 };
  /** No acknowledged write has a higher one. */
  #acknowledgedSeqNo = -1;

  constructor(
    readonly shardId: ShardId,
    readonly allocationId: string,
    public index: IndexMetadata,
    readonly worker: Channel,
    private readonly clock: Clock,
  ) {
    const { copyId } = this;
    this.#readers = new ShardReaders(copyId, shardId, (paths) => {
      worker.notify(actions.releaseSegments, { copyId, paths });
    });
  }

  async open(storage: StorageOptions): Promise<void> {
    const { shard } = this.shardId;
    const options = { ...storage, shard, primaryTerm: this.index.primaryTerms[shard] };
    await this.worker.call(actions.openWriter, { copyId: this.copyId, options, schema: schemaOf(this.index) });
    if (this.state === "opening") this.state = "open";
  }

  /** A new mapping or new settings reach the writer and new searches at once, without a refresh. */
  setIndex(index: IndexMetadata): void {
    const previous = this.index;
    this.index = index;
    if (hasSameSchema(index, previous)) return;
    this.worker.notify(actions.defineSchema, { copyId: this.copyId, schema: schemaOf(index) });
    if (this.#readers.snapshot) this.publish(this.#readers.snapshot);
  }

  publish(snapshot: ShardSnapshot): void {
    this.#readers.advance(snapshot, this.index);
  }

  lease(): ReaderLease {
    return this.#readers.lease();
  }

  async write(batch: Uint8Array, refresh: RefreshPolicy): Promise<WriteShardResponse> {
    const request = { copyId: this.copyId, batch, refresh, isAlone: this.worker.load === 0 };
    const response = await this.worker.call(actions.write, request, [batch.buffer as ArrayBuffer]);
    this.#acknowledgedSeqNo = Math.max(this.#acknowledgedSeqNo, response.maxSeqNo);
    return response;
  }

  async get(request: GetDocumentsRequest, searchWorkers: WorkerPool): Promise<(StoredDocument | undefined)[]> {
    const gets = this.#gets;
    const startedAt = this.clock.elapsed();
    gets.current++;
    try {
      if (request.refresh) await this.refresh();
      const documents = await this.#find(request, searchWorkers);
      gets.total += documents.length;
      for (const document of documents) gets[document ? "exists_total" : "missing_total"]++;
      return documents;
    } finally {
      gets.current--;
      gets.time_in_millis += this.clock.elapsed() - startedAt;
    }
  }

  refresh(): Promise<void> {
    return this.worker.call(actions.refresh, { copyId: this.copyId });
  }

  flush(): Promise<void> {
    return this.worker.call(actions.flush, { copyId: this.copyId });
  }

  forceMerge(options: ForceMergeOptions): Promise<void> {
    return this.worker.call(actions.forceMerge, { copyId: this.copyId, options });
  }

  async stats(): Promise<ShardStats> {
    const stats = await this.worker.call(actions.stats, { copyId: this.copyId });
    return { ...stats, get: { ...this.#gets, time_in_millis: Math.round(this.#gets.time_in_millis) } };
  }

  /** Settles once no thread has the shard's files open. */
  async close(discard: boolean): Promise<void> {
    this.state = "closed";
    await this.#readers.close();
    await this.worker.call(actions.closeWriter, { copyId: this.copyId, discard });
  }

  /** The writer may be in the middle of a bulk, so it is asked only if it has something that the snapshot lacks. */
  async #find({ ids, realtime }: GetDocumentsRequest, workers: WorkerPool): Promise<(StoredDocument | undefined)[]> {
    if (realtime && this.#acknowledgedSeqNo > (this.#readers.snapshot?.maxSeqNo ?? -1)) {
      return this.worker.call(actions.getLatest, { copyId: this.copyId, ids });
    }
    const lease = this.lease();
    try {
      return await workers.run((worker) => worker.call(getVisible, { readerId: lease.openOn(worker), ids }));
    } finally {
      lease.release();
    }
  }
}
