import type { Route } from "./route.js";
import { bulkRoutes } from "./routes/bulk.js";
import { documentRoutes } from "./routes/documents.js";
import { fieldCapsRoutes } from "./routes/field-caps.js";
import { getRoutes } from "./routes/get.js";
import { mappingRoutes } from "./routes/mappings.js";
import { searchContextRoutes } from "./routes/search-contexts.js";
import { multiSearchRoutes } from "./routes/search-multi.js";
import { searchRoutes } from "./routes/search.js";

/** Every route of the node. The order does not matter. */
export const routes: readonly Route[] = [
  // Documents
  ...bulkRoutes,
  ...documentRoutes,
  ...getRoutes,
  // Search
  ...searchRoutes,
  ...multiSearchRoutes,
  ...searchContextRoutes,
  // Mappings
  ...mappingRoutes,
  ...fieldCapsRoutes,
];
