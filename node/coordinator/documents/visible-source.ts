import { isObject, type JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { asBuffer } from "../../mapping/source/json-bytes.js";
import { filterSource, parseSourceFilter, type SourceFilter } from "../../mapping/source/source-filter.js";

const mappedFilters = new WeakMap<JsonObject, SourceFilter>();

function mappedFilter(json: JsonObject): SourceFilter {
  let filter = mappedFilters.get(json);
  if (!filter) {
    const patterns = parseSourceFilter({ includes: json.includes, excludes: json.excludes });
    mappedFilters.set(json, (filter = { ...patterns, enabled: json.enabled !== false }));
  }
  return filter;
}

/** What both the mapping and the request let a response show of a source, as JSON text. */
export function visibleSource(index: IndexMetadata, source: Uint8Array, requested: SourceFilter): Buffer | undefined {
  const mapped = isObject(index.mapping._source) ? mappedFilter(index.mapping._source) : undefined;
  if (!requested.enabled || mapped?.enabled === false) return undefined;
  return asBuffer(filterSource(mapped ? filterSource(source, mapped) : source, requested));
}
