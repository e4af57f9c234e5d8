import { Overloaded } from "./admission/overloaded.js";
import type { Clock } from "./clock.js";
import { illegalArgument } from "./errors.js";
import type { JsonObject } from "./json.js";
import { Roster } from "./roster.js";

export interface TaskDefinition {
  /** Elasticsearch's name for this kind of work, such as `indices:data/read/search`. */
  readonly action: string;
  /** Called only when someone asks for details. */
  readonly describe: () => string;
  /** The task that asked for this one, as `node:number`. */
  readonly parentId?: string;
  /** The client's `X-Opaque-Id`. */
  readonly opaqueId?: string;
  /** Absent if the work cannot be stopped. */
  readonly cancel?: (reason: string) => void;
  /** How far it has come. It must hold nothing that needs a privilege on an index. */
  readonly status?: () => JsonObject;
  readonly rethrottle?: (requestsPerSecond: number) => void;
}

/** A running task, as plain data. */
export interface TaskInfo {
  readonly nodeId: string;
  readonly number: number;
  readonly action: string;
  /** Only if details were asked for. */
  readonly description: string | undefined;
  readonly status: JsonObject | undefined;
  readonly parentId: string | undefined;
  readonly opaqueId: string | undefined;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly runningMillis: number;
  readonly cancellable: boolean;
  readonly cancelled: boolean;
}

interface Task {
  readonly number: number;
  readonly definition: TaskDefinition;
  /** By `clock.elapsed`. */
  readonly since: number;
  cancelled: boolean;
  waiters?: Set<() => void>;
}

const MAX_LONG_TASKS = 200;
const ENDING_MILLIS = 5000;

export function taskId({ nodeId, number }: Pick<TaskInfo, "nodeId" | "number">): string {
  return `${nodeId}:${number}`;
}

/** The work that is running on this node. */
export class TaskRegistry {
  readonly #tasks = new Roster<Task>();
  readonly #long = new Set<number>();
  #lastNumber = 0;
  #lastLongNumber = 0;

  constructor(
    private readonly nodeId: string,
    private readonly clock: Clock,
  ) {}

  /** Lists `job` for as long as it runs. It is given the task's id. */
  run<Result>(definition: TaskDefinition, job: (id: string) => Promise<Result>): Promise<Result> {
    return this.#runAs(++this.#lastNumber, definition, job);
  }

  /** For a job that may take hours. Only so many run at once, and `endLongTasks` cancels them. */
  runLong<Result>(definition: TaskDefinition, job: (id: string) => Promise<Result>): Promise<Result> {
    if (this.#long.size >= MAX_LONG_TASKS)
      throw new Overloaded(`this node already runs [${MAX_LONG_TASKS}] long tasks`);
    // Numbered by the time, so that a restarted node does not reuse the id of a task whose result is kept.
    const number = (this.#lastLongNumber = Math.max(this.#lastLongNumber + 1, Math.floor(this.clock.now())));
    this.#long.add(number);
    return this.#runAs(number, definition, job).finally(() => this.#long.delete(number));
  }

  /** Starts a long job, which must not fail, and returns its id. */
  detach(definition: TaskDefinition, job: (id: string) => Promise<void>): string {
    void this.runLong(definition, job);
    return taskId({ nodeId: this.nodeId, number: this.#lastLongNumber });
  }

  /** Gives them a moment to store how far they came. */
  async endLongTasks(): Promise<void> {
    const numbers = [...this.#long];
    for (const number of numbers) this.cancel(number, "the node is stopping");
    await Promise.all(numbers.map((number) => this.waitFor(number, ENDING_MILLIS)));
  }

  async #runAs<Result>(
    number: number,
    definition: TaskDefinition,
    job: (id: string) => Promise<Result>,
  ): Promise<Result> {
    const task: Task = { number, definition, since: this.clock.elapsed(), cancelled: false };
    const unlist = this.#tasks.add(task);
    try {
      return await job(taskId({ nodeId: this.nodeId, number }));
    } finally {
      unlist();
      task.waiters?.forEach((wake) => wake());
    }
  }

  list(detailed: boolean): TaskInfo[] {
    return this.#tasks.list().map((task) => this.#describe(task, detailed));
  }

  find(number: number, detailed: boolean): TaskInfo | undefined {
    const task = this.#get(number);
    return task && this.#describe(task, detailed);
  }

  #get(number: number): Task | undefined {
    return this.#tasks.find((task) => task.number === number);
  }

  #describe({ number, definition, since, cancelled }: Task, detailed: boolean): TaskInfo {
    const runningMillis = this.clock.elapsed() - since;
    return {
      nodeId: this.nodeId,
      number,
      action: definition.action,
      description: detailed ? definition.describe() : undefined,
      status: definition.status?.(),
      parentId: definition.parentId,
      opaqueId: definition.opaqueId,
      startedAt: Math.round(this.clock.now() - runningMillis),
      runningMillis,
      cancellable: definition.cancel !== undefined,
      cancelled,
    };
  }

  cancel(number: number, reason = "by user request"): void {
    const task = this.#get(number);
    if (!task?.definition.cancel || task.cancelled) return;
    task.cancelled = true;
    task.definition.cancel(reason);
  }

  rethrottle(number: number, requestsPerSecond: number): void {
    const definition = this.#get(number)?.definition;
    if (definition && !definition.rethrottle) {
      throw illegalArgument(`task [${taskId({ nodeId: this.nodeId, number })}] cannot be rethrottled`);
    }
    definition?.rethrottle?.(requestsPerSecond);
  }

  /** Whether the task ends in time. */
  waitFor(number: number, timeoutMillis: number): Promise<boolean> {
    const task = this.#get(number);
    if (!task) return Promise.resolve(true);
    return new Promise((resolve) => {
      const wake = (): void => {
        cancelTimer();
        resolve(true);
      };
      const cancelTimer = this.clock.after(timeoutMillis, () => {
        task.waiters?.delete(wake);
        resolve(false);
      });
      (task.waiters ??= new Set()).add(wake);
    });
  }
}
