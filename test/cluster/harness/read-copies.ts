import type { ClusterClient, CopyPlace } from "../../support/cluster-client.js";
import { eventually } from "../../support/eventually.js";
import type { Reply } from "../../support/start-node.js";
import type { StoredDocument } from "./ledger.js";

async function readCopy(cluster: ClusterClient, index: string, { shard, node }: CopyPlace): Promise<StoredDocument[]> {
  const preference = encodeURIComponent(`_shards:${shard}|_only_nodes:${node}`);
  const path = `/${index}/_search?preference=${preference}&allow_partial_search_results=false`;
  const { count } = await cluster.ok("GET", `/${index}/_count?preference=${preference}`);
  const everything = { size: count, track_total_hits: true, version: true, seq_no_primary_term: true };
  const { hits } = await cluster.ok("POST", path, everything);
  if (hits.hits.length !== hits.total.value) throw new Error(`[${index}][${shard}] on ${node} is still changing`);
  return hits.hits.map((hit: Reply["body"]) => ({
    id: hit._id,
    seqNo: hit._seq_no,
    term: hit._primary_term,
    version: hit._version,
    source: hit._source,
  }));
}

/** The documents that only one of two copies has, or that they have in different forms. */
export function differences(first: readonly StoredDocument[], second: readonly StoredDocument[]): string[] {
  const balance = new Map<string, number>();
  for (const [documents, weight] of [
    [first, 1],
    [second, -1],
  ] as const) {
    for (const line of documents.map((each) => JSON.stringify(each)))
      balance.set(line, (balance.get(line) ?? 0) + weight);
  }
  return [...balance].filter(([, sum]) => sum !== 0).map(([line, sum]) => `${sum > 0 ? "<" : ">"} ${line}`);
}

/**
 * Reads each copy of each shard by itself, and returns the index's documents once all copies agree. A write that was
 * never acknowledged may still be on its way, so agreement can take a moment.
 */
export function readIdenticalCopies(cluster: ClusterClient, index: string): Promise<StoredDocument[]> {
  return eventually(async () => {
    await cluster.ok("POST", `/${index}/_refresh`);
    const copies = await cluster.copies(index);
    const shards: StoredDocument[][] = [];
    for (const primary of copies.filter((copy) => copy.primary)) {
      const documents = await readCopy(cluster, index, primary);
      for (const replica of copies.filter((copy) => copy.shard === primary.shard && !copy.primary)) {
        const lines = differences(documents, await readCopy(cluster, index, replica));
        const where = `[${index}][${primary.shard}] differs between ${primary.node} (<) and ${replica.node} (>)`;
        if (lines.length > 0) throw new Error(`${where} in ${lines.length} lines:\n${lines.slice(0, 10).join("\n")}`);
      }
      shards.push(documents);
    }
    return shards.flat();
  }, 500);
}
