/** Compares a rollup with its source, by searches that share nothing with the pages that made it. */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { parseJson, type JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { broadcast } from "../../coordinator/admin/broadcast.js";
import { refreshCopies } from "../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { aggregate, gaugesOf, readSummary, summaryAggregations, type Summary } from "./aggregate.js";

/** Sums are compensated, but each row's is rounded. This is a share of the most that the values can add up to. */
const SUM_TOLERANCE = 1e-12;

function sumTolerance({ min, max, sum, value_count: count }: Summary, documents: number): number {
  const largest = Math.max(Math.abs(min ?? 0), Math.abs(max ?? 0));
  const isBounded = min !== undefined && max !== undefined;
  return SUM_TOLERANCE * (isBounded ? largest * (count ?? documents) : Math.max(1, Math.abs(sum ?? 0)) * documents);
}

/** Throws a 400 that names the first total in which they differ. */
export async function verifyRollup(node: NodeServices, source: IndexMetadata, target: IndexMetadata): Promise<void> {
  const { responses } = await broadcast(node, [source, target], refreshCopies, {});
  if (responses.filter(({ copy }) => copy.primary).length < source.numberOfShards + target.numberOfShards) {
    throw new TrawlError(503, "no_shard_available_action_exception", "not every shard has been refreshed");
  }
  const gauges = gaugesOf(source.mapping);
  const aggs = { all: { filter: { match_all: {} } }, ...summaryAggregations(gauges) };
  const totals = async (index: IndexMetadata): Promise<JsonObject> =>
    parseJson(await aggregate(node, index, aggs, "_primary")) as JsonObject;
  const [before, after] = [await totals(source), await totals(target)];
  const compare = (what: string, expected: number | null | undefined, found: typeof expected, tolerance = 0): void => {
    if (expected === found || (tolerance > 0 && Math.abs(Number(expected) - Number(found)) <= tolerance)) return;
    throw illegalArgument(`${what} is [${found}] in [${target.name}], but [${expected}] in [${source.name}]`);
  };
  const [documents, represented] = [before, after].map(({ all }) => (all as { doc_count: number }).doc_count);
  compare("the number of documents", documents, represented);
  gauges.forEach((gauge, i) => {
    const [expected, found] = [before, after].map((answers) => readSummary(answers, gauge, i));
    for (const metric of gauge.metrics) {
      const tolerance = metric === "sum" ? sumTolerance(expected, documents) : 0;
      compare(`the [${metric}] of [${gauge.path}]`, expected[metric], found[metric], tolerance);
    }
  });
}
