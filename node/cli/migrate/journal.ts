/** The file that lets a migration go on where it was interrupted. Each change is synced before the next step. */
import { basename, dirname, resolve } from "node:path";
import { readRecord, writeRecord } from "../record-file.js";
import { UsageError } from "../usage-error.js";

export interface IndexRecord {
  readonly sourceUuid: string;
  /** Absent between the decision to create the index and the news that it exists. */
  targetUuid?: string;
  /** By shard, the sequence number up to which every document has been acknowledged. */
  readonly copiedUpTo: number[];
  /** How many documents there were when both sides were found the same. None is written after that. */
  verifiedDocuments?: number;
  /** It has its aliases and its last settings. */
  isFinished?: boolean;
}

interface Stored {
  readonly clusters: string;
  readonly definitions: string[];
  readonly indices: [string, IndexRecord][];
}

export class Journal {
  /** The labels of those that this migration has put, or was about to. */
  readonly definitions: Set<string>;
  readonly indices: Map<string, IndexRecord>;
  readonly #file: string;

  /** `clusters` tells this pair of clusters from any other. */
  constructor(
    file: string,
    private readonly clusters: string,
  ) {
    this.#file = resolve(file);
    const stored = readRecord<Stored>(dirname(this.#file), basename(this.#file));
    if (stored && stored.clusters !== clusters) {
      throw new UsageError(`${file} records a migration between other clusters: delete it, or pass another --state`);
    }
    this.definitions = new Set(stored?.definitions);
    this.indices = new Map(stored?.indices);
  }

  save(): void {
    const stored: Stored = { clusters: this.clusters, definitions: [...this.definitions], indices: [...this.indices] };
    writeRecord(dirname(this.#file), basename(this.#file), stored);
  }
}
