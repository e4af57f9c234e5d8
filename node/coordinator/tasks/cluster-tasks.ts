/** Lists and cancels the tasks of every node. */
import { defineAction } from "../../base/action.js";
import { illegalArgument, resourceNotFound, TrawlError } from "../../base/errors.js";
import { taskId, type TaskInfo, type TaskRegistry } from "../../base/task-registry.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { selectNodes } from "../../cluster/node-selector.js";
import type { Transport } from "../../transport/transport.js";
import type { NodeServices } from "../node-services.js";

const LIST_ACTION = "cluster:monitor/tasks/lists";

export interface TaskQuery {
  /** Node selectors. None means every node. */
  readonly nodes?: readonly string[];
  /** Patterns. None means every action. */
  readonly actions?: readonly string[];
  readonly parentId?: string;
  readonly detailed?: boolean;
  /** Cancels the tasks, and leaves out those that cannot be cancelled. */
  readonly cancel?: boolean;
  /** The new rate of the one task that is asked for. */
  readonly rethrottle?: number;
  /** How long to wait for the tasks to end. */
  readonly waitMillis?: number;
}

export interface FoundTasks {
  readonly tasks: readonly TaskInfo[];
  readonly failures: readonly { readonly nodeId: string; readonly error: TrawlError }[];
}

type NodeQuery = TaskQuery & { readonly number?: number };

const nodeTasks = defineAction<NodeQuery, TaskInfo[]>("tasks/find");

export function serveTasks(transport: Transport, registry: TaskRegistry): void {
  transport.handle(nodeTasks, async (query) => {
    if (query.number !== undefined && query.rethrottle !== undefined)
      registry.rethrottle(query.number, query.rethrottle);
    let tasks = registry.list(query.detailed ?? false).filter((task) => matches(query, task));
    if (query.cancel) {
      if (query.number !== undefined && tasks.length > 0 && !tasks[0].cancellable) {
        throw illegalArgument(`task [${taskId(tasks[0])}] doesn't support cancellation`);
      }
      tasks = tasks.filter((task) => task.cancellable).map((task) => ({ ...task, cancelled: true }));
      for (const { number } of tasks) registry.cancel(number);
    }
    if (query.waitMillis !== undefined) await waitForAll(registry, tasks, query.waitMillis);
    return tasks;
  });
}

function matches({ number, actions, parentId }: NodeQuery, task: TaskInfo): boolean {
  if (number !== undefined && number !== task.number) return false;
  if (parentId !== undefined && parentId !== task.parentId) return false;
  return !actions?.length || matchesAnyWildcard(actions, task.action);
}

async function waitForAll(registry: TaskRegistry, tasks: readonly TaskInfo[], millis: number): Promise<void> {
  // A listing would wait for itself.
  const awaited = tasks.filter(({ action }) => action !== LIST_ACTION);
  const ended = await Promise.all(awaited.map(({ number }) => registry.waitFor(number, millis)));
  const late = awaited.find((_, i) => !ended[i]);
  if (late) throw new TrawlError(408, "timeout_exception", `Timed out waiting for completion of [${taskId(late)}]`);
}

/** A node that does not answer is a failure of its own. The listing is itself a task, which `opaqueId` labels. */
export function listTasks(node: NodeServices, query: TaskQuery, opaqueId?: string): Promise<FoundTasks> {
  return node.tasks.run({ action: LIST_ACTION, describe: () => "", opaqueId }, () => findTasks(node, query));
}

/** A description holds a query, on any index. */
function discreet({ caller }: NodeServices, query: TaskQuery): TaskQuery {
  return caller?.allowsIndex("read", "*") === false ? { ...query, detailed: false } : query;
}

export async function findTasks(node: NodeServices, query: TaskQuery): Promise<FoundTasks> {
  const nodes = selectNodes(node.cluster.state, query.nodes ?? [], node.transport.localNodeId);
  const answers = await Promise.allSettled(
    nodes.map(({ id }) => node.copies.watch.send(id, nodeTasks, discreet(node, query))),
  );
  return {
    tasks: answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : [])),
    failures: answers.flatMap((answer, i) =>
      answer.status === "rejected" ? { nodeId: nodes[i].id, error: TrawlError.from(answer.reason) } : [],
    ),
  };
}

export async function findTask(node: NodeServices, id: string, query: TaskQuery): Promise<TaskInfo> {
  const { nodeId, number } = parseTaskId(id);
  if (!node.cluster.state.nodes.has(nodeId)) {
    throw resourceNotFound(
      `task [${id}] belongs to the node [${nodeId}] which isn't part of the cluster and there is no record of the task`,
    );
  }
  const task = (await node.copies.watch.send(nodeId, nodeTasks, { ...discreet(node, query), number })).at(0);
  if (!task) throw resourceNotFound(`task [${id}] isn't running and hasn't stored its results`);
  return task;
}

export function parseTaskId(id: string): Pick<TaskInfo, "nodeId" | "number"> {
  const parts = id.split(":");
  if (parts.length !== 2 || !/^\d+$/.test(parts[1])) throw illegalArgument(`malformed task id ${id}`);
  return { nodeId: parts[0], number: Number(parts[1]) };
}
