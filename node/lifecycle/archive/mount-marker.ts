/** Keeps the marks in repositories in step with this cluster's mounted indices. */
import { isMounted, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import type { MasterService } from "../../cluster/master-service.js";
import { defineTable, rowsOf, withRow } from "../../cluster/tables.js";
import { markMounts } from "../../repository/mount-marks.js";
import { repositoryOptions } from "../../repository/repository.js";
import type { DutyHost, MasterDuty } from "../master-duty.js";
import { REPOSITORIES } from "../snapshots/records.js";
import type { Repositories } from "../snapshots/repositories.js";
import { snapshotSourceOf } from "../snapshots/restore-progress.js";

const RETRY_MILLIS = 10_000;

interface Mark {
  readonly repository: string;
  /** The snapshot had been deleted before it could be marked. */
  readonly isLate?: boolean;
}

/** By snapshot UUID: what has been written to the repositories. */
const MARKS = defineTable<Mark>("mount-marks");

export function markOf(state: ClusterState, index: IndexMetadata): Mark | undefined {
  return rowsOf(state, MARKS).get(snapshotSourceOf(index)!.snapshotUuid);
}

function isWritable(state: ClusterState, repository: string): boolean {
  const row = rowsOf(state, REPOSITORIES).get(repository);
  return row !== undefined && !repositoryOptions(row).isReadOnly;
}

/** By repository, then snapshot UUID: whether a mark has to be added, or else removed. */
function changesDue(state: ClusterState): Map<string, Map<string, boolean>> {
  const due = new Map<string, Map<string, boolean>>();
  if (rowsOf(state, REPOSITORIES).size === 0) return due;
  const add = (repository: string, uuid: string, isWanted: boolean): void => {
    if (!isWritable(state, repository)) return;
    due.set(repository, (due.get(repository) ?? new Map<string, boolean>()).set(uuid, isWanted));
  };
  const marks = rowsOf(state, MARKS);
  const mounted = new Set<string>();
  for (const index of state.indices.values()) {
    if (!isMounted(index)) continue;
    const { repository, snapshotUuid } = snapshotSourceOf(index)!;
    if (!marks.has(snapshotUuid)) add(repository, snapshotUuid, true);
    mounted.add(snapshotUuid);
  }
  for (const [uuid, { repository }] of marks) if (!mounted.has(uuid)) add(repository, uuid, false);
  return due;
}

export class MountMarker implements MasterDuty {
  readonly name = "mount-marks";
  /** By repository. One that is down is not tried again with every change of the state. */
  readonly #retryAt = new Map<string, number>();

  constructor(
    private readonly host: DutyHost,
    private readonly master: Pick<MasterService, "submit">,
    private readonly repositories: Repositories,
  ) {}

  isNeeded(state: ClusterState): boolean {
    return changesDue(state).size > 0;
  }

  intervalMillis(): number {
    return RETRY_MILLIS;
  }

  async pass(): Promise<void> {
    const { cluster, clock, logger } = this.host;
    for (const [repository, at] of this.#retryAt) if (at <= clock.elapsed()) this.#retryAt.delete(repository);
    for (const [repository, changes] of changesDue(cluster.state)) {
      if (this.#retryAt.has(repository)) continue;
      await this.#write(repository, changes).catch((error: unknown) => {
        this.#retryAt.set(repository, clock.elapsed() + RETRY_MILLIS / 2);
        logger.warn({ err: error, repository }, "could not record in a repository which snapshots are mounted");
      });
    }
  }

  async #write(repository: string, changes: ReadonlyMap<string, boolean>): Promise<void> {
    const { clusterUuid: uuid, clusterName: name } = this.host.cluster.state;
    const present = await markMounts(await this.repositories.get(repository), { uuid, name }, changes);
    await this.master.submit("mount-marks", (before) =>
      [...changes].reduce(
        (state, [id, isWanted]) =>
          withRow(state, MARKS, id, isWanted ? { repository, isLate: !present.has(id) } : undefined),
        before,
      ),
    );
  }
}
