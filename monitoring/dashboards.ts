import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Dashboard } from "./dashboard.js";
import { cluster } from "./dashboards/cluster.js";
import { indexing } from "./dashboards/indexing.js";
import { operator } from "./dashboards/operator.js";
import { search } from "./dashboards/search.js";

export const DASHBOARDS: readonly Dashboard[] = [cluster, indexing, search, operator];

export const CHART_FILES = fileURLToPath(new URL("../charts/trawl/files", import.meta.url));

export function fileOf(name: string): string {
  return join(CHART_FILES, "dashboards", `${name}.json`);
}
