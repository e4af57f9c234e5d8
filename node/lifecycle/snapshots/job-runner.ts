/** The master's part of each job. Every step may be repeated, by this master or the next, or by both at once. */
import { TrawlError } from "../../base/errors.js";
import { keepsFailing } from "../../cluster/allocation/shard-group.js";
import { delayMillis } from "../../cluster/allocation/reconcile-index.js";
import type { Change } from "../../cluster/change.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import type { MasterService } from "../../cluster/master-service.js";
import { SNAPSHOT_JOBS, type CreateJob, type DeleteJob, type SnapshotJob } from "../../cluster/snapshot-jobs.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import { readCatalog } from "../../repository/catalog.js";
import { removeSnapshots, sweep, type Swept } from "../../repository/clean-up.js";
import type { Claim, SnapshotInfo } from "../../repository/format.js";
import { foreignMount } from "../../repository/mount-marks.js";
import type { Repository } from "../../repository/repository.js";
import { beginSnapshot, cloneSnapshot } from "../../repository/write-snapshot.js";
import type { DutyHost, MasterDuty } from "../master-duty.js";
import type { ShardOfJob } from "./actions.js";
import { completeSnapshot } from "./complete-snapshot.js";
import { endJob, failJob, noteShard, unfinishedShards } from "./job-changes.js";
import type { Repositories } from "./repositories.js";
import { snapshotSourceOf } from "./restore-progress.js";

const MAX_RUNNING_STEPS = 8;
const FIRST_RETRY_MILLIS = 250;
const LONGEST_RETRY_MILLIS = 60_000;
/** About five minutes. */
const MAX_ATTEMPTS = 12;
const LEAST_WAIT_FOR_PRIMARY_MILLIS = 10_000;
/** A claim that no job of this cluster owns was left by a master that died as it made it. */
const OWN_CLAIM_MILLIS = 3_600_000;
const FOREIGN_CLAIM_MILLIS = 7 * 86_400_000;

export class JobRunner implements MasterDuty {
  readonly name = "snapshots";
  /** Ids of the jobs with a step under way. A pass waits for none, so a long clean-up holds up no snapshot. */
  readonly #running = new Set<string>();

  constructor(
    private readonly host: DutyHost,
    private readonly master: Pick<MasterService, "submit">,
    private readonly repositories: Repositories,
  ) {}

  isNeeded(state: ClusterState): boolean {
    return rowsOf(state, SNAPSHOT_JOBS).size > 0;
  }

  intervalMillis(): number {
    return FIRST_RETRY_MILLIS;
  }

