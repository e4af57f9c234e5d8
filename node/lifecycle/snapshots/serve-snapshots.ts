import type { Cancel } from "../../base/clock.js";
import type { Settings } from "../../base/settings.js";
import type { MasterClient } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import { readCatalog } from "../../repository/catalog.js";
import { readRecord, type SnapshotContents, type StoredIndex } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import { checkAccess, verifyIntegrity } from "../../repository/verify.js";
import type { LocalShards } from "../../shards/local-shards.js";
import { MountMarker } from "../archive/mount-marker.js";
import { performDuty, type DutyHost } from "../master-duty.js";
import * as actions from "./actions.js";
import { addCloneJob, addDeleteJob, addSnapshotJob, noteShard } from "./job-changes.js";
import { JobRunner } from "./job-runner.js";
import { serveSnapshotPolicies } from "./policy-changes.js";
import { PolicyScheduler } from "./policy-scheduler.js";
import { checkWritable } from "./records.js";
import type { Repositories } from "./repositories.js";
import { registerRepository, unregisterRepositories } from "./repository-changes.js";
import { serveRestores } from "./serve-restores.js";
import { ShardUploads } from "./shard-uploads.js";
import { verifyOnNodes } from "./verify-repository.js";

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
  serveSnapshotPolicies(master);
  serveRestores(master, repositories);

  master.answer(actions.listSnapshots, async (_, name) => (await readCatalog(await repositories.get(name))).snapshots);
  master.answer(actions.readSnapshotStats, async (_, { repository, contents }) =>
    readStats(await repositories.get(repository), contents),
  );
  master.answer(actions.cleanUpRepository, async (state, name) => {
    checkWritable(state, name, "run cleanup on");
    return runner.cleanUp(await repositories.get(name));
  });
  master.answer(actions.verifyRepository, (state, request) => verifyOnNodes(host, repositories, state, request));
  host.transport.handle(actions.checkIntegrity, async ({ repository, readsAll }, signal) => {
    const transfer = repositories.transfer(repository, "restoreBytesPerSecond", signal ?? new AbortController().signal);
    return verifyIntegrity(await repositories.get(repository), transfer, readsAll);
  });
  host.transport.handle(actions.probeRepository, async ({ probe, ...definition }) =>
    checkAccess(await repositories.connect(definition), probe),
  );

  const uploads = shards && new ShardUploads(host, shards, repositories);
  const duties = [runner, new PolicyScheduler(host, master), new MountMarker(host, master, repositories)];
  const stops = duties.map((duty) => performDuty(host, duty));
  return () => {
    uploads?.stop();
    for (const stop of stops) stop();
  };
}

async function readStats(repository: Repository, contents: string): Promise<actions.IndexStats[]> {
  const stats: actions.IndexStats[] = [];
  for (const [name, blob] of (await readRecord<SnapshotContents>(repository, contents)).indices) {
    const { shards } = await readRecord<StoredIndex>(repository, blob);
    stats.push([name, shards.map((shard) => shard && shard.stats)]);
  }
  return stats;
}
