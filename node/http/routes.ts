import type { Route } from "./route.js";
import { aliasRoutes } from "./routes/aliases.js";
import { allocationRoutes } from "./routes/allocation.js";
import { analyzeRoutes } from "./routes/analyze.js";
import { bulkRoutes } from "./routes/bulk.js";
import { byQueryRoutes } from "./routes/by-query/by-query.js";
import { catRoutes } from "./routes/cat.js";
import { clusterSettingsRoutes } from "./routes/cluster-settings.js";
import { clusterStateRoutes } from "./routes/cluster-state.js";
import { dataStreamRoutes } from "./routes/data-streams.js";
import { documentRoutes } from "./routes/documents.js";
import { downsampleRoutes } from "./routes/downsample.js";
import { explainRoutes } from "./routes/explain.js";
import { fieldCapsRoutes } from "./routes/field-caps.js";
import { followRoutes } from "./routes/follow/followers.js";
import { getRoutes } from "./routes/get.js";
import { healthRoutes } from "./routes/health.js";
import { identityRoutes } from "./routes/identity.js";
import { indexSettingsRoutes } from "./routes/index-settings.js";
import { indexStatsRoutes } from "./routes/index-stats.js";
import { indexRoutes } from "./routes/indices.js";
import { ingestRoutes } from "./routes/ingest.js";
import { lifecycleIndexRoutes } from "./routes/lifecycle-indices.js";
import { lifecyclePolicyRoutes } from "./routes/lifecycle-policies.js";
import { maintenanceRoutes } from "./routes/maintenance.js";
import { mappingRoutes } from "./routes/mappings.js";
import { masterRoutes } from "./routes/masters.js";
import { nodeRoutes } from "./routes/nodes.js";
import { rankEvalRoutes } from "./routes/rank-eval.js";
import { recoveryRoutes } from "./routes/recovery.js";
import { rerouteRoutes } from "./routes/reroute.js";
import { resizeRoutes } from "./routes/resize.js";
import { resolveRoutes } from "./routes/resolve.js";
import { rolloverRoutes } from "./routes/rollover.js";
import { scriptRoutes } from "./routes/scripts.js";
import { searchContextRoutes } from "./routes/search-contexts.js";
import { multiSearchRoutes } from "./routes/search-multi.js";
import { searchShardsRoutes } from "./routes/search-shards.js";
import { searchRoutes } from "./routes/search.js";
import { apiKeyRoutes } from "./routes/security/api-keys.js";
import { roleRoutes } from "./routes/security/roles.js";
import { userRoutes } from "./routes/security/users.js";
import { snapshotRoutes } from "./routes/snapshots/snapshots.js";
import { taskRoutes } from "./routes/tasks.js";
import { templateRoutes } from "./routes/templates.js";
import { threadProfileRoutes } from "./routes/thread-profiles.js";
import { termVectorsRoutes } from "./routes/term-vectors.js";

/** Every route of the node. The order does not matter. */
export const routes: readonly Route[] = [
  // Documents
  ...bulkRoutes,
  ...byQueryRoutes,
  ...documentRoutes,
  ...getRoutes,
  ...termVectorsRoutes,
  ...ingestRoutes,
  // Search
  ...searchRoutes,
  ...explainRoutes,
  ...rankEvalRoutes,
  ...multiSearchRoutes,
  ...searchContextRoutes,
  ...searchShardsRoutes,
  ...scriptRoutes,
  ...taskRoutes,
  // Mappings
  ...mappingRoutes,
  ...fieldCapsRoutes,
  ...analyzeRoutes,
  // Security
  ...apiKeyRoutes,
  ...roleRoutes,
  ...userRoutes,
  // Indices and the cluster
  ...aliasRoutes,
  ...allocationRoutes,
  ...catRoutes,
  ...clusterSettingsRoutes,
  ...clusterStateRoutes,
  ...dataStreamRoutes,
  ...followRoutes,
  ...healthRoutes,
  ...identityRoutes,
  ...indexSettingsRoutes,
  ...indexStatsRoutes,
  ...indexRoutes,
  ...lifecycleIndexRoutes,
  ...lifecyclePolicyRoutes,
  ...maintenanceRoutes,
  ...masterRoutes,
  ...nodeRoutes,
  ...recoveryRoutes,
  ...rerouteRoutes,
  ...resizeRoutes,
  ...downsampleRoutes,
  ...resolveRoutes,
  ...rolloverRoutes,
  ...snapshotRoutes,
  ...templateRoutes,
  ...threadProfileRoutes,
];
