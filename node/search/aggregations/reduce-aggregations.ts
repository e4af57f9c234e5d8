import { bindAggregations } from "./aggregation-types.js";
import type { Aggregation, Partial } from "./aggregation.js";
import { opened } from "./packed-part.js";
import { renderTop } from "./render.js";
import { ResponseWriter } from "./response-writer.js";
import { reduceParts } from "./siblings.js";

export interface RenderOptions {
  readonly typedKeys: boolean;
  readonly totalAsInteger?: boolean;
  readonly maxBuckets?: number;
}

/**
 * Joins the partials of some shards, given in shard order. The result can be joined again, so shards may be reduced in
 * batches. An empty list stands for no shard at all.
 */
export function reduceAggregations(
  aggregations: readonly Aggregation[],
  perShard: readonly (readonly Partial[])[],
): Partial[] {
  const answers = perShard.filter((partials) => partials.length > 0);
  if (answers.length === 0) return [];
  return bindAggregations(aggregations).children.map((aggregation, i) =>
    opened(
      reduceParts(
        aggregation,
        answers.map((partials) => partials[i]),
      ),
    ),
  );
}

/** The `aggregations` of the response, as JSON in a buffer of its own. */
export function renderAggregations(
  aggregations: readonly Aggregation[],
  partials: readonly Partial[],
  { typedKeys, totalAsInteger = false, maxBuckets }: RenderOptions,
): Uint8Array {
  const rendering = { typedKeys, totalAsInteger, writer: new ResponseWriter(maxBuckets) };
  const result = partials.length === 0 ? {} : renderTop(bindAggregations(aggregations), partials, rendering);
  return rendering.writer.finish(result);
}
