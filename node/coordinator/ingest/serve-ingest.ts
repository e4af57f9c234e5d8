import type { Action } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import type { PipelineStore } from "../../ingest/pipeline-store.js";
import type { TaskGuard } from "../../shards/search/task-guard.js";
import type * as Jobs from "./ingest-jobs.js";
import {
  checkPipelineTask,
  ingestTask,
  simulateTask,
  tryUpdateTask,
  type Definitions,
  type TaskHead,
} from "./ingest-tasks.js";

/** A worker loads the processors when it first needs one. */
export function serveIngestTasks(channel: Channel, guard: TaskGuard): void {
  let definitions: Definitions = { pipelines: new Map(), scripts: new Map() };
  let store: PipelineStore | undefined;
  let loading: Promise<typeof Jobs> | undefined;

  function serve<Request, Response>(
    action: Action<TaskHead & Request, Response>,
    choose: (jobs: typeof Jobs) => (request: Request, store: PipelineStore, transfer: ArrayBuffer[]) => Response,
  ): void {
    channel.handle(action, async (task, transfer) => {
      if (task.definitions) [definitions, store] = [task.definitions, undefined];
      const jobs = await (loading ??= import("./ingest-jobs.js"));
      const pipelines = (store ??= jobs.openStore(definitions));
      return guard.run(task.flag, () => choose(jobs)(task, pipelines, transfer));
    });
  }

  serve(ingestTask, (jobs) => jobs.ingest);
  serve(checkPipelineTask, (jobs) => jobs.checkPipeline);
  serve(simulateTask, (jobs) => jobs.simulate);
  serve(tryUpdateTask, (jobs) => jobs.tryUpdate);
}
