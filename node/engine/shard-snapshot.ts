/** What one refresh shows to searches, as plain data. Cloning it to another thread shares the bitsets. */
export interface ShardSnapshot {
  /** It holds every operation up to this one, and none after. */
  readonly maxSeqNo: number;
  /** Oldest first. The files stay until the writer is told that nobody reads them any longer. */
  readonly segments: readonly SnapshotSegment[];
}

export interface SnapshotSegment {
  readonly path: string;
  readonly sizeBytes: number;
  readonly deleted: Uint8Array | undefined;
  readonly deletedRoots: number;
  /** The whole segment, if its disk had no room for it. The file may then not exist. */
  readonly held?: Uint8Array;
}
