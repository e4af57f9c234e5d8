import type { Clock } from "../../base/clock.js";

const LIFETIME_MILLIS = 1000;

/** One measurement, shared by all who ask while it runs and for a second after. A failure is not kept. */
export class BriefCache<Value> {
  #entry: { readonly value: Promise<Value>; expiresAt: number } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly measure: () => Value | Promise<Value>,
  ) {}

  get(): Promise<Value> {
    if (this.#entry && this.clock.elapsed() < this.#entry.expiresAt) return this.#entry.value;
    const entry = { value: new Promise<Value>((resolve) => resolve(this.measure())), expiresAt: Infinity };
    entry.value.then(
      () => (entry.expiresAt = this.clock.elapsed() + LIFETIME_MILLIS),
      () => (entry.expiresAt = -Infinity),
    );
    this.#entry = entry;
    return entry.value;
  }

  clear(): void {
    this.#entry = undefined;
  }
}
