import { illegalArgument, parsingError, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { checkNames, parseInnerHits, type InnerHitsOptions } from "../fetch/inner-hits-options.js";

const MAX_INNER_HITS = 100;
const DEFAULT_CONCURRENCY = 4;
const MAX_CONCURRENCY = 16;

export interface Collapse {
  readonly field: string;
  /** Each may collapse its group's hits by a second field. */
  readonly innerHits: readonly (InnerHitsOptions & { readonly collapse: Collapse | undefined })[];
  /** How many groups are searched at a time for their inner hits. */
  readonly concurrency: number;
}

export function parseCollapse(json: Json, isSecondLevel = false): Collapse {
  const fields = new JsonFields(json, "collapse");
  const field = fields.string("field") ?? fields.missing("field");
  if (isSecondLevel && (fields.any("inner_hits") ?? fields.any("collapse")) !== undefined) {
    const cause = parsingError("Invalid token in the inner collapse");
    throw new TrawlError(400, "x_content_parse_exception", "[inner_hits] failed to parse field [collapse]", {}, cause);
  }
  const listed = fields.list("inner_hits") ?? [];
  const concurrency = fields.integer("max_concurrent_group_searches") ?? DEFAULT_CONCURRENCY;
  fields.finish();
  if (concurrency < 1) throw illegalArgument("maxConcurrentGroupRequests must be positive");
  if (listed.length > MAX_INNER_HITS)
    throw illegalArgument(`[collapse] takes at most [${MAX_INNER_HITS}] [inner_hits]`);
  const innerHits = listed.map((item) => {
    const inner = new JsonFields(item, "inner_hits");
    const second = inner.object("collapse");
    const options = { ...parseInnerHits(inner, field), collapse: second && parseCollapse(second, true) };
    inner.finish();
    return options;
  });
  checkNames(innerHits);
  return { field, innerHits, concurrency: Math.min(concurrency, MAX_CONCURRENCY) };
}
