import type { Channel } from "../base/channel.js";
import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { MIB } from "../base/units.js";
import { BufferBudget } from "../engine/buffer-budget.js";
import { sharedIndex } from "../engine/compiled-index.js";
import { ShardWriter } from "../engine/shard-writer.js";
import type { WriterHost } from "../engine/writer-host.js";
import { packWriteResults, readWriteBatch } from "./write-batch.js";
import * as actions from "./writer-actions.js";

const BUFFER_LIMIT_BYTES = 96 * MIB;

/** Makes this thread a write worker: the home of some shards' writers. */
export function serveWriters(main: Channel, disk: Disk, clock: Clock): void {
  const budget = new BufferBudget(BUFFER_LIMIT_BYTES);
  const writers = new Map<number, ShardWriter>();
  const writer = (copyId: number): ShardWriter => {
    const found = writers.get(copyId);
    if (!found) throw new TrawlError(503, "already_closed_exception", "the shard is closed");
    return found;
  };
  const hostOf = (copyId: number): WriterHost => ({
    disk,
    clock,
    budget,
    addFields: (addition) => main.call(actions.addFields, { copyId, addition }),
    merge: (job) => main.call(actions.merge, job),
    publish: (snapshot) => main.notify(actions.published, { copyId, snapshot }),
    mergeFailed: (error) => main.notify(actions.mergeFailed, { copyId, error: error.toData() }),
    failed: (error) => main.notify(actions.writerFailed, { copyId, error: error.toData() }),
  });

  main.handle(actions.openWriter, ({ copyId, options, schema }) => {
    writers.set(copyId, new ShardWriter(hostOf(copyId), options, sharedIndex(schema)));
  });
  main.handle(actions.closeWriter, ({ copyId, discard }) => {
    const closing = writers.get(copyId)?.close(discard);
    writers.delete(copyId);
    main.notify(actions.mergesAborted, undefined);
    return closing;
  });
  main.handle(actions.write, async ({ copyId, batch, refresh, isAlone }) => {
    const target = writer(copyId);
    const { results, forcedRefresh } = await target.write(readWriteBatch(batch), refresh, isAlone);
    return { results: packWriteResults(results), forcedRefresh, maxSeqNo: target.maxSeqNo };
  });
  main.handle(actions.getLatest, ({ copyId, ids }) => ids.map((id) => writer(copyId).get(id)));
  main.handle(actions.refresh, ({ copyId }) => writer(copyId).refresh());
  main.handle(actions.flush, ({ copyId }) => writer(copyId).flush());
  main.handle(actions.forceMerge, ({ copyId, options }) => writer(copyId).forceMerge(options));
  main.handle(actions.stats, ({ copyId }) => writer(copyId).stats());
  main.handle(actions.defineSchema, ({ copyId, schema }) => writers.get(copyId)?.define(sharedIndex(schema)));
  main.handle(actions.releaseSegments, ({ copyId, paths }) => writers.get(copyId)?.release(paths));
  main.handle(actions.removeDirectory, (path) => disk.remove(path));
}
