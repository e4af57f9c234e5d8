import type { TrawlError } from "../../node/base/errors.js";
import type { JsonObject } from "../../node/base/json.js";
import { readableBytes } from "../../node/base/readable-bytes.js";
import type { Settings } from "../../node/base/settings.js";
import { MemoryLedger } from "../../node/base/memory-ledger.js";
import { BufferBudget } from "../../node/engine/buffer-budget.js";
import { CompiledIndex, type IndexSchema } from "../../node/engine/compiled-index.js";
import { hasBit } from "../../node/engine/deletes.js";
import { runMerge } from "../../node/engine/merge/merge-job.js";
import type { RefreshPolicy, WriteRequest, WriteResult } from "../../node/engine/operation.js";
import { openSegment } from "../../node/engine/segment/segment-reader.js";
import type { StoredDocument } from "../../node/engine/segment/segment.js";
import type { ShardSnapshot } from "../../node/engine/shard-snapshot.js";
import type { StorageOptions } from "../../node/engine/shard-storage.js";
import { ShardWriter } from "../../node/engine/shard-writer.js";
import type { Terms } from "../../node/engine/terms.js";
import type { WriterHost } from "../../node/engine/writer-host.js";
import { mergeMapping } from "../../node/mapping/merge-mapping.js";
import { Random } from "./random.js";
import { SimulatedClock } from "./simulated-clock.js";
import { SimulatedDisk } from "./simulated-disk.js";

export const DIRECTORY = "/data/shard";

export function request(
  kind: WriteRequest["kind"],
  id: string,
  body?: unknown,
  more?: Partial<WriteRequest>,
): WriteRequest {
  const bytes = Buffer.from(body === undefined ? "" : JSON.stringify(body));
  return {
    kind,
    id,
    body: bytes,
    generatedId: false,
    routing: undefined,
    conditions: undefined,
    returnSource: false,
    ...more,
  };
}

/** A stored document in a form that tests can compare. */
export type PlainDocument = Omit<StoredDocument, "source"> & { readonly source: unknown };

export function plain({ id, routing, version, seqNo, primaryTerm, source }: StoredDocument): PlainDocument {
  return { id, routing, version, seqNo, primaryTerm, source: JSON.parse(Buffer.from(source).toString()) };
}

// Caches are keyed by path and shared by all the tests of a file.
let openings = 0;

/** A real writer on a simulated disk and clock, with the master, the merge thread and one reader played by this class. */
export class SimulatedShard {
  readonly clock = new SimulatedClock();
  readonly random: Random;
  disk: SimulatedDisk;
  schema: IndexSchema;
  writer!: ShardWriter;
  snapshot!: ShardSnapshot;
  primaryTerm = 0;
  isOnlyCopy = true;
  failure: TrawlError | undefined;
  damage: TrawlError | undefined;
  readonly mergeErrors: TrawlError[] = [];
  readonly additions: JsonObject[] = [];
  bufferLimitBytes = Infinity;
  memory = MemoryLedger.ofCapacity(2 ** 30);
  mergeMillis = (): number => this.random.int(0, 40);
  /** Runs as the master takes up a request for new fields, and may refuse it by throwing. */
  beforeAddingFields: (addition: JsonObject) => void = () => {};
  /** If set, segments of earlier snapshots are not released. */
  holdsSnapshots = false;

  constructor({
    seed = 1,
    mapping = {},
    settings = {},
  }: { seed?: number; mapping?: JsonObject; settings?: Settings } = {}) {
    this.random = new Random(seed);
    this.disk = new SimulatedDisk(this.clock, this.random);
    const normalised = mergeMapping({}, mapping, settings);
    this.schema = { name: "test", uuid: "uuid", settings, settingsVersion: 1, mapping: normalised, mappingVersion: 1 };
  }

  /** Opens it as the primary of a new term. */
  open(mayCreate = this.primaryTerm === 0): this {
    this.primaryTerm++;
    this.#open({ mayCreate, isOnlyCopy: this.isOnlyCopy }).lead(this.primaryTerm);
    return this;
  }

