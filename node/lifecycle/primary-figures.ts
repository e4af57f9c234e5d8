import { TrawlError } from "../base/errors.js";
import { sum } from "../base/sum.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import { broadcast } from "../coordinator/admin/broadcast.js";
import { STATS_TIMEOUT_MILLIS } from "../coordinator/admin/index-stats.js";
import { measureCopies } from "../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../coordinator/node-services.js";

export interface PrimaryFigures {
  /** One entry for each primary that has answered, as of its last refresh. */
  readonly docs: readonly number[];
  readonly bytes: readonly number[];
}

export async function measurePrimaries(
  node: NodeServices,
  index: IndexMetadata,
): Promise<PrimaryFigures & { readonly operations: number }> {
  const { responses } = await broadcast(node, [index], measureCopies, {}, { timeoutMillis: STATS_TIMEOUT_MILLIS });
  const primaries = responses.filter(({ copy }) => copy.primary).map(({ response }) => response);
  return {
    docs: primaries.map(({ docs }) => docs.count),
    bytes: primaries.map(({ store }) => store.size_in_bytes),
    operations: sum(primaries.map(({ seq_no }) => seq_no.max_seq_no + 1)),
  };
}

/** The fewest shards that an index can shrink to, none of them above `maxBytes`. */
export async function shardsForSize(node: NodeServices, index: IndexMetadata, maxBytes: number): Promise<number> {
  const { bytes } = await measurePrimaries(node, index);
  const { name, numberOfShards } = index;
  if (bytes.length < numberOfShards) {
    throw new TrawlError(
      503,
      "no_shard_available_action_exception",
      `not every shard of [${name}] has reported its size`,
    );
  }
  let shards = Math.min(numberOfShards, Math.max(1, Math.ceil(sum(bytes) / maxBytes)));
  while (numberOfShards % shards !== 0) shards++;
  return shards;
}
