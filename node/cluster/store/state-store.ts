/** A version of the cluster state as keys and their text. Version 0 is the empty store. */
export interface StoredState {
  readonly version: number;
  readonly entries: ReadonlyMap<string, string>;
}

/** The new text of each key that changed; null removes the key. */
export type StateChanges = ReadonlyMap<string, string | null>;

/** Where the master keeps the cluster state. It makes one call at a time. */
export interface StateStore {
  load(): Promise<StoredState>;
  /**
   * Makes version `previousVersion + 1` durable, with all of the changes or none. It rejects if the store is at another
   * version. After any rejection the outcome is unknown until `load` has answered.
   */
  commit(previousVersion: number, changes: StateChanges): Promise<void>;
  /** For a store that masters share: rejects if this one has been deposed, so that it answers nothing from a stale state. */
  confirm?(): Promise<void>;
  close(): void;
}
