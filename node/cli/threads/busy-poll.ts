/**
 * Waking a thread takes longer than a small search does, and a request wakes three. So while the node has one small
 * read after another and nothing else to do, the main thread and the worker turn their event loops instead of sleeping.
 */
import type { CallWatcher } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import { giveWay } from "./give-way.js";

type Time = Pick<Clock, "elapsed" | "soon">;

/** How long a thread waits awake for the next step, and how soon a read must follow the last to count as the next. */
const PATIENCE_MILLIS = 0.6;
/** Reads in a row, none beside another, from which it is worth a core to wait for one more. */
const LEAST_RUN = 4;

/** Turns the calling thread's event loop for as long as `isWanted`, once it is started. */
function turner(clock: Time, isWanted: () => boolean): () => void {
  let isTurning = false;
  const turn = (): void => {
    isTurning = isWanted();
    if (isTurning) clock.soon(next);
  };
  // The thread that has the next step may be waiting for this very core.
  const next = (): void => {
    giveWay();
    turn();
  };
  return () => {
    if (!isTurning) turn();
  };
}

/** The main thread's side. It hears of every call to a worker. */
export class BusyPoll {
  /** While the main thread polls, its one word is the number of the worker that should too. Otherwise it is 0. */
  readonly shared = new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT);
  readonly #poller = new Int32Array(this.shared);
  #calls = 0;
  #worker = 0;
  #run = 0;
  #until = 0;
  readonly #start: () => void;

  constructor(private readonly clock: Time) {
    this.#start = turner(clock, () => {
      const isOn = this.#run >= LEAST_RUN && this.clock.elapsed() < this.#until;
      Atomics.store(this.#poller, 0, isOn ? this.#worker : 0);
      return isOn;
    });
  }

  /** For the channel of a worker, numbered from 1. A call to a worker that does not `read` needs the core that polling would take. */
  watcher(worker: number, reads: boolean): CallWatcher {
    return {
      onCall: () => {
        const follows = reads && this.#calls === 0 && this.clock.elapsed() < this.#until;
        this.#run = follows ? this.#run + 1 : 0;
        this.#worker = worker;
        this.#calls++;
        this.#extend();
      },
      onAnswer: () => {
        this.#calls--;
        this.#extend();
      },
    };
  }

  #extend(): void {
    this.#until = this.clock.elapsed() + PATIENCE_MILLIS;
    this.#start();
  }
}

/** A worker's side. Returns what to call after each message. */
export function pollWithMain(clock: Time, shared: SharedArrayBuffer, worker: number): () => void {
  const poller = new Int32Array(shared);
  return turner(clock, () => Atomics.load(poller, 0) === worker);
}
