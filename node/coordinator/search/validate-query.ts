import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { SearchSource } from "../../search/request/search-source.js";
import { explainOnShard } from "../../shards/search/search-actions.js";
import { checkRequestTask } from "../../shards/search/search-tasks.js";
import type { NodeServices } from "../node-services.js";
import { mayHaveLookups, resolveLookups, withScripts } from "./resolve-lookups.js";
import { shardsSection } from "./shard-failures.js";
import { ShardGroup, type GroupOptions } from "./shard-group.js";
import { selectTargets, type ShardSelection } from "./targets.js";

export interface Validation extends ShardSelection, Pick<GroupOptions, "task"> {
  readonly source: SearchSource;
  readonly explain: boolean;
  /** Otherwise one shard of each index is asked. */
  readonly allShards: boolean;
}

/** Parses a query and plans it against each index, without running it. */
export async function validateQuery(node: NodeServices, request: Validation): Promise<JsonObject> {
  const { explain, allShards, task } = request;
  const source = withScripts(node, request.source);
  const signal = task?.signal;
  try {
    await node.searches.run({ signal }, (worker, flag) => worker.call(checkRequestTask, { source, flag }));
  } catch (thrown) {
    const error = TrawlError.from(thrown);
    if (error.status !== 400 || signal?.aborted) throw error;
    return { valid: false, error: explain ? describe(error) : undefined };
  }

  const targets = (await selectTargets(node, request)).filter(
    ({ indexName }, i, all) => allShards || all[i - 1]?.indexName !== indexName,
  );
  const group = new ShardGroup(node, targets, undefined, { task });
  const search = {
    source: mayHaveLookups(source) ? await resolveLookups(node, source, request, { signal }) : source,
    now: node.clock.now(),
  };
  const verdicts: { index: string; shard: number; valid: boolean; explanation?: string; error?: string }[] = [];
  await group.ask(
    explainOnShard,
    (snapshot) => ({ ...snapshot, search, spentMillis: 0 }),
    (explanation, { indexName, shard }) => void verdicts.push({ index: indexName, shard, valid: true, explanation }),
  );
  for (const { indexName, shard, error } of group.failures) {
    if (error.status === 400) verdicts.push({ index: indexName, shard, valid: false, error: describe(error) });
  }
  verdicts.sort((a, b) => (a.index === b.index ? a.shard - b.shard : a.index < b.index ? -1 : 1));
  const unanswered = group.failures.filter(({ error }) => error.status !== 400);
  return {
    _shards: { ...shardsSection(targets.length, unanswered), skipped: undefined },
    valid: verdicts.every(({ valid }) => valid),
    explanations: explain ? verdicts.map((each) => (allShards ? each : { ...each, shard: undefined })) : undefined,
  };
}

function describe(error: TrawlError): string {
  return `${error.type}: ${error.message}${error.cause ? `; ${describe(error.cause)}` : ""}`;
}
