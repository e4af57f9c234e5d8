import { Channel, type Port } from "../../../node/base/channel.js";
import type { Cancel, Clock } from "../../../node/base/clock.js";
import { clone } from "./clone.js";
import { brief } from "./trace.js";
import type { World } from "./world.js";

const START_OF_TIME = Date.UTC(2030, 0);

/** One thread's event loop. While it is paused its events wait, and once it has ended they never run. */
export class SimulatedThread implements Clock {
  #pauses = 0;
  readonly #backlog: (() => void)[] = [];

  constructor(
    private readonly world: World,
    private readonly owner: SimulatedProcess,
  ) {}

  now(): number {
    return Math.floor(START_OF_TIME + this.world.scheduler.time + this.owner.clockSkewMillis);
  }

  elapsed(): number {
    return this.world.scheduler.time - this.owner.startedAt;
  }

  /** As in Node, no timer is shorter than a millisecond. A wait for the last fraction of one would never move time. */
  after(millis: number, job: () => void): Cancel {
    return this.schedule(Math.max(1, millis), job);
  }

  schedule(millis: number, job: () => void): Cancel {
    let isCancelled = false;
    const cancel = this.world.scheduler.after(millis, () => this.whenFree(() => isCancelled || job()));
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  soon(job: () => void): void {
    this.schedule(this.world.random.float() / 50, job);
  }

  /** Runs `job` in this very step if it can. Jobs keep their order. */
  whenFree(job: () => void): void {
    if (!this.owner.isAlive) return;
    if (this.#pauses > 0 || this.#backlog.length > 0) this.#backlog.push(job);
    else job();
  }

  /** Returns what resumes it. */
  pause(): () => void {
    this.#pauses++;
    return () => {
      this.#pauses--;
      this.#catchUp();
    };
  }

  #catchUp(): void {
    this.world.scheduler.after(0, () => {
      if (this.#pauses > 0 || !this.owner.isAlive || this.#backlog.length === 0) return;
      this.#catchUp();
      this.#backlog.shift()!();
    });
  }
}

/** One start of a node. It ends without warning: none of its code runs again. */
export class SimulatedProcess {
  isAlive = true;
  clockSkewMillis = 0;
  readonly startedAt: number;
  readonly main: SimulatedThread;
  readonly threads: SimulatedThread[];

  constructor(
    private readonly world: World,
    readonly name: string,
    /** How long the next message between two of its threads takes. */
    private readonly threadDelay: () => number,
  ) {
    this.startedAt = world.scheduler.time;
    this.main = new SimulatedThread(world, this);
    this.threads = [this.main];
  }

  /** Returns the main thread's end of the worker's channel. */
  startWorker(kind: string, serve: (channel: Channel, thread: SimulatedThread) => void): Channel {
    const worker = new SimulatedThread(this.world, this);
    this.threads.push(worker);
    const listeners = new Map<SimulatedThread, (message: unknown) => void>();
    const port = (own: SimulatedThread, other: SimulatedThread, label: string): Port => {
      const queue: unknown[] = [];
      const deliver = (): void => {
        const message = queue.shift();
        this.world.trace.message(this.name, label, () => brief(message));
        listeners.get(other)!(message);
      };
      return {
        on: (_, listener) => listeners.set(own, listener),
        postMessage: (message, transfer) => {
          queue.push(clone(message));
          if (transfer?.length) structuredClone(undefined, { transfer: [...transfer] });
          other.schedule(this.threadDelay(), deliver);
        },
      };
    };
    serve(new Channel(port(worker, this.main, `from ${kind}`)), worker);
    return new Channel(port(this.main, worker, `to ${kind}`));
  }

  /** Like SIGSTOP. Returns what resumes it. */
  pause(): () => void {
    const resumes = this.threads.map((thread) => thread.pause());
    return () => resumes.forEach((resume) => resume());
  }
}
