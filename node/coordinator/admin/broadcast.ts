import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { NodeServices } from "../node-services.js";
import { askNode } from "./ask-nodes.js";
import { groupBy } from "../../base/group-by.js";
import { everyCopyOf, type CopyAddress } from "./routing-json.js";
import type { ShardJob, ShardOutcome } from "./shard-jobs.js";

export interface CopyResponse<Response> extends CopyAddress {
  readonly response: Response;
}

export interface Broadcast<Response> {
  /** The `_shards` of the response. */
  readonly summary: JsonObject;
  /** The HTTP status of the first failure on a node that answered, or 200. */
  readonly status: number;
  /** Of the copies that `summary` counts, in the order of the indices, then by shard. */
  readonly responses: readonly CopyResponse<Response>[];
  /** The same, with those of copies that are still recovering. */
  readonly allResponses: readonly CopyResponse<Response>[];
}

export interface Reach {
  /** Whether to ask copies that are recovering, and the targets of relocations. */
  readonly recovering?: boolean;
  /** For a node that is alive. Without one it may take as long as it needs. */
  readonly timeoutMillis?: number;
}

type Outcome<Response> = ShardOutcome<Response> | { readonly unreachable: TrawlError };

export const NOT_RUNNING = new Set(["no_shard_available_action_exception", "already_closed_exception"]);

function isServing({ copy, source }: CopyAddress): boolean {
  return copy.state === "started" && !source;
}

async function askByNode<Options, Response>(
  node: NodeServices,
  copies: readonly CopyAddress[],
  { action }: ShardJob<Options, Response>,
  options: Options,
  timeoutMillis: number | undefined,
): Promise<Map<CopyAddress, Outcome<Response>>> {
  const outcomes = new Map<CopyAddress, Outcome<Response>>();
  const ask = async ([nodeId, group]: [string | undefined, CopyAddress[]]): Promise<void> => {
    if (nodeId === undefined) return;
    const shardIds = group.map(({ index, shard }) => ({ indexUuid: index.uuid, shard }));
    try {
      const answers = await askNode(node, nodeId, action, { shardIds, options }, timeoutMillis);
      group.forEach((address, i) => outcomes.set(address, answers[i]));
    } catch (error) {
      for (const address of group) outcomes.set(address, { unreachable: TrawlError.from(error) });
    }
  };
  const byNode = groupBy(copies, ({ copy }) => copy.nodeId);
  await Promise.all(Array.from(byNode, ask));
  return outcomes;
}

/** Asks every started copy of the indices. A copy that is not running counts in `total`, but not as a failure. */
export async function broadcast<Options, Response>(
  node: NodeServices,
  indices: readonly IndexMetadata[],
  job: ShardJob<Options, Response>,
  options: Options,
  { recovering, timeoutMillis }: Reach = {},
): Promise<Broadcast<Response>> {
  const copies = everyCopyOf(node.cluster.state, indices);
  const outcomes = await askByNode(node, recovering ? copies : copies.filter(isServing), job, options, timeoutMillis);
  const allResponses: CopyResponse<Response>[] = [];
  const failures: JsonObject[] = [];
  let status: number | undefined;
  for (const address of copies) {
    const outcome = outcomes.get(address);
    if (outcome && "response" in outcome) allResponses.push({ ...address, response: outcome.response });
    else if (outcome && isServing(address)) {
      const error = "error" in outcome ? TrawlError.fromData(outcome.error) : outcome.unreachable;
      if (NOT_RUNNING.has(error.type)) continue;
      if ("error" in outcome) status ??= error.status;
      const { shard, index, copy } = address;
      failures.push({ shard, index: index.name, node: copy.nodeId, reason: error.toJson() });
    }
  }
  const responses = allResponses.filter(isServing);
  const summary = {
    total: copies.filter(({ source }) => !source).length,
    successful: responses.length,
    failed: failures.length,
    failures: failures.length > 0 ? failures : undefined,
  };
  return { summary, status: status ?? 200, responses, allResponses };
}
