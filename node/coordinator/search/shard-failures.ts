import { TrawlError } from "../../base/errors.js";
import { stringifyJson, type JsonObject } from "../../base/json.js";

export interface ShardFailure {
  readonly indexName: string;
  readonly shard: number;
  readonly nodeId: string | undefined;
  readonly error: TrawlError;
}

/** One failure for each index and reason: the shards of an index tend to fail alike. */
function distinct(failures: readonly ShardFailure[]): ShardFailure[] {
  const seen = new Set<string>();
  return failures.filter(({ indexName, error }) => {
    const key = stringifyJson([indexName, error.type, error.message]);
    return !seen.has(key) && seen.add(key);
  });
}

function describe({ shard, indexName, nodeId, error }: ShardFailure): JsonObject {
  return { shard, index: indexName, node: nodeId ?? null, reason: error.toJson() };
}

/** The `_shards` of a response. Skipped shards are among the successful ones. */
export function shardsSection(total: number, failures: readonly ShardFailure[], skipped = 0): JsonObject {
  const failed = failures.length;
  const listed = failed > 0 ? distinct(failures).map(describe) : undefined;
  return { total, successful: total - failed, skipped, failed, failures: listed };
}

/** Fails a whole search for its shards' failures. A server's fault outranks a client's in choosing the status. */
export class SearchPhaseError extends TrawlError {
  readonly #failures: readonly ShardFailure[];

  constructor(phase: string, reason: string, failures: readonly ShardFailure[]) {
    const grouped = distinct(failures);
    const { error } = grouped.find((failure) => failure.error.status >= 500) ?? grouped[0];
    const details = { phase, grouped: true, failed_shards: grouped.map(describe) };
    super(error.status, "search_phase_execution_exception", reason, details, error);
    this.#failures = grouped;
    if (error.status === 500) this.stack = error.stack;
  }

  override rootCauses(): JsonObject[] {
    return this.#failures.flatMap(({ error }) => error.rootCauses());
  }
}
