import { taskId, type TaskInfo } from "../../base/task-registry.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";
import type { PendingTask } from "../../cluster/master-actions.js";
import { nodeIp } from "../../coordinator/admin/node-json.js";
import { listTasks } from "../../coordinator/tasks/cluster-tasks.js";
import { waitingChanges } from "../routes/cluster/cluster-state.js";
import { column, EXTRA, MILLIS, type CatTable } from "./table.js";

export const tasksTable: CatTable<TaskInfo & { readonly info: NodeInfo | undefined }> = {
  paths: ["/_cat/tasks"],
  privilege: "cluster:monitor",
  params: ["detailed", "nodes", "actions", "parent_task_id"],
  columns: [
    column("id", "number of the task on its node", (row) => row.number, EXTRA),
    column("action ac", "kind of work", (row) => row.action),
    column("task_id ti", "task id", taskId),
    column("parent_task_id pti", "id of the task that asked for it", (row) => row.parentId ?? "-"),
    column("type ty", "always transport", () => "transport"),
    column("start_time start", "start in milliseconds", (row) => String(row.startedAt)),
    column("timestamp ts hms", "start as a time of day in UTC", (row) =>
      new Date(row.startedAt).toISOString().slice(11, 19),
    ),
    column("running_time time", "how long it has run", (row) => row.runningMillis, MILLIS),
    column("node_id ni", "node id", (row) => row.nodeId, EXTRA),
    column("ip i", "address of its node", (row) => row.info && nodeIp(row.info)),
    column("node n", "name of its node", (row) => row.info?.name),
    column("x_opaque_id x", "the client's X-Opaque-Id", (row) => row.opaqueId ?? "-", EXTRA),
    column("description desc", "what it does; needs detailed", (row) => row.description, {
      ...EXTRA,
      shownBy: "detailed",
    }),
  ],
  async rows(request, node) {
    const { params } = request;
    const query = {
      nodes: params.list("nodes"),
      actions: params.list("actions"),
      parentId: params.string("parent_task_id"),
      detailed: params.boolean("detailed"),
    };
    const { nodes } = node.cluster.state;
    const { tasks } = await listTasks(node, query, request.header("x-opaque-id"));
    return tasks.map((task) => ({ ...task, info: nodes.get(task.nodeId) })).sort((a, b) => a.startedAt - b.startedAt);
  },
};

export const pendingTasksTable: CatTable<PendingTask> = {
  paths: ["/_cat/pending_tasks"],
  privilege: "cluster:monitor",
  columns: [
    column("insertOrder o", "order of arrival", (row) => row.insertOrder),
    column("timeInQueue t", "how long it has waited", (row) => Math.round(row.waitMillis), MILLIS),
    column("priority p", "always NORMAL: changes are made in order", () => "NORMAL"),
    column("source s", "what asked for the change", (row) => row.source),
  ],
  rows: ({ params }, node) => waitingChanges(params, node),
};
