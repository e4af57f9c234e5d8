import { TrawlError } from "../../base/errors.js";
import { stringifyJson } from "../../base/json.js";
import type { IndicesOptions } from "../../cluster/index-resolver.js";
import { resolveSingleIndex } from "../../cluster/index-resolver.js";
import { shardFor } from "../../cluster/routing.js";
import type { TermVectorsRequest } from "../../search/similar/term-vectors-request.js";
import { termVectorsOnShard } from "../../shards/search/search-actions.js";
import { needing } from "../caller.js";
import { getDocument, type DocumentAddress, type ReadOptions } from "../documents/get-documents.js";
import type { NodeServices } from "../node-services.js";
import { ShardGroup, type ParentTask } from "./shard-group.js";
import { selectTargets } from "./targets.js";

export interface VectorsWanted
  extends DocumentAddress, ReadOptions, Omit<TermVectorsRequest, "source" | "isArtificial"> {
  /** A document that is not in the index. */
  readonly artificial: Uint8Array | undefined;
  readonly indicesOptions: IndicesOptions;
}

const NO_SEARCH = { api: "search", body: "", overrides: undefined } as const;

/** The response, as JSON. The document is read as a get reads it, and then analysed on its shard. */
export async function getTermVectors(node: NodeServices, wanted: VectorsWanted, task: ParentTask): Promise<string> {
  const { id, routing, artificial, indicesOptions } = wanted;
  const startedAt = node.clock.elapsed();
  const { index, document } = artificial
    ? { index: resolveSingleIndex(needing(node, "read").cluster.state, wanted.index).index, document: undefined }
    : await getDocument(node, wanted, wanted);
  const source = artificial ?? document?.source;
  const head = (): string =>
    stringifyJson({
      _index: index.name,
      _id: artificial ? undefined : id,
      _version: document?.version ?? 0,
      found: source !== undefined,
      took: Math.floor(node.clock.elapsed() - startedAt),
    });
  if (!source) return head();

  const shard = shardFor(index, id, document ? document.routing : routing);
  const selection = { indices: [wanted.index], indicesOptions, routing: undefined, preference: wanted.preference };
  const targets = await selectTargets(node, selection, task.signal);
  const target = targets.find((each) => each.shard === shard) ?? targets.at(0);
  if (!target)
    throw new TrawlError(503, "no_shard_available_action_exception", `No shard available for [${wanted.index}]`);
  const group = new ShardGroup(node, [{ ...target, position: 0 }], undefined, { task });
  const { fields, analyzers, positions, offsets, payloads, termStatistics, fieldStatistics, filter } = wanted;
  const options = { fields, analyzers, positions, offsets, payloads, termStatistics, fieldStatistics, filter };
  const termVectors = { ...options, source: new Uint8Array(source), isArtificial: artificial !== undefined };
  const search = { source: NO_SEARCH, now: node.clock.now(), termVectors };
  let vectors = "";
  await group.ask(
    termVectorsOnShard,
    (snapshot) => ({ ...snapshot, search, spentMillis: 0 }),
    (json) => void (vectors = json),
  );
  if (group.failures.length > 0) throw group.failures[0].error;
  return `${head().slice(0, -1)},"term_vectors":${vectors}}`;
}
