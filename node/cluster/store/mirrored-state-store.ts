import type { Logger } from "../../base/logger.js";
import { applyChanges, type FileStateStore } from "./file-state-store.js";
import type { StateChanges, StateStore, StoredState } from "./state-store.js";

/** A single node's state on each of its disks. The highest version counts, and a commit needs one disk to take it. */
export class MirroredStateStore implements StateStore {
  #state: StoredState | undefined;
  readonly #behind = new Set<FileStateStore>();

  constructor(
    private readonly mirrors: readonly FileStateStore[],
    private readonly logger: Logger,
  ) {}

  async load(): Promise<StoredState> {
    if (this.#state) return this.#state;
    const outcomes = await Promise.allSettled(this.mirrors.map((mirror) => mirror.load()));
    const states = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
    const latest = states.sort((a, b) => b.version - a.version).at(0);
    const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? (outcome.reason as Error) : []));
    // An empty disk is no stand-in for a state that cannot be read.
    if (!latest || (latest.version === 0 && failures.length > 0)) throw failures[0];
    for (const err of failures) this.logger.error({ err }, "a copy of the cluster state cannot be read");
    for (const mirror of this.mirrors) mirror.adopt(latest);
    return (this.#state = latest);
  }

  async commit(previousVersion: number, changes: StateChanges): Promise<void> {
    const outcomes = await Promise.allSettled(this.mirrors.map((mirror) => mirror.commit(previousVersion, changes)));
    if (outcomes.every((outcome) => outcome.status === "rejected")) throw outcomes[0].reason;
    const entries = new Map(this.#state!.entries);
    applyChanges(entries, changes);
    const state = (this.#state = { version: previousVersion + 1, entries });
    outcomes.forEach((outcome, i) => {
      const mirror = this.mirrors[i];
      if (outcome.status === "fulfilled") return void this.#behind.delete(mirror);
      const err: unknown = outcome.reason;
      if (!this.#behind.has(mirror)) this.logger.error({ err }, "a copy of the cluster state cannot be written");
      this.#behind.add(mirror);
      mirror.adopt(state);
    });
  }

  close(): void {
    for (const mirror of this.mirrors) mirror.close();
  }
}
