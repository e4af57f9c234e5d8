import type { Action } from "../base/action.js";
import { largeBuffers, type Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { freeBytes } from "../base/free-bytes.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import type { BufferBudget } from "../engine/buffer-budget.js";
import { CommitImport } from "../engine/commit-transfer.js";
import { sharedIndex } from "../engine/compiled-index.js";
import { markDamaged } from "../engine/recovery.js";
import { ShardWriter } from "../engine/shard-writer.js";
import { agrees } from "../engine/terms.js";
import type { WriterHost } from "../engine/writer-host.js";
import { runUpdateScript } from "../script/update-script.js";
import { findDocuments } from "./find-documents.js";
import { serveFollowerShards } from "./following/serve-follower-shards.js";
import { serveLeaderShards } from "./following/serve-leader-shards.js";
import type { GroupHost } from "./replication/group-host.js";
import { HostedCopy } from "./replication/hosted-copy.js";
import { append, type Append } from "./replication/replica-actions.js";
import { serveHeldCommits } from "./serve-held-commits.js";
import { claimPath, findStoredEnd, removeShard } from "./shard-directory.js";
import { slowWriteReporter } from "./slow-log/slow-writes.js";
import { packWriteResults, readWriteBatch } from "./write-batch.js";
import * as actions from "./writer-actions.js";

/** By copy id. */
type Copies = ReadonlyMap<number, HostedCopy>;
type SharedHost = Pick<WriterHost, "disk" | "clock" | "budget" | "runUpdateScript" | "slowWrite">;

function closed(): TrawlError {
  return new TrawlError(503, "already_closed_exception", "the shard is closed");
}

function need<Value>(byCopyId: ReadonlyMap<number, Value>, copyId: number): Value {
  const found = byCopyId.get(copyId);
  if (!found) throw closed();
  return found;
}

/** Makes this thread a write worker: the home of some shards' writers. Returns those that are open. */
export function serveWriters(main: Channel, disk: Disk, clock: Clock, budget: BufferBudget): Copies {
  const copies = new Map<number, HostedCopy>();
  const imports = new Map<number, CommitImport>();
  const shared = { disk, clock, budget, runUpdateScript, slowWrite: slowWriteReporter(main, clock) };

  main.handle(actions.openWriter, ({ copyId, shardId, allocationId, options, schema }) => {
    const host = hostOf(main, shared, copies, copyId);
    const opened = new ShardWriter(host, { ...options, shard: shardId.shard }, sharedIndex(schema));
    copies.set(copyId, new HostedCopy(shardId, allocationId, opened, host));
    const { maxSeqNo, replayedCount } = opened.storage;
    return { maxSeqNo, replayedCount };
  });
  main.handle(actions.closeWriter, ({ copyId, discard }) => {
    const copy = copies.get(copyId);
    copy?.stopLeading(closed());
    const closing = copy?.writer.close(discard);
    copies.delete(copyId);
    imports.get(copyId)?.close();
    imports.delete(copyId);
    main.notify(actions.mergesAborted, undefined);
    return closing;
  });
  main.handle(actions.setPlan, ({ copyId, plan }) => copies.get(copyId)?.setPlan(plan));
  main.handle(actions.defineSchema, ({ copyId, schema }) => copies.get(copyId)?.writer.define(sharedIndex(schema)));
  main.handle(actions.releaseSegments, ({ copyId, paths }) => copies.get(copyId)?.writer.release(paths));
  serveDocuments(main, copies, budget.memory);
  serveReplicaWriters(main, shared, copies, imports);
  serveDirectories(main, disk);
  serveHeldCommits(main, disk, (copyId) => need(copies, copyId).writer);
  serveLeaderShards(main, (copyId) => need(copies, copyId).group);
  serveFollowerShards(main, (copyId) => need(copies, copyId).group);
  return copies;
}

function hostOf(main: Channel, shared: SharedHost, copies: Copies, copyId: number): WriterHost & GroupHost {
  return {
    ...shared,
    addFields: (addition) => main.call(actions.addFields, { copyId, addition }),
    merge: (job) => main.call(actions.merge, job),
    compress: (job) => main.call(actions.compress, job, [job.records.buffer as ArrayBuffer]),
    publish: (snapshot) => main.notify(actions.published, { copyId, snapshot }),
    mergeFailed: (error) => main.notify(actions.mergeFailed, { copyId, error: error.toData() }),
    failed: (error) => {
      copies.get(copyId)?.stopLeading(new TrawlError(503, "engine_exception", "the shard has failed", {}, error));
      main.notify(actions.writerFailed, { copyId, error: error.toData() });
    },
    foundDamage: (error) => main.notify(actions.foundDamage, { copyId, error: error.toData() }),
    send: <Request, Response>(
      nodeId: string,
      action: Action<Request, Response>,
      request: Request,
      timeoutMillis: number,
    ) => {
      const transfer = action.name === append.name ? largeBuffers([(request as Append).records]) : undefined;
      const relayed = { nodeId, action: untyped(action), request, timeoutMillis };
      return main.call(actions.sendToNode, relayed, transfer) as Promise<Response>;
    },
    askMaster: (action, request) => main.call(actions.askMaster, { action: untyped(action), request }),
  };
}

function serveDocuments(main: Channel, copies: Copies, memory: MemoryLedger): void {
  const writer = (copyId: number): ShardWriter => need(copies, copyId).writer;
  main.handle(actions.write, async ({ copyId, batch, refresh, isAlone, id }, transfer) => {
    const { group } = need(copies, copyId);
    const { results, ...outcome } = await group.write(() => readWriteBatch(batch), refresh, isAlone, id);
    freeBytes(new Uint8Array(batch.buffer));
    const packed = packWriteResults(results);
    if (packed.sources) transfer.push(...largeBuffers(packed.sources.values()));
    return { ...outcome, results: packed, maxSeqNo: group.writer.maxSeqNo };
  });
  main.handle(actions.getLatest, ({ copyId, ids }, transfer) =>
    findDocuments(memory, ids, transfer, (id) => writer(copyId).get(id)),
  );
  main.handle(actions.refresh, ({ copyId }) => writer(copyId).refresh());
  main.handle(actions.flush, ({ copyId }) => writer(copyId).flush());
  main.handle(actions.forceMerge, ({ copyId, options }) => writer(copyId).forceMerge(options));
  main.handle(actions.stats, ({ copyId }) => ({
    ...writer(copyId).stats(),
    recovery: { current_as_source: copies.get(copyId)!.recoveriesServed },
  }));
}

function serveReplicaWriters(
  main: Channel,
  { disk, clock }: SharedHost,
  copies: Copies,
  imports: Map<number, CommitImport>,
): void {
  const writer = (copyId: number): ShardWriter => need(copies, copyId).writer;
  main.handle(actions.agreedSeqNo, ({ copyId, terms }) => {
    const { storage } = writer(copyId);
    return agrees(storage, terms) ? storage.maxSeqNo : undefined;
  });
  main.handle(actions.append, ({ copyId, request, refresh, isAlone }) =>
    need(copies, copyId).append(request, refresh, isAlone),
  );
  main.handle(actions.show, ({ copyId, refresh, seqNo }) => writer(copyId).show(refresh, seqNo));
  main.handle(actions.importTombstones, ({ copyId, piece }) =>
    writer(copyId).storage.contents.tombstones.import(piece, clock.elapsed()),
  );
  main.handle(actions.beginImport, ({ copyId, directory, point, sizes }) => {
    const started = new CommitImport(disk, clock, directory, point, sizes);
    imports.set(copyId, started);
    return started.prepare();
  });
  main.handle(actions.importChunk, ({ copyId, chunk }) => need(imports, copyId).write(chunk));
  main.handle(actions.finishImport, ({ copyId, globalCheckpoint }) => need(imports, copyId).finish(globalCheckpoint));
}

function serveDirectories(main: Channel, disk: Disk): void {
  main.handle(actions.removeDirectories, (paths) => paths.forEach((path) => disk.remove(path)));
  main.handle(actions.markDamaged, (directory) => markDamaged(disk, directory));
  main.handle(actions.findLastOperation, (shard) => findStoredEnd(disk, shard));
  main.handle(actions.claimPath, (claim) => claimPath(disk, claim));
  main.handle(actions.removeShard, (shard) => removeShard(disk, shard));
}

function untyped({ name, lane }: Pick<Action<unknown, unknown>, "name" | "lane">): Action<unknown, never> {
  return { name, lane };
}
