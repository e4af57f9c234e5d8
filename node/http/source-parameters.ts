import { parseSourceFilter, WHOLE_SOURCE, type SourceFilter } from "../mapping/source/source-filter.js";
import type { Parameters } from "./route.js";

export const SOURCE_PARAMETERS = ["_source", "_source_includes", "_source_excludes"];

/** What the URL says about `_source`, if anything. */
export function sourceParameters(params: Parameters): SourceFilter | undefined {
  const source = params.string("_source");
  const includes = params.list("_source_includes");
  const excludes = params.list("_source_excludes");
  if (source === undefined && includes === undefined && excludes === undefined) return undefined;
  const base = source
    ? parseSourceFilter(source === "true" || source === "false" ? source : source.split(","))
    : WHOLE_SOURCE;
  return { enabled: base.enabled, includes: includes ?? base.includes, excludes: excludes ?? base.excludes };
}
