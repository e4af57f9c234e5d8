import type { Cancel } from "../../../node/base/clock.js";

interface Event {
  readonly at: number;
  readonly order: number;
  job: (() => void) | undefined;
}

function isBefore(a: Event, b: Event): boolean {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}

/** A tick that is asked for from a promise job runs only once no promise job is left. */
function settlePromises(): Promise<void> {
  return new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));
}

/** The one queue of everything that will happen. Time jumps from event to event, so waiting costs nothing. */
export class Scheduler {
  /** Milliseconds since the run began. */
  time = 0;
  steps = 0;
  /** A binary heap. */
  readonly #events: Event[] = [];
  #lastOrder = 0;

  after(millis: number, job: () => void): Cancel {
    const event: Event = { at: this.time + Math.max(0, millis), order: ++this.#lastOrder, job };
    const events = this.#events;
    let slot = events.length;
    for (let parent; slot > 0 && isBefore(event, events[(parent = (slot - 1) >> 1)]); slot = parent) {
      events[slot] = events[parent];
    }
    events[slot] = event;
    return () => (event.job = undefined);
  }

  sleep(millis: number): Promise<void> {
    return new Promise((resolve) => this.after(millis, resolve));
  }

  /** A step is one event and all the promise jobs that follow from it. Ends when `afterStep` returns false. */
  async run(afterStep: () => boolean): Promise<void> {
    for (await settlePromises(); afterStep(); await settlePromises()) {
      let event = this.#takeFirst();
      while (!event.job) event = this.#takeFirst();
      this.time = event.at;
      this.steps++;
      event.job();
    }
  }

  #takeFirst(): Event {
    const events = this.#events;
    const [first] = events;
    const last = events.pop();
    if (!last) throw new Error("nothing is left to happen");
    if (last === first) return first;
    let slot = 0;
    for (let child; (child = 2 * slot + 1) < events.length; slot = child) {
      if (child + 1 < events.length && isBefore(events[child + 1], events[child])) child++;
      if (isBefore(last, events[child])) break;
      events[slot] = events[child];
    }
    events[slot] = last;
    return first;
  }
}
