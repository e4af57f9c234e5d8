import { expectOrFree } from "../../base/admission/reply-room.js";
import { TrawlError } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { resolveSingleIndex } from "../../cluster/index-resolver.js";
import { parsePreference } from "../../cluster/preference.js";
import { isStarting, shardFor } from "../../cluster/routing.js";
import type { StoredDocument } from "../../engine/segment/segment.js";
import { getDocuments } from "../../shards/shard-actions.js";
import { needing } from "../caller.js";
import type { ShardRead } from "../copies/copy-reader.js";
import { awaitFirstState } from "../copies/first-state.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "../search/for-each-limited.js";
import { routingFor } from "./write-target.js";

export interface DocumentAddress {
  readonly index: string;
  readonly id: string;
  readonly routing: string | undefined;
  /** The read fails if the document has another version. */
  readonly version: number | undefined;
}

export interface ReadOptions {
  readonly realtime: boolean;
  readonly refresh: boolean;
  readonly preference: string | undefined;
}

export interface Lookup {
  readonly index: IndexMetadata;
  readonly document: StoredDocument | undefined;
}

interface Location {
  readonly index: IndexMetadata;
  readonly shard: number;
}

// A shard that is starting is worth a wait: right after a restart, or after its index was made.
const STARTING_SHARD_MILLIS = 30_000;
const CONCURRENT_SHARDS = 16;
const IDS_PER_REQUEST = 2000;

function locate({ cluster: { state }, clock }: NodeServices, { index: name, id, routing }: DocumentAddress): Location {
  const target = resolveSingleIndex(state, resolveDateMathName(name, clock.now()));
  checkBlocks(state, target.index, "read");
  return { index: target.index, shard: shardFor(target.index, id, routingFor(target, id, routing)) };
}

async function readShard(
  { cluster, transport, copies }: NodeServices,
  { index, shard }: Location,
  ids: readonly string[],
  { realtime, refresh, preference: preferenceText }: ReadOptions,
): Promise<(StoredDocument | undefined)[]> {
  const shardId = { indexUuid: index.uuid, shard };
  if (isStarting(cluster.state, shardId)) {
    await cluster.waitFor((state) => !isStarting(state, shardId), STARTING_SHARD_MILLIS);
  }
  const preference = parsePreference(preferenceText, cluster.state, transport.localNodeId);
  const read: ShardRead = { shardId, indexName: index.name, preference };
  const options = { canMove: () => copies.hasAlternative(read) };
  return copies.read(read, (nodeId) => copies.send(nodeId, getDocuments, { shardId, ids, realtime, refresh }, options));
}

function checked({ id, version }: DocumentAddress, { index, shard }: Location, document?: StoredDocument): Lookup {
  if (!document || version === undefined || document.version === version) return { index, document };
  const reason = `[${id}]: version conflict, current version [${document.version}] is different than the one provided [${version}]`;
  const details = { index_uuid: index.uuid, shard: String(shard), index: index.name };
  throw new TrawlError(409, "version_conflict_engine_exception", reason, details);
}

export async function getDocument(node: NodeServices, address: DocumentAddress, options: ReadOptions): Promise<Lookup> {
  if (node.cluster.state.version === 0) await awaitFirstState(node.cluster);
  const location = locate(needing(node, "read"), address);
  const [document] = await readShard(node, location, [address.id], options);
  if (document) expectOrFree(node.memory, [document.source]);
  return checked(address, location, document);
}

/**
 * The results are in the order of `addresses`, and each can fail alone. `charge` hears of the sources' bytes as they
 * arrive, and fails the whole by throwing.
 */
export async function multiGet(
  node: NodeServices,
  addresses: readonly DocumentAddress[],
  options: ReadOptions,
  charge?: (bytes: number) => void,
): Promise<(Lookup | TrawlError)[]> {
  const results = new Array<Lookup | TrawlError>(addresses.length);
  const attempt = (item: number, step: () => void): void => {
    try {
      step();
    } catch (error) {
      results[item] = TrawlError.from(error);
    }
  };
  const reader = needing(node, "read");
  const groups = new Map<string, { location: Location; items: number[] }>();
  addresses.forEach((address, item) =>
    attempt(item, () => {
      const location = locate(reader, address);
      const key = `${location.index.uuid}/${location.shard}`;
      if (!groups.get(key)?.items.push(item)) groups.set(key, { location, items: [item] });
    }),
  );
  await forEachLimited([...groups.values()], CONCURRENT_SHARDS, async ({ location, items }) => {
    for (let done = 0; done < items.length;) {
      const next = items.slice(done, done + IDS_PER_REQUEST);
      const ids = next.map((item) => addresses[item].id);
      const documents = await readShard(node, location, ids, options).catch((error: unknown) => TrawlError.from(error));
      if (documents instanceof TrawlError) {
        for (const item of items.slice(done)) results[item] = documents;
        return;
      }
      charge?.(documents.reduce((sum, document) => sum + (document?.source.length ?? 0), 0));
      documents.forEach((document, i) =>
        attempt(next[i], () => (results[next[i]] = checked(addresses[next[i]], location, document))),
      );
      done += documents.length;
    }
  });
  return results;
}
