import type { JsonObject } from "../../base/json.js";
import type { TaskInfo } from "../../base/task-registry.js";

export function describeTask(task: TaskInfo): JsonObject {
  return {
    node: task.nodeId,
    id: task.number,
    type: "transport",
    action: task.action,
    status: task.status,
    description: task.description,
    start_time_in_millis: task.startedAt,
    running_time_in_nanos: Math.round(task.runningMillis * 1e6),
    cancellable: task.cancellable,
    cancelled: task.cancellable ? task.cancelled : undefined,
    parent_task_id: task.parentId,
    headers: { "X-Opaque-Id": task.opaqueId },
  };
}
