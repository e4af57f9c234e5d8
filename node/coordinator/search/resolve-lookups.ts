import { illegalArgument, TrawlError } from "../../base/errors.js";
import { mentionedScripts } from "../../cluster/stored-scripts.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { RunOptions } from "../../shards/search/search-runner.js";
import { applyLookupsTask, findLookupsTask } from "../../shards/search/search-tasks.js";
import { multiGet } from "../documents/get-documents.js";
import type { NodeServices } from "../node-services.js";

const MAX_LOOKUPS = 100;

/** The same search, with the stored scripts that it names. */
export function withScripts({ cluster }: NodeServices, source: SearchSource): SearchSource {
  const scripts = mentionedScripts(cluster.state, source.body);
  return scripts ? { ...source, scripts } : source;
}

/** A `terms` lookup names both keys, so nearly every search is spared the question to a worker. */
export function mayHaveLookups({ body }: SearchSource): boolean {
  return (body.includes('"path"') && body.includes('"index"')) || body.includes('"wrapper"');
}

/** The same search, with the values of its `terms` lookups filled in. */
export async function resolveLookups(
  node: NodeServices,
  source: SearchSource,
  run: RunOptions = {},
): Promise<SearchSource> {
  const lookups = await node.searches.run(run, (worker, flag) => worker.call(findLookupsTask, { source, flag }));
  if (lookups.length === 0) return source;
  if (lookups.length > MAX_LOOKUPS) throw illegalArgument(`A search may hold at most [${MAX_LOOKUPS}] terms lookups`);
  const addresses = lookups.map(({ index, id, routing }) => ({ index, id, routing, version: undefined }));
  const found = await multiGet(node, addresses, { realtime: true, refresh: false, preference: undefined });
  const documents = found.map((result) => {
    if (result instanceof TrawlError) throw result;
    return result.document?.source;
  });
  const resolved = await node.searches.run(run, (worker, flag) =>
    worker.call(applyLookupsTask, { source, documents, flag }),
  );
  return { ...source, resolved };
}
