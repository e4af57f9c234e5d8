import { TrawlError } from "../../../base/errors.js";
import { describeGroups, groupBy } from "../../../base/group-by.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { taskId, type TaskInfo } from "../../../base/task-registry.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { nodeFailure } from "../../../coordinator/admin/ask-nodes.js";
import { nodeHeading } from "../../../coordinator/admin/node-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { findTask, findTasks, listTasks, parseTaskId } from "../../../coordinator/tasks/cluster-tasks.js";
import type { FoundTasks, TaskQuery } from "../../../coordinator/tasks/cluster-tasks.js";
import { describeTask } from "../../../coordinator/tasks/task-json.js";
import { findResult } from "../../../coordinator/tasks/task-results.js";
import { choiceParameter } from "../../checked-parameters.js";
import type { Parameters, Route } from "../../route.js";

const DEFAULT_WAIT_MILLIS = 30_000;
const WAIT_PARAMS = ["wait_for_completion", "timeout"];
const FILTER_PARAMS = ["nodes", "actions", "parent_task_id"];

function taskQuery(params: Parameters): TaskQuery {
  const parentId = params.string("parent_task_id");
  const timeout = params.duration("timeout") ?? DEFAULT_WAIT_MILLIS;
  return {
    nodes: params.list("nodes"),
    actions: params.list("actions"),
    parentId: parentId ? taskId(parseTaskId(parentId)) : undefined,
    detailed: params.boolean("detailed"),
    waitMillis: params.boolean("wait_for_completion") ? (timeout < 0 ? Infinity : timeout) : undefined,
  };
}

function byId(tasks: readonly TaskInfo[], describe: (task: TaskInfo) => Json): JsonObject {
  return Object.fromEntries(tasks.map((task) => [taskId(task), describe(task)]));
}

function byNode(tasks: readonly TaskInfo[], state: ClusterState): JsonObject {
  const describe = (own: readonly TaskInfo[]): JsonObject => {
    const info = state.nodes.get(own[0].nodeId);
    return { ...(info && nodeHeading(info)), tasks: byId(own, describeTask) };
  };
  return { nodes: describeGroups(tasks, ({ nodeId }) => nodeId, describe) };
}

/** A task whose parent is not listed stands at the top. */
function byParent(tasks: readonly TaskInfo[]): JsonObject {
  const listed = new Set(tasks.map(taskId));
  const children = groupBy(tasks, ({ parentId = "" }) => (listed.has(parentId) ? parentId : ""));
  const tree = (task: TaskInfo): Json => ({ ...describeTask(task), children: children.get(taskId(task))?.map(tree) });
  return { tasks: byId(children.get("") ?? [], tree) };
}

const GROUPINGS = {
  nodes: byNode,
  parents: byParent,
  none: (tasks: readonly TaskInfo[]): JsonObject => ({ tasks: tasks.map(describeTask) }),
};

export function renderTasks(
  { tasks, failures }: FoundTasks,
  state: ClusterState,
  grouping: keyof typeof GROUPINGS,
): JsonObject {
  const failed = failures.map(({ nodeId, error }) => nodeFailure({ info: { id: nodeId }, error }));
  return { node_failures: failed.length > 0 ? failed : undefined, ...GROUPINGS[grouping](tasks, state) };
}

/** A task stores its result before it leaves the list, so it is always in one place or the other. */
async function getTask(params: Parameters, node: NodeServices): Promise<JsonObject> {
  const id = params.string("task_id")!;
  const query = { ...taskQuery(params), detailed: true };
  let task: TaskInfo;
  try {
    task = await findTask(node, id, query);
  } catch (error) {
    const isGone = error instanceof TrawlError && (error.status === 404 || error.status >= 500);
    const result = isGone ? await findResult(node, id) : undefined;
    if (result) return result;
    throw error;
  }
  const completed = query.waitMillis !== undefined;
  return (completed ? await findResult(node, id) : undefined) ?? { completed, task: describeTask(task) };
}

export const taskRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_tasks"],
    params: [...FILTER_PARAMS, ...WAIT_PARAMS, "detailed", "group_by"],
    async handle(request, node) {
      const grouping = choiceParameter(request.params, "group_by", ["nodes", "parents", "none"]) ?? "nodes";
      const found = await listTasks(node, taskQuery(request.params), request.header("x-opaque-id"));
      return { json: renderTasks(found, node.cluster.state, grouping) };
    },
  },
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_tasks/{task_id}"],
    params: WAIT_PARAMS,
    handle: async ({ params }, node) => ({ json: await getTask(params, node) }),
  },
  {
    methods: ["POST"],
    privilege: "cluster:cancel_task",
    paths: ["/_tasks/_cancel", "/_tasks/{task_id}/_cancel"],
    params: [...FILTER_PARAMS, ...WAIT_PARAMS],
    async handle({ params }, node) {
      const id = params.string("task_id");
      const query = { ...taskQuery(params), cancel: true };
      const found = id ? { tasks: [await findTask(node, id, query)], failures: [] } : await findTasks(node, query);
      return { json: renderTasks(found, node.cluster.state, "nodes") };
    },
  },
];
