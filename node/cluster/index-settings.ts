import { didYouMean } from "../base/did-you-mean.js";
import { illegalArgument } from "../base/errors.js";
import type { Settings } from "../base/settings.js";
import { parseSourceLimit, SLOW_THRESHOLD_SETTINGS } from "../base/slow-thresholds.js";
import { matchesWildcard } from "../base/wildcard.js";
import { parseActiveShards } from "./active-shards.js";
import { TIER_PREFERENCE, TIERS } from "./allocation/tiers.js";
import { INDEX_BLOCKS } from "./blocks.js";
import { allocationSwitch, rebalanceSwitch } from "./settings/allocation-settings.js";
import {
  anything,
  boolean,
  byteSize,
  decimal,
  duration,
  integer,
  listOf,
  MAX_REPLICAS,
  oneOf,
  similarityOption,
  softDeletes,
  parseReplicaRange,
  scalar,
  type SettingType,
} from "./settings/setting-types.js";

export interface IndexSetting {
  readonly type: SettingType;
  /** When it may change: at any time, while the index is closed, or never. */
  readonly scope: "dynamic" | "static" | "final";
  readonly fallback?: string | readonly string[];
}

const dynamic = (type: SettingType, fallback?: Settings[string]): IndexSetting => ({
  type,
  scope: "dynamic",
  fallback,
});
const closed = (type: SettingType, fallback?: string): IndexSetting => ({ type, scope: "static", fallback });
const final = (type: SettingType, fallback?: string): IndexSetting => ({ type, scope: "final", fallback });

/** The settings that Trawl acts on. The code that reads one applies its fallback itself. */
export const INDEX_SETTINGS: ReadonlyMap<string, IndexSetting> = new Map([
  ["index.number_of_shards", final(integer(1, 1024), "1")],
  ["index.number_of_routing_shards", final(integer(1))],
  ["index.routing_partition_size", final(integer(1), "1")],
  ["index.number_of_replicas", dynamic(integer(0, MAX_REPLICAS), "1")],
  ["index.auto_expand_replicas", dynamic(scalar(parseReplicaRange), "false")],
  ["index.write.wait_for_active_shards", dynamic(scalar(parseActiveShards), "1")],
  ["index.hidden", dynamic(boolean, "false")],
  ...INDEX_BLOCKS.map(({ setting }) => [setting, dynamic(boolean, "false")] as const),

  ["index.priority", dynamic(integer(0), "1")],
  ["index.unassigned.node_left.delayed_timeout", dynamic(duration, "1m")],
  ["index.routing.allocation.enable", dynamic(allocationSwitch)],
  ["index.routing.allocation.require.*", dynamic(anything)],
  ["index.routing.allocation.include.*", dynamic(anything)],
  ["index.routing.allocation.exclude.*", dynamic(anything)],
  [TIER_PREFERENCE, dynamic(listOf(...TIERS))],
  ["index.routing.allocation.total_shards_per_node", dynamic(integer(-1), "-1")],
  ["index.routing.rebalance.enable", dynamic(rebalanceSwitch)],

  ["index.refresh_interval", dynamic(duration, "1s")],
  ["index.max_refresh_listeners", dynamic(integer(0), "1000")],
  ["index.default_timestamp", dynamic(boolean, "false")],
  ["index.gc_deletes", dynamic(duration, "60s")],
  ["index.codec", dynamic(oneOf("default", "best_compression"), "default")],
  ["index.sort.field", final(anything)],
  ["index.sort.order", final(anything)],
  ["index.sort.mode", final(anything)],
  ["index.sort.missing", final(anything)],
  ["index.translog.durability", dynamic(oneOf("request", "async", "REQUEST", "ASYNC"), "request")],
  ["index.translog.sync_interval", dynamic(duration, "5s")],
  ["index.translog.flush_threshold_size", dynamic(byteSize, "512mb")],
  ["index.translog.retention.size", dynamic(byteSize, "512mb")],
  ["index.translog.retention.age", dynamic(duration, "12h")],
  ["index.merge.policy.segments_per_tier", dynamic(decimal(2), "10")],
  ["index.merge.policy.max_merged_segment", dynamic(byteSize, "1gb")],
  ["index.merge.policy.deletes_pct_allowed", dynamic(decimal(5, 50), "33")],
  ["index.merge.policy.expunge_deletes_allowed", dynamic(decimal(0, 100), "10")],

  ["index.analysis.*", closed(anything)],
  ["index.analyze.max_token_count", dynamic(integer(1), "10000")],
  ["index.max_ngram_diff", dynamic(integer(0), "1")],
  ["index.max_shingle_diff", dynamic(integer(0), "3")],
  ["index.mapping.total_fields.limit", dynamic(integer(0), "1000")],
  ["index.mapping.total_fields.ignore_dynamic_beyond_limit", dynamic(boolean, "false")],
  ["index.mapping.depth.limit", dynamic(integer(1), "20")],
  ["index.mapping.nested_fields.limit", dynamic(integer(0), "50")],
  ["index.mapping.nested_objects.limit", dynamic(integer(0), "10000")],
  ["index.mapping.field_name_length.limit", dynamic(integer(1))],
  ["index.mapping.ignore_malformed", closed(boolean, "false")],
  ["index.mapping.ignore_above", closed(integer(0))],
  ["index.mapping.coerce", closed(boolean, "true")],

  ["index.similarity.default.type", closed(similarityOption, "BM25")],
  ["index.similarity.default.k1", closed(similarityOption, "1.2")],
  ["index.similarity.default.b", closed(similarityOption, "0.75")],
  ["index.similarity.*", closed(similarityOption)],
  ["index.query.default_field", dynamic(anything, ["*"])],
  ["index.query_string.lenient", closed(boolean, "false")],
  ["index.max_result_window", dynamic(integer(1), "10000")],
  ["index.max_inner_result_window", dynamic(integer(1), "100")],
  ["index.max_docvalue_fields_search", dynamic(integer(0), "100")],
  ["index.max_terms_count", dynamic(integer(1), "65536")],
  ["index.max_regex_length", dynamic(integer(1), "1000")],
  ["index.max_script_fields", dynamic(integer(0))],
  ["index.max_slices_per_scroll", dynamic(integer(1), "1024")],
  ["index.max_rescore_window", dynamic(integer(1))],
  ["index.default_pipeline", dynamic(scalar(String))],
  ["index.final_pipeline", dynamic(scalar(String))],
  ["index.highlight.max_analyzed_offset", dynamic(integer(1), "1000000")],

  ...SLOW_THRESHOLD_SETTINGS.map((name) => [name, dynamic(duration, "-1")] as const),
  ["index.indexing.slowlog.source", dynamic(scalar(parseSourceLimit), "1000")],

  ["index.lifecycle.name", dynamic(scalar(String))],
  ["index.lifecycle.rollover_alias", dynamic(scalar(String))],
  ["index.lifecycle.indexing_complete", dynamic(boolean, "false")],
  ["index.lifecycle.origination_date", dynamic(integer(-1, 8.64e15), "-1")],
  ["index.lifecycle.parse_origination_date", dynamic(boolean, "false")],
  ["index.restore.id", dynamic(scalar(String))],
  ["index.store.snapshot.*", final(anything)],
  ["index.shrink.number_of_shards", dynamic(integer(1, 1024))],
  ["index.resize.source.name", final(anything)],
  ["index.resize.source.uuid", final(anything)],

  ["index.mode", final(oneOf("standard", "time_series"), "standard")],
  ["index.routing_path", final(anything)],
  ["index.time_series.start_time", final(scalar(String))],
  ["index.time_series.end_time", dynamic(scalar(String))],
  ["index.downsample.interval", final(duration)],
  ["index.downsample.status", final(oneOf("started", "success", "failed"))],
  ["index.downsample.source.*", final(anything)],
  ["index.downsample.origin.*", final(anything)],

  ["index.creation_date", final(integer(-1, 8.64e15))],
]);

