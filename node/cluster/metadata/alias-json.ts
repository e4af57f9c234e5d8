import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";
import { lookupsIn } from "../../search/query/document-lookups.js";
import { parseQuery } from "../../search/query/parse-query.js";
import type { AliasMetadata } from "../cluster-state.js";

/** Reads an alias's properties from an object that may hold other keys too. */
export function readAlias(fields: JsonFields, name: string): AliasMetadata {
  const routing = fields.string("routing");
  const indexRouting = fields.string("index_routing") ?? routing;
  if (indexRouting?.includes(",")) {
    throw illegalArgument(`alias [${name}] has several index routing values associated with it`);
  }
  return {
    filter: checkedFilter(fields.object("filter"), name),
    indexRouting: indexRouting || undefined,
    searchRouting: (fields.string("search_routing") ?? routing) || undefined,
    isWriteIndex: fields.boolean("is_write_index"),
    isHidden: fields.boolean("is_hidden"),
  };
}

export function parseAlias(json: Json | undefined, name: string): AliasMetadata {
  const fields = new JsonFields(json, name);
  const alias = readAlias(fields, name);
  fields.finish();
  return alias;
}

function checkedFilter(filter: JsonObject | undefined, name: string): JsonObject | undefined {
  if (!filter || Object.keys(filter).length === 0) return undefined;
  try {
    if (lookupsIn(parseQuery(filter)).length > 0) throw illegalArgument("a filter cannot look up other documents");
  } catch (error) {
    throw illegalArgument(`failed to parse filter for alias [${name}]`, TrawlError.from(error));
  }
  return filter;
}

function renderAlias(alias: AliasMetadata): JsonObject {
  return {
    filter: alias.filter,
    index_routing: alias.indexRouting,
    search_routing: alias.searchRouting,
    is_write_index: alias.isWriteIndex,
    is_hidden: alias.isHidden,
  };
}

export function renderAliases(aliases: Iterable<readonly [string, AliasMetadata]>): JsonObject {
  const sorted = [...aliases].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(sorted.map(([name, alias]) => [name, renderAlias(alias)]));
}
