import type { Route } from "./route.js";
import { aliasRoutes } from "./routes/indices/aliases.js";
import { allocationRoutes } from "./routes/cluster/allocation.js";
import { analyzeRoutes } from "./routes/indices/analyze.js";
import { bulkRoutes } from "./routes/documents/bulk.js";
import { byQueryRoutes } from "./routes/by-query/by-query.js";
import { catRoutes } from "./routes/cat.js";
import { clusterSettingsRoutes } from "./routes/cluster/cluster-settings.js";
import { clusterStateRoutes } from "./routes/cluster/cluster-state.js";
import { dataStreamRoutes } from "./routes/indices/data-streams.js";
import { documentRoutes } from "./routes/documents/documents.js";
import { downsampleRoutes } from "./routes/lifecycle/downsample.js";
import { explainRoutes } from "./routes/search/explain.js";
import { fieldCapsRoutes } from "./routes/search/field-caps.js";
import { followRoutes } from "./routes/follow/followers.js";
import { getRoutes } from "./routes/documents/get.js";
import { healthRoutes } from "./routes/cluster/health.js";
import { identityRoutes } from "./routes/nodes/identity.js";
import { indexSettingsRoutes } from "./routes/indices/index-settings.js";
import { indexStatsRoutes } from "./routes/indices/index-stats.js";
import { indexRoutes } from "./routes/indices/indices.js";
import { ingestRoutes } from "./routes/ingest.js";
import { lifecycleIndexRoutes } from "./routes/lifecycle/lifecycle-indices.js";
import { lifecyclePolicyRoutes } from "./routes/lifecycle/lifecycle-policies.js";
import { maintenanceRoutes } from "./routes/indices/maintenance.js";
import { mappingRoutes } from "./routes/indices/mappings.js";
import { masterRoutes } from "./routes/cluster/masters.js";
import { nodeRoutes } from "./routes/nodes/nodes.js";
import { rankEvalRoutes } from "./routes/search/rank-eval.js";
import { recoveryRoutes } from "./routes/indices/recovery.js";
import { rerouteRoutes } from "./routes/cluster/reroute.js";
import { resizeRoutes } from "./routes/indices/resize.js";
import { resolveRoutes } from "./routes/indices/resolve.js";
import { rolloverRoutes } from "./routes/lifecycle/rollover.js";
import { scriptRoutes } from "./routes/scripts.js";
import { searchContextRoutes } from "./routes/search/search-contexts.js";
import { multiSearchRoutes } from "./routes/search/search-multi.js";
import { searchShardsRoutes } from "./routes/search/search-shards.js";
import { searchRoutes } from "./routes/search/search.js";
import { apiKeyRoutes } from "./routes/security/api-keys.js";
import { roleRoutes } from "./routes/security/roles.js";
import { userRoutes } from "./routes/security/users.js";
import { snapshotRoutes } from "./routes/snapshots/snapshots.js";
import { taskRoutes } from "./routes/nodes/tasks.js";
import { templateRoutes } from "./routes/indices/templates.js";
import { threadProfileRoutes } from "./routes/nodes/thread-profiles.js";
import { termVectorsRoutes } from "./routes/documents/term-vectors.js";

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
