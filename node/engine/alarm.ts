import type { Cancel, Clock } from "../base/clock.js";

/** A timer that is set only while there is work to do, so that an idle shard costs nothing. */
export class Alarm {
  #cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly ring: () => void,
  ) {}

  get isSet(): boolean {
    return this.#cancel !== undefined;
  }

  /** Does nothing if it is set already. */
  set(millis: number): void {
    this.#cancel ??= this.clock.after(millis, () => {
      this.#cancel = undefined;
      this.ring();
    });
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
