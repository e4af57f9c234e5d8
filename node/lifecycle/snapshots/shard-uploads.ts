import { TrawlError } from "../../base/errors.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { askMaster, type MasterClient } from "../../cluster/master-actions.js";
import { SNAPSHOT_JOBS, type CreateJob } from "../../cluster/snapshot-jobs.js";
import { rowsOf } from "../../cluster/tables.js";
import { sleep } from "../../cluster/waiting.js";
import type { ShardSnapshotStats } from "../../repository/format.js";
import { emptyStats, uploadShard } from "../../repository/shard-files.js";
import { withHeldCommit } from "../../shards/held-commit.js";
import type { LocalShards } from "../../shards/local-shards.js";
import type { DutyHost } from "../master-duty.js";
import { runningUploads, shardSnapshotted, type ShardOfJob } from "./actions.js";
import { unfinishedShards } from "./job-changes.js";
import type { ShardResult } from "./records.js";
import type { Repositories } from "./repositories.js";

const UPLOADS_AT_ONCE = 2;
/** After each of these the shard is tried again, and then it has failed. */
const RETRY_MILLIS = [250, 1000, 4000];
const REPORT_RETRY_MILLIS = 1000;

interface Upload {
  readonly of: ShardOfJob;
  readonly job: CreateJob;
  readonly control: AbortController;
  phase: "waiting" | "uploading" | "reporting";
  stats?: ShardSnapshotStats;
}

/**
 * A data node's part of a snapshot. Nobody assigns it: a node uploads the unfinished shards whose started primary it has,
 * so a new primary takes over by itself. A started copy holds every write that was acknowledged before the job began.
 */
export class ShardUploads {
  readonly #uploads = new Map<string, Upload>();
  #isStopped = false;

  constructor(
    private readonly host: DutyHost & MasterClient,
    private readonly shards: Pick<LocalShards, "openCopy" | "failCopy">,
    private readonly repositories: Repositories,
  ) {
    host.transport.handle(runningUploads, () =>
      [...this.#uploads.values()].flatMap(({ of, stats }) => (stats ? { ...of, stats: structuredClone(stats) } : [])),
    );
    host.cluster.onChange((state) => this.#follow(state));
    this.#follow(host.cluster.state);
  }

  stop(): void {
    this.#isStopped = true;
    for (const { control } of this.#uploads.values()) control.abort();
  }

  #follow(state: ClusterState): void {
    const jobs = rowsOf(state, SNAPSHOT_JOBS);
    if (this.#isStopped || (jobs.size === 0 && this.#uploads.size === 0)) return;
    const unwanted = new Map(this.#uploads);
    for (const [jobId, job] of jobs) {
      if (job.kind !== "create" || !job.claimed) continue;
      for (const of of unfinishedShards(state, jobId, job)) {
        const primary = state.routing.get(of.indexUuid)?.[of.shard][0];
        if (primary?.state !== "started" || primary.nodeId !== this.host.transport.localNodeId) continue;
        const key = `${jobId}/${primary.allocationId}`;
        if (!unwanted.delete(key))
          this.#uploads.set(key, { of, job, control: new AbortController(), phase: "waiting" });
      }
    }
    for (const [key, { control }] of unwanted) {
      control.abort();
      this.#uploads.delete(key);
    }
    this.#startNext();
  }

  #startNext(): void {
    const uploads = [...this.#uploads.values()];
    const room = UPLOADS_AT_ONCE - uploads.filter(({ phase }) => phase === "uploading").length;
    for (const upload of uploads.filter(({ phase }) => phase === "waiting").slice(0, room)) void this.#run(upload);
  }

  async #run(upload: Upload): Promise<void> {
    const { signal } = upload.control;
    upload.phase = "uploading";
    const result = await this.#uploadWithRetries(upload);
    upload.phase = "reporting";
    if (!signal.aborted) this.#startNext();
    // It is aborted once the state has the result.
    while (result && !signal.aborted) {
      await askMaster(this.host, shardSnapshotted, { ...upload.of, result }).catch((error: unknown) => {
        this.host.logger.warn({ err: error }, "the master did not take a snapshot's report");
      });
      if (!signal.aborted) await sleep(this.host.clock, REPORT_RETRY_MILLIS);
    }
  }

  async #uploadWithRetries(upload: Upload): Promise<ShardResult | undefined> {
    const { clock, logger, transport } = this.host;
    const nodeId = transport.localNodeId;
    for (let attempt = 0; !upload.control.signal.aborted; attempt++) {
      try {
        const stats = (upload.stats = emptyStats(clock.now()));
        return { nodeId, stats, blob: await this.#upload(upload, stats) };
      } catch (thrown) {
        if (upload.control.signal.aborted) break;
        const error = TrawlError.from(thrown);
        logger.warn({ err: error, snapshot: upload.job.name, ...upload.of }, "could not upload a shard");
        // If it has a replica, that one becomes the primary and takes over.
        if (error.type === "corrupt_index_exception") this.shards.failCopy(upload.of, error);
        if (attempt === RETRY_MILLIS.length) return { nodeId, failure: error.message };
        await sleep(clock, RETRY_MILLIS[attempt]);
      }
    }
    return undefined;
  }

  async #upload({ of, job, control }: Upload, stats: ShardSnapshotStats): Promise<string> {
    const repository = await this.repositories.get(job.repository);
    const transfer = this.repositories.transfer(job.repository, "snapshotBytesPerSecond", control.signal);
    const copy = this.shards.openCopy(of);
    const { claimId, bases } = job.claimed!;
    const base = bases.find(([index]) => index === copy.index.name)?.[1];
    return withHeldCommit(copy, (commit) =>
      uploadShard(repository, { ...of, ...transfer, ...commit, claimId, base, stats }),
    );
  }
}
