import type { Clock } from "./clock.js";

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
  readonly cancel?: () => void;
}

/** A running task, as plain data. */
export interface TaskInfo {
  readonly nodeId: string;
  readonly number: number;
  readonly action: string;
  /** Only if details were asked for. */
  readonly description: string | undefined;
  readonly parentId: string | undefined;
  readonly opaqueId: string | undefined;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly runningMillis: number;
  readonly cancellable: boolean;
  readonly cancelled: boolean;
}

interface Task {
  readonly definition: TaskDefinition;
  /** By `clock.elapsed`. */
  readonly since: number;
  cancelled: boolean;
  waiters?: Set<() => void>;
}

export function taskId({ nodeId, number }: Pick<TaskInfo, "nodeId" | "number">): string {
  return `${nodeId}:${number}`;
}

/** The work that is running on this node. */
export class TaskRegistry {
  readonly #tasks = new Map<number, Task>();
  #lastNumber = 0;

  constructor(
    private readonly nodeId: string,
    private readonly clock: Clock,
  ) {}

  /** Lists `job` for as long as it runs. It is given the task's id. */
  async run<Result>(definition: TaskDefinition, job: (id: string) => Promise<Result>): Promise<Result> {
    const number = ++this.#lastNumber;
    const task: Task = { definition, since: this.clock.elapsed(), cancelled: false };
    this.#tasks.set(number, task);
    try {
      return await job(taskId({ nodeId: this.nodeId, number }));
    } finally {
      this.#tasks.delete(number);
      task.waiters?.forEach((wake) => wake());
    }
  }

  list(detailed: boolean): TaskInfo[] {
    const [now, elapsed] = [this.clock.now(), this.clock.elapsed()];
    return Array.from(this.#tasks, ([number, { definition, since, cancelled }]) => ({
      nodeId: this.nodeId,
      number,
      action: definition.action,
      description: detailed ? definition.describe() : undefined,
      parentId: definition.parentId,
      opaqueId: definition.opaqueId,
      startedAt: Math.round(now - (elapsed - since)),
      runningMillis: elapsed - since,
      cancellable: definition.cancel !== undefined,
      cancelled,
    }));
  }

  cancel(number: number): void {
    const task = this.#tasks.get(number);
    if (!task?.definition.cancel || task.cancelled) return;
    task.cancelled = true;
    task.definition.cancel();
  }

  /** Whether the task ends in time. */
  waitFor(number: number, timeoutMillis: number): Promise<boolean> {
    const task = this.#tasks.get(number);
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
