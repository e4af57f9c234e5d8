/** Which settings of an index travel with it, and when. Whether the target supports one is for the target to say. */
import type { JsonObject } from "../../base/json.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { without } from "./definitions.js";

/** These describe where the index lies in its old cluster, and what has happened to it there. */
const OF_THE_SOURCE = [
  ...["index.uuid", "index.provided_name", "index.version.*", "index.history.uuid", "index.verified_*"],
  ...["index.routing.allocation.require.*", "index.routing.allocation.include.*", "index.routing.allocation.exclude.*"],
  ...["index.routing.allocation.initial_recovery.*", "index.resize.*", "index.shrink.source.*", "index.store.*"],
  ...["index.blocks.read_only_allow_delete", "index.replication.type"],
];

/** These would change, refuse or delete documents on their way in, so they are set at the end. */
const SET_LAST = ["index.default_pipeline", "index.final_pipeline", "index.lifecycle.name", "index.blocks.*"];

/** In place of any that a template of the target would give. The documents have been through their pipelines. */
const NO_PIPELINES = { "index.default_pipeline": "_none", "index.final_pipeline": "_none" };

export function portableSettings(settings: JsonObject): JsonObject {
  const kept = Object.entries(without(settings, (name) => matchesAnyWildcard(OF_THE_SOURCE, name)));
  // OpenSearch 3 calls Elasticsearch's BM25 by this name.
  return Object.fromEntries(kept.map(([name, value]) => [name, value === "LegacyBM25" ? "BM25" : value]));
}

export function settingsWhileCopying(settings: JsonObject): JsonObject {
  return { ...without(settings, (name) => matchesAnyWildcard(SET_LAST, name)), ...NO_PIPELINES };
}

export function settingsAtTheEnd(settings: JsonObject): JsonObject {
  const reset = Object.fromEntries(Object.keys(NO_PIPELINES).map((name) => [name, null]));
  return { ...reset, ...without(settings, (name) => !matchesAnyWildcard(SET_LAST, name)) };
}
