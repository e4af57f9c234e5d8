import { TrawlError } from "../../base/errors.js";
import type { NodeServices } from "../node-services.js";
import type { BatchOutcome } from "./bulk-reply.js";
import type { BulkPlan } from "./split-bulk.js";
import { sendToPrimary, type WriteOptions } from "./write-shard.js";

/** Shards take their batches side by side, and each takes its own in order. The outcomes are by batch. */
export async function sendBatches(
  node: NodeServices,
  { shards }: BulkPlan,
  batches: readonly Uint8Array[],
  options: WriteOptions,
): Promise<BatchOutcome[]> {
  const byShard = new Map<string, number[]>();
  shards.forEach(({ index, shard }, batch) => {
    const key = `${index.uuid}/${shard}`;
    if (!byShard.get(key)?.push(batch)) byShard.set(key, [batch]);
  });
  const outcomes = new Array<BatchOutcome>(shards.length);

  async function sendInOrder(numbers: readonly number[]): Promise<void> {
    const { index, shard } = shards[numbers[0]];
    let done = 0;
    try {
      for (const batch of numbers) {
        // The last one's refresh shows them all.
        const refresh = done === numbers.length - 1 ? options.refresh : "false";
        const response = await sendToPrimary(node, index, shard, batches[batch], {
          ...options,
          refresh,
          freesBatch: true,
        });
        outcomes[batch] = response;
        done++;
        if (response.forcedRefresh)
          for (const each of numbers) outcomes[each] = { ...outcomes[each], forcedRefresh: true };
      }
    } catch (thrown) {
      // A later write must not overtake one that has failed, nor wait out the timeout again.
      const error = TrawlError.from(thrown).toData();
      for (const batch of numbers.slice(done)) outcomes[batch] = { error };
    }
  }

  await Promise.all([...byShard.values()].map(sendInOrder));
  return outcomes;
}
