import { growReply } from "../../base/admission/reply-room.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { parseJson, stringifyKeepingReals, type Json, type JsonObject } from "../../base/json.js";
import type { NodeServices } from "../node-services.js";
import { expandTemplate } from "../scripts/render-template.js";
import { forEachLimited } from "../search/for-each-limited.js";
import { search, type Search } from "../search/search.js";
import { parseMetric, type Metric } from "./metrics.js";
import { documentKey, parseRatedRequests, type RatedRequest } from "./rated-requests.js";

const MAX_CONCURRENCY = 10;
/** A hit is parsed, and later written again. */
const HELD_PER_BYTE = 8;

type Scope = Omit<Search, "source">;
type Hit = JsonObject & { readonly _index: string; readonly _id: string };

/** Runs rated searches, and measures how well their hits agree with the ratings. Each search fails alone. */
export async function evaluateRanking(
  node: NodeServices,
  json: Json | undefined,
  scope: Scope,
  describeError: (error: TrawlError) => Json,
): Promise<JsonObject> {
  const body = new JsonFields(json, "rank_eval");
  const requests = parseRatedRequests(body);
  const metric = parseMetric(body.object("metric") ?? body.missing("metric"));
  const concurrency = body.integer("max_concurrent_searches") ?? MAX_CONCURRENCY;
  body.finish();
  if (concurrency < 1) throw illegalArgument("[max_concurrent_searches] must be at least 1");
  const details = new Map<string, JsonObject & { metric_score: number }>();
  const failures = new Map<string, Json>();
  const held = node.memory.charge("replies", 0, "rank_eval");
  await forEachLimited(requests, Math.min(concurrency, MAX_CONCURRENCY), async (request) => {
    let found: Buffer;
    try {
      found = await findHits(node, request, metric.k, scope);
    } catch (error) {
      if (scope.task?.signal.aborted) throw error;
      return void failures.set(request.id, { error: describeError(TrawlError.from(error)) });
    }
    growReply(node.memory, held, HELD_PER_BYTE * found.length, "rank_eval");
    details.set(request.id, judge(parseJson(`[${found.toString("utf8", 1)}]`) as Hit[], request, metric));
  }).finally(() => held.release());
  const scores = requests.flatMap(({ id }) => details.get(id)?.metric_score ?? []);
  return {
    metric_score: scores.length > 0 ? scores.reduce((sum, score) => sum + score) / scores.length : "NaN",
    details: Object.fromEntries(details),
    failures: Object.fromEntries(failures),
  };
}

async function findHits(node: NodeServices, request: RatedRequest, size: number, scope: Scope): Promise<Buffer> {
  const { body, templated, summaryFields } = request;
  const overrides = { size, _source: summaryFields.length > 0 && summaryFields };
  const given = { api: "search", body: stringifyKeepingReals(body), overrides } as const;
  const source = templated ? await expandTemplate(node, given, scope.task!.signal) : given;
  return Buffer.concat((await search(node, { ...scope, source })).hits);
}

function judge(hits: readonly Hit[], { ratings }: RatedRequest, metric: Metric): JsonObject & { metric_score: number } {
  const found = hits.map(({ _index, _id }) => ratings.get(documentKey(_index, _id)));
  const { score, details } = metric.measure(found, [...ratings.values()]);
  return {
    metric_score: score,
    unrated_docs: hits.flatMap(({ _index, _id }, rank) => (found[rank] === undefined ? { _index, _id } : [])),
    hits: hits.map((hit, rank) => ({ hit, rating: found[rank] ?? null })),
    metric_details: { [metric.name]: details },
  };
}
