import type { JsonObject } from "../../base/json.js";

/** Adds up the time and the calls of each step of one part of a search. */
export class Stopwatch {
  readonly #steps = new Map<string, { nanos: number; count: number }>();

  /** `steps` are reported even if they never run. */
  constructor(steps: readonly string[]) {
    for (const step of steps) this.#steps.set(step, { nanos: 0, count: 0 });
  }

  time<Result>(step: string, job: () => Result): Result {
    const start = process.hrtime.bigint();
    try {
      return job();
    } finally {
      const total = this.#steps.get(step)!;
      total.nanos += Number(process.hrtime.bigint() - start);
      total.count++;
    }
  }

  nanosOf(step: string): number {
    return this.#steps.get(step)!.nanos;
  }

  get nanos(): number {
    return [...this.#steps.values()].reduce((sum, { nanos }) => sum + nanos, 0);
  }

  /** One node of a profile. Its time includes that of its children. */
  report(type: string, description: string, children: readonly JsonObject[] = []): JsonObject {
    const breakdown = [...this.#steps].flatMap(([step, { nanos, count }]) => [
      [step, nanos] as const,
      [`${step}_count`, count] as const,
    ]);
    return {
      type,
      description,
      time_in_nanos: this.nanos,
      breakdown: Object.fromEntries(breakdown),
      children: children.length > 0 ? children : undefined,
    };
  }
}