  pass(): Promise<void> {
    const { cluster, clock, logger } = this.host;
    for (const [id, job] of rowsOf(cluster.state, SNAPSHOT_JOBS)) {
      if (this.#running.size >= MAX_RUNNING_STEPS) break;
      if (this.#running.has(id) || (job.trouble?.retryAt ?? 0) > clock.now()) continue;
      this.#running.add(id);
      void this.#step(id, job)
        .catch((error: unknown) => this.#troubled(id, job, TrawlError.from(error)))
        .then((change) => change && this.master.submit(`snapshot-${job.kind}`, change))
        .catch((error: unknown) => logger.debug({ err: error }, "a snapshot's progress was not recorded"))
        .finally(() => this.#running.delete(id));
    }
    return Promise.resolve();
  }

  /** Withdraws abandoned claims, and deletes what nothing needs. */
  async cleanUp(repository: Repository): Promise<Swept> {
    await removeSnapshots(repository, [], (claim) => this.#isAbandoned(claim));
    return sweep(repository);
  }

  async #step(id: string, job: SnapshotJob): Promise<Change | undefined> {
    const { cluster, clock } = this.host;
    const { state } = cluster;
    const unfinished = job.kind === "create" && job.claimed ? unfinishedShards(state, id, job) : [];
    if (unfinished.length > 0) return failLostShards(state, unfinished, clock.now());
    const repository = await this.repositories.get(job.repository);
    const done: Change = (current, context) => endJob(current, id, undefined, context);
    if (job.kind === "delete") return this.#delete(repository, job).then(() => done);
    const snapshot = { name: job.name, uuid: id, clusterUuid: state.clusterUuid, startedAt: job.startedAt };
    if (job.kind === "create" && !job.claimed) {
      const origins = job.indices.map(({ name }) => {
        const index = state.indices.get(name);
        return [name, index && snapshotSourceOf(index)] as const;
      });
      const claimed = await beginSnapshot(repository, snapshot, new Map(origins));
      return (current) => {
        const latest = rowsOf(current, SNAPSHOT_JOBS).get(id) as CreateJob | undefined;
        if (!latest || latest.claimed) return current;
        return withRow(current, SNAPSHOT_JOBS, id, { ...latest, claimed, trouble: undefined });
      };
    }
    if ((await readCatalog(repository)).snapshots.some(({ uuid }) => uuid === id)) return done;
    if (job.kind === "clone") await cloneSnapshot(repository, snapshot, job.source, job.indices);
    else await completeSnapshot(repository, state, id, job);
    return done;
  }

  async #delete(repository: Repository, job: DeleteJob): Promise<void> {
    const { cluster, logger } = this.host;
    const obstacleTo = (snapshot: SnapshotInfo): TrawlError | undefined =>
      job.ignoresForeignMounts ? undefined : foreignMount(repository.name, snapshot, cluster.state.clusterUuid);
    const spared = await removeSnapshots(
      repository,
      job.snapshots.map(({ uuid }) => uuid),
      (claim) => this.#isAbandoned(claim),
      (snapshot) => obstacleTo(snapshot) !== undefined,
    );
    await sweep(repository).catch((error: unknown) => {
      // The snapshots are gone, and the next clean-up takes what this one has left.
      logger.warn({ err: error, repository: job.repository }, "could not delete the blobs that nothing needs");
    });
    if (spared.length > 0) throw obstacleTo(spared[0])!;
  }

  /** A refusal is final. Anything else may pass. */
  #troubled(id: string, job: SnapshotJob, error: TrawlError): Change {
    const attempts = (job.trouble?.attempts ?? 0) + 1;
    this.host.logger.warn({ err: error, repository: job.repository, attempts }, `a snapshot ${job.kind} step failed`);
    return (state, context) => {
      const latest = rowsOf(state, SNAPSHOT_JOBS).get(id);
      if (!latest) return state;
      if (error.status < 500 || attempts >= MAX_ATTEMPTS) return failJob(state, id, error, context);
      const retryAt = context.now + Math.min(FIRST_RETRY_MILLIS * 2 ** (attempts - 1), LONGEST_RETRY_MILLIS);
      return withRow(state, SNAPSHOT_JOBS, id, { ...latest, trouble: { reason: error.message, attempts, retryAt } });
    };
  }

  #isAbandoned({ clusterUuid, snapshotUuid, madeAt }: Claim): boolean {
    const { state } = this.host.cluster;
    if (rowsOf(state, SNAPSHOT_JOBS).has(snapshotUuid)) return false;
    return (
      this.host.clock.now() - madeAt > (clusterUuid === state.clusterUuid ? OWN_CLAIM_MILLIS : FOREIGN_CLAIM_MILLIS)
    );
  }
}

/** A shard waits for its primary as long as a replica would wait for its node. */
function failLostShards(state: ClusterState, shards: readonly ShardOfJob[], now: number): Change | undefined {
  const lost = shards.flatMap((each) => {
    const primary = state.routing.get(each.indexUuid)?.[each.shard][0];
    if (!primary) return { ...each, result: { failure: "the index was deleted" } };
    if (primary.state !== "unassigned") return [];
    const patience = delayMillis(findIndexByUuid(state, each.indexUuid)!, LEAST_WAIT_FOR_PRIMARY_MILLIS);
    if (!keepsFailing(primary) && now < (primary.unassignedAt ?? 0) + patience) return [];
    return {
      ...each,
      result: { nodeId: primary.lastNodeId, failure: primary.failure ?? "primary shard is not allocated" },
    };
  });
  return lost.length > 0 ? (current) => lost.reduce(noteShard, current) : undefined;
}
