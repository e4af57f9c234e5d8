import { randomInt } from "node:crypto";
import { rawMembers, rawObjects, readHit, type Hit } from "../../coordinator/by-query/search-page.js";
import { path, type Cluster } from "./cluster.js";
import type { SourceIndex } from "./inventory.js";
import { ShardReader } from "./shard-reader.js";

export interface Verdict {
  readonly documents: number;
  readonly sampled: number;
  readonly differences: readonly string[];
}

const SAMPLE_RUNS = 20;
const SAMPLE_RUN_DOCUMENTS = 10;

function difference(original: Hit, copy: Hit | undefined): string | undefined {
  if (!copy?.source) return "is missing";
  if (copy.routing !== original.routing) return "has another routing";
  if (copy.version !== original.version) return "has another version";
  return original.source?.equals(copy.source) ? undefined : "has another _source";
}

/** Compares the counts, and runs of documents from random places, byte for byte. */
export async function verifyIndex(
  source: Cluster,
  target: Cluster,
  index: SourceIndex,
  copiedUpTo: readonly number[],
): Promise<Verdict> {
  const [documents, copies] = [await source.count(index.name), await target.count(index.name)];
  const differences = documents === copies ? [] : [`the source has ${documents} documents and the target ${copies}`];
  const sampled = new Set<string>();
  const firstShard = randomInt(index.shards);
  for (let run = 0; run < SAMPLE_RUNS && sampled.size < documents; run++) {
    const shard = (firstShard + run) % index.shards;
    const after =
      run < index.shards && documents <= SAMPLE_RUN_DOCUMENTS ? -1 : randomInt(-1, Math.max(0, copiedUpTo[shard]));
    const found = await new ShardReader(source, index, shard).read(after, SAMPLE_RUN_DOCUMENTS);
    const originals = found.filter(({ id }) => !sampled.has(`${shard} ${id}`));
    if (originals.length === 0) continue;
    const docs = originals.map(({ id, routing }) => ({ _id: id, routing }));
    const reply = await target.bytes("POST", path`/${index.name}/_mget`, { docs });
    const got = rawObjects(rawMembers(reply).get("docs")).map(readHit);
    originals.forEach((original, i) => {
      sampled.add(`${shard} ${original.id}`);
      const problem = difference(original, got.at(i));
      if (problem) differences.push(`document [${original.id}] ${problem}`);
    });
  }
  return { documents, sampled: sampled.size, differences };
}
