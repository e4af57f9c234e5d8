import { fielddataTable, pluginsTable, segmentReplicationTable } from "../cat/absent-tables.js";
import { componentTemplatesTable } from "../cat/component-templates-table.js";
import { countTable } from "../cat/count-table.js";
import { allocationTable, masterTable, nodeAttributesTable, nodesTable, threadPoolTable } from "../cat/node-tables.js";
import { recoveryTable } from "../cat/recovery-table.js";
import { indicesTable, segmentsTable, shardsTable } from "../cat/shard-tables.js";
import { repositoriesTable, snapshotsTable } from "../cat/snapshot-tables.js";
import { aliasesTable, healthTable, templatesTable } from "../cat/state-tables.js";
import { catRoute } from "../cat/table.js";
import { pendingTasksTable, tasksTable } from "../cat/task-tables.js";
import type { Route } from "../route.js";

const tableRoutes = [
  catRoute(aliasesTable),
  catRoute(allocationTable),
  catRoute(componentTemplatesTable),
  catRoute(countTable),
  catRoute(fielddataTable),
  catRoute(healthTable),
  catRoute(indicesTable),
  catRoute(masterTable),
  catRoute(nodeAttributesTable),
  catRoute(nodesTable),
  catRoute(pendingTasksTable),
  catRoute(pluginsTable),
  catRoute(recoveryTable),
  catRoute(repositoriesTable),
  catRoute(segmentReplicationTable),
  catRoute(segmentsTable),
  catRoute(shardsTable),
  catRoute(snapshotsTable),
  catRoute(tasksTable),
  catRoute(templatesTable),
  catRoute(threadPoolTable),
];

const listing = tableRoutes.flatMap(({ paths }) => paths.map((path) => `${path}\n`)).join("");

export const catRoutes: Route[] = [
  ...tableRoutes,
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cat"],
    params: ["help"],
    handle: () => ({ text: listing }),
  },
];
