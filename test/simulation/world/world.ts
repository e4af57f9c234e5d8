import { Random } from "../../support/random.js";
import { Scheduler } from "./scheduler.js";
import { Trace } from "./trace.js";

export interface TraceOptions {
  readonly print?: (line: string) => void;
  readonly showsMessages?: boolean;
}

/** A promise of the protocol that was not kept. */
export interface Violation {
  readonly rule: string;
  readonly details: string;
}

/** What all parts of one run share. */
export class World {
  readonly scheduler = new Scheduler();
  readonly random: Random;
  readonly trace: Trace;
  /** The first one, which ends the run. */
  violation: Violation | undefined;

  constructor(seed: number, { print, showsMessages }: TraceOptions = {}) {
    this.random = new Random(seed);
    this.trace = new Trace(this.scheduler, print, showsMessages);
  }

  /** It does not throw, as the code under test would catch that. */
  violate(rule: string, details: string): void {
    if (!this.violation) this.trace.note("VIOLATION", rule, () => details);
    this.violation ??= { rule, details };
  }

  /** A span between the two, with each order of magnitude as likely as any other. */
  span(leastMillis: number, mostMillis: number): number {
    return leastMillis * (mostMillis / leastMillis) ** this.random.float();
  }

  shuffled<Item>(items: Iterable<Item>): Item[] {
    const result: Item[] = [];
    for (const item of items) result.splice(this.random.int(0, result.length), 0, item);
    return result;
  }

  /** One of the keys, as often as its weight says. */
  weighted<Key>(weights: ReadonlyMap<Key, number>): Key {
    let rest = this.random.float() * [...weights.values()].reduce((sum, weight) => sum + weight, 0);
    return [...weights].find(([, weight]) => (rest -= weight) < 0)![0];
  }
}
