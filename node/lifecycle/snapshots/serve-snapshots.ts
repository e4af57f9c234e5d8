import type { Cancel } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { isDataNode } from "../../cluster/allocation/tiers.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import type { Committed, MasterClient } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import { withTimeout } from "../../cluster/waiting.js";
import { readCatalog } from "../../repository/catalog.js";
import { readRecord, type SnapshotContents, type StoredIndex } from "../../repository/format.js";
import { repositoryOptions } from "../../repository/repository.js";
import { checkAccess, verifyIntegrity, withProbe } from "../../repository/verify.js";
import type { LocalShards } from "../../shards/local-shards.js";
import { performDuty, type DutyHost } from "../master-duty.js";
import * as actions from "./actions.js";
import { addCloneJob, addDeleteJob, addSnapshotJob, isBeingDeleted, noteShard } from "./job-changes.js";
import { JobRunner } from "./job-runner.js";
import { servePolicies } from "./policy-changes.js";
import { PolicyScheduler } from "./policy-scheduler.js";
import { checkWritable, concurrentOperation, repositoryRow } from "./records.js";
import type { Repositories } from "./repositories.js";
import { registerRepository, unregisterRepositories } from "./repository-changes.js";
import { addRestoredIndices } from "./restore-change.js";
import { checkWhole, planRestore } from "./restore-plan.js";
import { snapshotSourceOf } from "./restore-progress.js";
import { ShardUploads } from "./shard-uploads.js";

const PROBE_MILLIS = 25_000;

type Host = DutyHost & MasterClient & { readonly settings: Settings; readonly newId: () => string };

/** Registers every node's part in snapshots. The result stops its background work. */
export function serveSnapshots(
  host: Host,
  master: MasterService,
  repositories: Repositories,
  shards: LocalShards | undefined,
): Cancel {
  const runner = new JobRunner(host, master, repositories);
  master.serve(actions.putRepository, registerRepository);
  master.serve(actions.deleteRepositories, unregisterRepositories);
  master.serve(actions.startSnapshot, addSnapshotJob);
  master.serve(actions.startClone, addCloneJob);
  master.serve(actions.startDeletion, addDeleteJob);
  master.serve(actions.shardSnapshotted, noteShard);
  servePolicies(master);

  master.answer(actions.listSnapshots, async (_, name) => (await readCatalog(await repositories.get(name))).snapshots);
  master.answer(actions.readSnapshotStats, async (_, request) => {
    const repository = await repositories.get(request.repository);
    const stats: actions.IndexStats[] = [];
    for (const [name, blob] of (await readRecord<SnapshotContents>(repository, request.contents)).indices) {
      const { shards: stored } = await readRecord<StoredIndex>(repository, blob);
      stats.push([name, stored.map((shard) => shard && shard.stats)]);
    }
    return stats;
  });
  master.answer(actions.cleanUpRepository, async (state, name) => {
    checkWritable(state, name, "run cleanup on");
    return runner.cleanUp(await repositories.get(name));
  });
  master.answer(actions.verifyRepository, (state, request) => verify(host, repositories, state, request));
  master.answer(actions.previewRestore, async (state, request) => {
    const { snapshot, indices, streams } = await planRestore(await repositories.get(request.repository), request);
    const backing = new Set(streams.flatMap(({ stream }) => stream.indices));
    const aliases = request.includeAliases ? indices.flatMap(({ stored }) => Object.keys(stored.aliases)) : [];
    return {
      snapshotUuid: snapshot.uuid,
      sources: indices.map(({ stored }) => stored.dataStream ?? stored.name),
      targets: [
        // The privilege on a stream covers its new indices, but not one that they would replace.
        ...indices.map(({ target }) => target).filter((name) => !backing.has(name) || state.indices.has(name)),
        ...streams.map(({ target }) => target),
        ...aliases,
      ],
    };
  });
  master.answer(actions.startRestore, (state, request) => restore(master, repositories, state, request));
  host.transport.handle(actions.checkIntegrity, async ({ repository, readsAll }, signal) => {
    const transfer = repositories.transfer(repository, "restoreBytesPerSecond", signal ?? new AbortController().signal);
    return verifyIntegrity(await repositories.get(repository), transfer, readsAll);
  });
  host.transport.handle(actions.probeRepository, async ({ probe, ...definition }) =>
    checkAccess(await repositories.connect(definition), probe),
  );

  const uploads = shards && new ShardUploads(host, shards, repositories);
  const duties = [runner, new PolicyScheduler(host, master)].map((duty) => performDuty(host, duty));
  return () => {
    uploads?.stop();
    for (const stop of duties) stop();
  };
}

async function verify(
  { clock, transport }: Host,
  repositories: Repositories,
  { nodes }: ClusterState,
  { everyNode, ...definition }: actions.NamedRepository & { everyNode: boolean },
): Promise<string[]> {
  const repository = await repositories.connect(definition);
  if (!everyNode) return [];
  const users = [...nodes.values()].filter((node) => isDataNode(node) || node.roles.includes("master"));
  async function probeNodes(probe?: string): Promise<string[]> {
    const failures = await Promise.all(
      users.map(({ id, name }) =>
        withTimeout(clock, PROBE_MILLIS, (signal) =>
          transport.send(id, actions.probeRepository, { ...definition, probe }, signal),
        ).then(
          () => [],
          (error: unknown) => [`node [${name}]: ${TrawlError.from(error).message}`],
        ),
      ),
    );
    if (failures.flat().length > 0) throw new Error(failures.flat().join("; "));
    return users.map(({ id }) => id);
  }
  const probing = repositoryOptions(definition).isReadOnly ? probeNodes() : withProbe(repository, probeNodes);
  return probing.catch((error: unknown) => {
    const reason = `[${definition.name}] cannot be used: ${TrawlError.from(error).message}`;
    throw new TrawlError(500, "repository_verification_exception", reason);
  });
}

async function restore(
  master: MasterService,
  repositories: Repositories,
  before: ClusterState,
  request: actions.RestoreRequest & { snapshotUuid?: string },
): Promise<Committed> {
  const { id, repository, snapshot } = request;
  const { deletions } = repositoryRow(before, repository);
  const source = await repositories.get(repository);
  const plan = await planRestore(source, request);
  for (const planned of plan.indices) {
    if (before.indices.get(planned.target)?.state === "close") await checkWhole(source, request, planned);
  }
  const { uuid } = plan.snapshot;
  const committed = await master.submit(`restore-snapshot [${snapshot}]`, (state, context) => {
    const isRepeated = [...state.indices.values()].some((index) => snapshotSourceOf(index)?.restoreUuid === id);
    if (isRepeated) return state;
    const mayBeGone =
      repositoryRow(state, repository).deletions !== deletions || isBeingDeleted(before, repository, uuid);
    if (mayBeGone || uuid !== (request.snapshotUuid ?? uuid)) {
      throw concurrentOperation(
        repository,
        snapshot,
        "cannot restore a snapshot while a snapshot deletion is in-progress",
      );
    }
    return addRestoredIndices(state, request, plan, context);
  });
  await master.leader?.delivered(committed.version);
  return committed;
}
