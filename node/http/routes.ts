import type { Route } from "./route.js";
import { byQueryRoutes } from "./routes/by-query/by-query.js";
import { catRoutes } from "./routes/cat.js";
import { allocationRoutes } from "./routes/cluster/allocation.js";
import { clusterSettingsRoutes } from "./routes/cluster/cluster-settings.js";
import { clusterStateRoutes } from "./routes/cluster/cluster-state.js";
import { healthRoutes } from "./routes/cluster/health.js";
import { masterRoutes } from "./routes/cluster/masters.js";
import { rerouteRoutes } from "./routes/cluster/reroute.js";
import { bulkRoutes } from "./routes/documents/bulk.js";
import { getRoutes } from "./routes/documents/get.js";
import { termVectorsRoutes } from "./routes/documents/term-vectors.js";
import { documentRoutes } from "./routes/documents/write.js";
import { followRoutes } from "./routes/follow/followers.js";
import { aliasRoutes } from "./routes/indices/aliases.js";
import { analyzeRoutes } from "./routes/indices/analyze.js";
import { dataStreamRoutes } from "./routes/indices/data-streams.js";
import { indexSettingsRoutes } from "./routes/indices/index-settings.js";
import { indexStatsRoutes } from "./routes/indices/index-stats.js";
import { indexRoutes } from "./routes/indices/indices.js";
import { maintenanceRoutes } from "./routes/indices/maintenance.js";
import { mappingRoutes } from "./routes/indices/mappings.js";
import { recoveryRoutes } from "./routes/indices/recovery.js";
import { resizeRoutes } from "./routes/indices/resize.js";
import { resolveRoutes } from "./routes/indices/resolve.js";
import { templateRoutes } from "./routes/indices/templates.js";
import { ingestRoutes } from "./routes/ingest.js";
import { downsampleRoutes } from "./routes/lifecycle/downsample.js";
import { lifecycleIndexRoutes } from "./routes/lifecycle/managed-indices.js";
import { lifecyclePolicyRoutes } from "./routes/lifecycle/policies.js";
import { rolloverRoutes } from "./routes/lifecycle/rollover.js";
import { identityRoutes } from "./routes/nodes/identity.js";
import { nodeInfoRoutes } from "./routes/nodes/node-info.js";
import { nodeStatsRoutes } from "./routes/nodes/node-stats.js";
import { taskRoutes } from "./routes/nodes/tasks.js";
import { threadProfileRoutes } from "./routes/nodes/thread-profiles.js";
import { scriptRoutes } from "./routes/scripts.js";
import { explainRoutes } from "./routes/search/explain.js";
import { fieldCapsRoutes } from "./routes/search/field-caps.js";
import { rankEvalRoutes } from "./routes/search/rank-eval.js";
import { searchContextRoutes } from "./routes/search/search-contexts.js";
import { multiSearchRoutes } from "./routes/search/search-multi.js";
import { searchShardsRoutes } from "./routes/search/search-shards.js";
import { searchRoutes } from "./routes/search/search.js";
import { apiKeyRoutes } from "./routes/security/api-keys.js";
import { roleRoutes } from "./routes/security/roles.js";
import { userRoutes } from "./routes/security/users.js";
import { snapshotRoutes } from "./routes/snapshots/snapshots.js";

/** Every route of the node. The order does not matter. */
export const routes: readonly Route[] = [
  ...byQueryRoutes,
  ...catRoutes,
  ...allocationRoutes,
  ...clusterSettingsRoutes,
  ...clusterStateRoutes,
  ...healthRoutes,
  ...masterRoutes,
  ...rerouteRoutes,
  ...bulkRoutes,
  ...getRoutes,
  ...termVectorsRoutes,
  ...documentRoutes,
  ...followRoutes,
  ...aliasRoutes,
  ...analyzeRoutes,
  ...dataStreamRoutes,
  ...indexSettingsRoutes,
  ...indexStatsRoutes,
  ...indexRoutes,
  ...maintenanceRoutes,
  ...mappingRoutes,
  ...recoveryRoutes,
  ...resizeRoutes,
  ...resolveRoutes,
  ...templateRoutes,
  ...ingestRoutes,
  ...downsampleRoutes,
  ...lifecycleIndexRoutes,
  ...lifecyclePolicyRoutes,
  ...rolloverRoutes,
  ...identityRoutes,
  ...nodeInfoRoutes,
  ...nodeStatsRoutes,
  ...taskRoutes,
  ...threadProfileRoutes,
  ...scriptRoutes,
  ...explainRoutes,
  ...fieldCapsRoutes,
  ...rankEvalRoutes,
  ...searchContextRoutes,
  ...multiSearchRoutes,
  ...searchShardsRoutes,
  ...searchRoutes,
  ...apiKeyRoutes,
  ...roleRoutes,
  ...userRoutes,
  ...snapshotRoutes,
];
