import { illegalArgument } from "../../base/errors.js";
import { INGEST_CONTEXT } from "../../ingest/scripts.js";
import type { ScriptContext } from "../../script/compile-script.js";
import { UPDATE_CONTEXT } from "../../script/update-script.js";
import * as search from "../../search/scripts/search-contexts.js";

/** Only for checking a script that is being stored, so it has a name of its own in the cache. */
const checked = (name: string, ...variables: string[]): [string, ScriptContext] => [
  name,
  { name: `stored ${name}`, variables, functions: variables.includes("doc") ? search.FIELD_FUNCTIONS : undefined },
];

/** The Painless contexts that a request can name. */
export const SCRIPT_CONTEXTS: ReadonlyMap<string, ScriptContext> = new Map([
  ...[
    INGEST_CONTEXT,
    UPDATE_CONTEXT,
    search.FIELD_CONTEXT,
    search.FILTER_CONTEXT,
    search.NUMBER_SORT_CONTEXT,
    search.SCORE_CONTEXT,
    search.STRING_SORT_CONTEXT,
    search.TERMS_SET_CONTEXT,
  ].map((context) => [context.name, context] as const),
  checked("aggregation_selector"),
  checked("aggs", "doc", "_score", "_value"),
  checked("aggs_combine", "state"),
  checked("aggs_init", "state"),
  checked("aggs_map", "doc", "_score", "state"),
  checked("aggs_reduce", "states"),
  checked("bucket_aggregation"),
  checked("painless_test"),
  checked("processor_conditional", "ctx"),
  checked("reindex", "ctx"),
  checked("update_by_query", "ctx"),
]);

export function scriptContext(name: string): ScriptContext {
  const context = SCRIPT_CONTEXTS.get(name);
  if (!context) throw illegalArgument(`Unknown context [${name}]`);
  return context;
}