  openAsReplica(agreeWith: Terms): this {
    this.#open({ mayCreate: false, isOnlyCopy: false, agreeWith });
    return this;
  }

  /** Ends the writer as the end of its process would: it touches the disk no more. */
  async crash(kind: "process" | "power"): Promise<void> {
    this.disk = kind === "power" ? this.disk.afterPowerCut() : this.disk.afterCrash();
    await this.clock.until(this.writer?.close(true) ?? Promise.resolve());
  }

  putMapping(addition: JsonObject): void {
    const mapping = mergeMapping(this.schema.mapping, addition, this.schema.settings);
    if (mapping !== this.schema.mapping) this.#define({ mapping, mappingVersion: this.schema.mappingVersion + 1 });
  }

  putSettings(settings: Settings): void {
    this.#define({
      settings: { ...this.schema.settings, ...settings },
      settingsVersion: this.schema.settingsVersion + 1,
    });
  }

  async write(requests: readonly WriteRequest[], refresh: RefreshPolicy = "false"): Promise<WriteResult[]> {
    return (await this.clock.until(this.writer.write(requests, refresh))).results;
  }

  get(id: string): PlainDocument | undefined {
    const document = this.writer.get(id);
    return document && plain(document);
  }

  files(suffix = ""): string[] {
    return this.disk.list(DIRECTORY).filter((name) => name.endsWith(suffix));
  }

  /** The live documents of a snapshot, by segment. It checks that nested documents share their root's fate. */
  visible(snapshot = this.snapshot): PlainDocument[][] {
    return snapshot.segments.map(({ path, deleted, deletedRoots, held }) => {
      const segment = openSegment(held ? { open: () => readableBytes(path, held) } : this.disk, path);
      const roots = segment.roots();
      const documents: PlainDocument[] = [];
      for (let doc = 0; doc < segment.docCount; doc++) {
        if (!roots || hasBit(roots, doc)) {
          if (!hasBit(deleted, doc)) documents.push(plain(segment.document(doc)));
        } else if (hasBit(deleted, doc) !== hasBit(deleted, doc + 1)) {
          throw new Error(`nested document ${doc} of ${path} and its root are not deleted together`);
        }
      }
      if (documents.length !== segment.rootCount - deletedRoots) throw new Error(`${path} miscounts its deletes`);
      segment.close();
      return documents;
    });
  }

  #open(storage: Omit<StorageOptions, "directory" | "namePrefix">): ShardWriter {
    const options = { ...storage, directory: DIRECTORY, namePrefix: `n${++openings}`, shard: 0 };
    this.failure = undefined;
    this.snapshot = { maxSeqNo: -1, segments: [] };
    return (this.writer = new ShardWriter(this.#host(), options, new CompiledIndex(this.schema)));
  }

  #define(change: Partial<IndexSchema>): void {
    this.schema = { ...this.schema, ...change };
    this.writer.define(new CompiledIndex(this.schema));
  }

  #host(): WriterHost {
    const { disk, clock } = this;
    const pause = (millis: number): Promise<void> => new Promise((resolve) => clock.after(millis, resolve));
    return {
      disk,
      clock,
      budget: new BufferBudget(this.memory, this.bufferLimitBytes),
      addFields: async (addition) => {
        this.additions.push(addition);
        await pause(this.random.int(1, 20));
        this.beforeAddingFields(addition);
        this.putMapping(addition);
      },
      merge: async (job) => {
        // A merge's file exists for a while before the writer hears of it.
        const millis = this.mergeMillis();
        await pause(millis / 2);
        const result = runMerge(disk, job, this.memory);
        await pause(millis / 2);
        return result;
      },
      publish: (snapshot) => {
        const { writer } = this;
        const kept = new Set(snapshot.segments.map(({ path }) => path));
        const unused = this.snapshot.segments.map(({ path }) => path).filter((path) => !kept.has(path));
        this.snapshot = snapshot;
        if (unused.length > 0 && !this.holdsSnapshots) clock.soon(() => writer.release(unused));
      },
      mergeFailed: (error) => this.mergeErrors.push(error),
      foundDamage: (error) => (this.damage = error),
      failed: (error) => (this.failure = error),
    };
  }
}
