import { illegalArgument, TrawlError } from "../../base/errors.js";
import { resolveIndices } from "../../cluster/index-resolver.js";
import { mentionedScripts } from "../../cluster/stored-scripts.js";
import type { DocumentLookup } from "../../search/query/document-lookups.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { RunOptions } from "../../shards/search/search-runner.js";
import { applyLookupsTask, findLookupsTask } from "../../shards/search/search-tasks.js";
import { needing } from "../caller.js";
import { multiGet } from "../documents/get-documents.js";
import type { NodeServices } from "../node-services.js";
import type { ShardSelection } from "./targets.js";

const MAX_LOOKUPS = 100;

/** The same search, with the stored scripts that it names. */
export function withScripts({ cluster }: NodeServices, source: SearchSource): SearchSource {
  const scripts = mentionedScripts(cluster.state, source.body);
  return scripts ? { ...source, scripts } : source;
}

/** A `terms` lookup names both keys, so nearly every search is spared the question to a worker. */
export function mayHaveLookups({ body }: SearchSource): boolean {
  return (
    (body.includes('"path"') && body.includes('"index"')) ||
    body.includes('"wrapper"') ||
    body.includes('"indexed_shape"') ||
    body.includes('"more_like_this"')
  );
}

/** The same search, with the documents that its queries name filled in. */
export async function resolveLookups(
  node: NodeServices,
  source: SearchSource,
  selection: ShardSelection,
  run: RunOptions = {},
): Promise<SearchSource> {
  const lookups = await node.searches.run(run, (worker, flag) => worker.call(findLookupsTask, { source, flag }));
  if (lookups.length === 0) return source;
  const documents = await fetchSources(node, lookups, selection);
  const resolved = await node.searches.run(run, (worker, flag) =>
    worker.call(applyLookupsTask, { source, documents, flag }),
  );
  return { ...source, resolved };
}

/** With the caller's privileges. Without an index, a document is that of the first searched index that has it. */
async function fetchSources(
  node: NodeServices,
  lookups: readonly DocumentLookup[],
  { indices, indicesOptions }: ShardSelection,
): Promise<(Uint8Array | undefined)[]> {
  const searched = (): string[] => {
    const resolved = resolveIndices(needing(node, "read").cluster.state, indices, indicesOptions);
    // A caller may have its privilege on an alias alone.
    const isOneName =
      indices?.length === 1 && resolved.length === 1 && !indices[0].includes("*") && indices[0] !== "_all";
    return isOneName && !resolved[0].index.name.startsWith(".ds-")
      ? [indices[0]]
      : resolved.map(({ index }) => index.name);
  };
  const tooMany = (): TrawlError =>
    illegalArgument(`A search may hold at most [${MAX_LOOKUPS}] terms lookups, indexed shapes and liked documents`);
  if (lookups.length > MAX_LOOKUPS) throw tooMany();
  const addresses = lookups.flatMap(({ index, id, routing }, lookup) =>
    (index === undefined ? searched() : [index]).map((name) => ({
      index: name,
      id,
      routing,
      version: undefined,
      lookup,
    })),
  );
  if (addresses.length > MAX_LOOKUPS) throw tooMany();
  const found = await multiGet(node, addresses, { realtime: true, refresh: false, preference: undefined });
  const documents = lookups.map((): Uint8Array | undefined => undefined);
  found.forEach((result, i) => {
    const { lookup } = addresses[i];
    if (!(result instanceof TrawlError)) documents[lookup] ??= result.document?.source;
    else if (result.status !== 404 || !lookups[lookup].isOptional) throw result;
  });
  return documents;
}