/** Accepted, kept and shown, but unable to change a result. Shippers' templates and dumps of other clusters hold them. */
export const INERT_INDEX_SETTINGS: ReadonlyMap<string, IndexSetting> = new Map([
  ["index.requests.cache.enable", dynamic(boolean)],
  ["index.queries.cache.enabled", closed(boolean)],
  ["index.load_fixed_bitset_filters_eagerly", closed(boolean)],
  ["index.search.idle.after", dynamic(duration)],
  ["index.search.slowlog.level", dynamic(scalar(String))],
  ["index.search.slowlog.include.user", dynamic(boolean)],
  ["index.indexing.slowlog.level", dynamic(scalar(String))],
  ["index.indexing.slowlog.include.user", dynamic(boolean)],
  ["index.indexing.slowlog.reformat", dynamic(boolean)],
  ["index.merge.scheduler.*", dynamic(anything)],
  ["index.merge.policy.floor_segment", dynamic(byteSize)],
  ["index.merge.policy.max_merge_at_once", dynamic(integer(2))],
  ["index.soft_deletes.enabled", final(softDeletes)],
  ["index.soft_deletes.retention_lease.period", dynamic(duration)],
  ["index.store.type", closed(anything)],
  ["index.store.preload", closed(anything)],
  ["index.allocation.max_retries", dynamic(integer(0))],
  ["index.lifecycle.prefer_ilm", dynamic(boolean)],
  ["index.look_ahead_time", dynamic(duration)],
  ["index.look_back_time", dynamic(duration)],
  ["index.replication.type", final(oneOf("DOCUMENT"))],
]);

/** Set by the master. They are dropped from requests, so that what `GET _settings` shows can be sent back. */
export const GENERATED_SETTINGS = ["index.uuid", "index.provided_name", "index.version.created"];

const ALL_SETTINGS = new Map([...INDEX_SETTINGS, ...INERT_INDEX_SETTINGS]);
const GROUPS = [...ALL_SETTINGS].filter(([name]) => name.endsWith("*"));

export function indexSetting(name: string): IndexSetting {
  const setting = ALL_SETTINGS.get(name) ?? GROUPS.find(([pattern]) => matchesWildcard(pattern, name))?.[1];
  if (setting) return setting;
  const hint = didYouMean(name, ALL_SETTINGS.keys()) || ": it is misspelt, or Trawl does not implement it";
  throw illegalArgument(`unknown setting [${name}]${hint}`);
}

export function checkIndexSettings(settings: Settings): void {
  for (const [name, value] of Object.entries(settings)) {
    if (!GENERATED_SETTINGS.includes(name)) indexSetting(name).type(value, name);
  }
}

/** The fallbacks of the settings that are not set. */
export function defaultIndexSettings(settings: Settings): Settings {
  return Object.fromEntries(
    [...INDEX_SETTINGS].flatMap(([name, { fallback }]) => (fallback && !(name in settings) ? [[name, fallback]] : [])),
  );
}
