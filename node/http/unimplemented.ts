/** The APIs of Elasticsearch and OpenSearch that Trawl lacks, so that asking for one gets an error that says so. */
import { illegalArgument, type TrawlError } from "../base/errors.js";

/** By feature, how its paths begin, after the index if they have one. */
const FEATURES: Readonly<Record<string, readonly string[]>> = {
  SQL: ["_sql"],
  "ES|QL": ["_query"],
  EQL: ["_eql"],
  "the X-Pack APIs": ["_xpack"],
  "OpenSearch's plug-ins": ["_plugins", "_opendistro"],
  "asynchronous search": ["_async_search"],
  "vector search": ["_knn_search"],
  "vector tiles": ["_mvt"],
  "the terms enum API": ["_terms_enum"],
  "search pipelines": ["_search/pipeline"],
  "search applications": ["_application"],
  "query rules": ["_query_rules"],
  "synonym sets": ["_synonyms"],
  "reloading analyzers": ["_reload_search_analyzers"],
  "graph exploration": ["_graph"],
  "machine learning": ["_ml", "_cat/ml", "_inference", "_text_structure"],
  transforms: ["_transform", "_cat/transforms"],
  "rollup jobs: use [_downsample]": ["_rollup", "_rollup_search"],
  Watcher: ["_watcher"],
  "enrich policies": ["_enrich"],
  "GeoIP databases": ["_ingest/geoip", "_ingest/ip_location"],
  connectors: ["_connector"],
  "Fleet's APIs": ["_fleet"],
  "Logstash's pipeline store": ["_logstash"],
  "the monitoring collector: scrape the management port": ["_monitoring"],
  "the health report: use [_cluster/health]": ["_health_report"],
  "the upgrade APIs": ["_migration", "_upgrade", "_features"],
  autoscaling: ["_autoscaling"],
  "dangling indices": ["_dangling"],
  "the analysis of disk and field usage": ["_disk_usage", "_field_usage_stats"],
  "the remote store": ["_remotestore"],
  "workload management": ["_wlm", "_list/wlm_stats"],
  "voting exclusions: use [_cluster/masters]": ["_cluster/voting_config_exclusions"],
  "weighted routing": ["_cluster/routing", "_cluster/decommission"],
  "a keystore": ["_nodes/reload_secure_settings"],
};

export function unimplementedApi(method: string, path: string, parts: readonly string[]): TrawlError | undefined {
  const hasIndex = parts.length > 0 && (!parts[0].startsWith("_") || parts[0] === "_all");
  const [first, second] = hasIndex ? parts.slice(1) : parts;
  const [feature] =
    Object.entries(FEATURES).find(([, starts]) => starts.includes(first) || starts.includes(`${first}/${second}`)) ??
    [];
  if (feature === undefined) return undefined;
  return illegalArgument(
    `no handler found for uri [${path}] and method [${method}]: Trawl does not implement ${feature}`,
  );
}
