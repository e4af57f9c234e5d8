/** What is asked of many copies at a time. Each node gets one request, which names its shards. */
import { defineAction, type Action } from "../../base/action.js";
import { TrawlError, type ErrorData } from "../../base/errors.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import { shardGroupStats, shardSearchStats } from "../../shards/search/search-stats.js";
import * as shardActions from "../../shards/shard-actions.js";
import type { Transport } from "../../transport/transport.js";
import { forEachLimited } from "../search/for-each-limited.js";
import type { CopyFigures } from "./index-stats.js";

export type ShardOutcome<Response> = { readonly response: Response } | { readonly error: ErrorData };

export interface ShardsRequest<Options> {
  readonly shardIds: readonly ShardId[];
  readonly options: Options;
}

export interface ShardJob<Options, Response> {
  /** Answers with one outcome for each shard, in order. */
  readonly action: Action<ShardsRequest<Options>, ShardOutcome<Response>[]>;
  /** Does the job for one copy on this node. */
  run(transport: Transport, shardId: ShardId, options: Options): Promise<Response>;
}

const CONCURRENT_SHARDS = 32;

function job<Options, Response>(name: string, run: ShardJob<Options, Response>["run"]): ShardJob<Options, Response> {
  return { action: defineAction(`shards/${name}`), run };
}

function onEach<Request extends shardActions.ShardRequest, Response>(
  name: string,
  action: Action<Request, Response>,
): ShardJob<Omit<Request, "shardId">, Response> {
  return job(name, (transport, shardId, options) =>
    transport.send(transport.localNodeId, action, { ...options, shardId } as Request),
  );
}

export const refreshCopies = onEach("refresh", shardActions.refreshShard);
export const flushCopies = onEach("flush", shardActions.flushShard);
export const forceMergeCopies = onEach("force-merge", shardActions.forceMergeShard);
export const listRecoveries = onEach("recovery", shardActions.shardRecovery);

/** Trawl keeps no results of queries or requests, and no field data, so a copy has nothing to do. */
export const clearCaches = job<object, void>("clear-caches", () => Promise.resolve());

export const listSegments = job("segments", async (transport, shardId) => {
  const { segmentList } = await transport.send(transport.localNodeId, shardActions.shardStats, { shardId });
  return segmentList;
});

export const measureCopies = job("stats", async (transport, shardId): Promise<CopyFigures> => {
  const stats = await transport.send(transport.localNodeId, shardActions.shardStats, { shardId });
  const search = await transport.send(transport.localNodeId, shardSearchStats, { shardId });
  const searchGroups = await transport.send(transport.localNodeId, shardGroupStats, { shardId });
  const figures = { ...stats, search, searchGroups, segmentList: undefined };
  return figures;
});

export async function runOnShards<Options, Response>(
  transport: Transport,
  shardJob: ShardJob<Options, Response>,
  { shardIds, options }: ShardsRequest<Options>,
): Promise<ShardOutcome<Response>[]> {
  const outcomes = Array<ShardOutcome<Response>>(shardIds.length);
  await forEachLimited(shardIds, CONCURRENT_SHARDS, async (shardId, position) => {
    try {
      outcomes[position] = { response: await shardJob.run(transport, shardId, options) };
    } catch (error) {
      outcomes[position] = { error: TrawlError.from(error).toData() };
    }
  });
  return outcomes;
}

/** `onChanged` hears when a job has changed what statistics would show. */
export function serveShardJobs(transport: Transport, onChanged: () => void): void {
  const serve = <Options, Response>(shardJob: ShardJob<Options, Response>, after?: () => void): void =>
    transport.handle(shardJob.action, (request) => runOnShards(transport, shardJob, request).finally(after));
  serve(refreshCopies, onChanged);
  serve(flushCopies, onChanged);
  serve(forceMergeCopies, onChanged);
  serve(clearCaches);
  serve(listRecoveries);
  serve(listSegments);
  serve(measureCopies);
}
