import { countTable } from "../cat/count-table.js";
import { indicesTable, shardsTable } from "../cat/shard-tables.js";
import { aliasesTable, healthTable, masterTable, templatesTable } from "../cat/state-tables.js";
import { catRoute } from "../cat/table.js";
import type { Route } from "../route.js";

const tableRoutes = [
  catRoute(aliasesTable),
  catRoute(countTable),
  catRoute(healthTable),
  catRoute(indicesTable),
  catRoute(masterTable),
  catRoute(shardsTable),
  catRoute(templatesTable),
];

const listing = tableRoutes.flatMap(({ paths }) => paths.map((path) => `${path}\n`)).join("");

export const catRoutes: Route[] = [
  ...tableRoutes,
  { methods: ["GET"], paths: ["/_cat"], handle: () => ({ text: listing }) },
];
