/**
 * The cluster state in etcd. Version 1.
 *
 *   trawl/head               JSON: {format, version, commit, storeId}; `commit` is unique to one attempt at a commit
 *   trawl/state/KEY          the key's text, in gzip
 *   trawl/staged/COMMIT/KEY  the same, or empty for a removal; it overrides state/KEY if the head names COMMIT
 *
 * Every transaction requires the election key and the head to be as this master last saw them. A commit writes its keys
 * and the head together. One that is too large for that is staged first, so moving the head is still all or nothing,
 * and it is folded into the state keys before the head moves again.
 *
 * A head that names another store than the one that holds it has come from a backup.
 */
import { gunzipSync, gzipSync } from "node:zlib";
import type { Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import { notMaster } from "../master-actions.js";
import type { StateChanges, StateStore, StoredState } from "../store/state-store.js";
import { sleep } from "../waiting.js";
import type { Term } from "./election.js";
import { isEtcdError, type Entry, type KeyValueStore, type Outcome, type Write } from "./key-value-store.js";

const FORMAT_VERSION = 1;
const ROOT = "trawl/";
const HEAD = `${ROOT}head`;
const STATE = `${ROOT}state/`;
const STAGED = `${ROOT}staged/`;
const PAGE_KEYS = 500;
/** Nothing larger is tried. An etcd with lower limits refuses, and then gets halves. */
const TRANSACTION_WRITES = 5000;
const TRANSACTION_BYTES = 4 * MIB;
const RETRY_MILLIS = 100;
const REMOVAL = new Uint8Array(0);

interface Head {
  readonly format: number;
  readonly version: number;
  readonly commit: string;
  readonly storeId: string;
}

export async function holdsState(etcd: KeyValueStore): Promise<boolean> {
  return (await etcd.get(HEAD)) !== undefined;
}

/** Serves one term. It outlasts etcd's outages for as long as the term does, and then throws `notMaster`. */
export class EtcdStateStore implements StateStore {
  readonly #etcd: KeyValueStore;
  readonly #term: Term;
  readonly #clock: Clock;
  #version: number | undefined;
  /** Of the store that the term began on. */
  #storeId: string | undefined;
  #headRevision = 0;
  #attempts = 0;
  /** What has to be written, in this order, before the head moves. */
  #folding: Write[] = [];

  constructor(etcd: KeyValueStore, term: Term, clock: Clock) {
    this.#etcd = etcd;
    this.#term = term;
    this.#clock = clock;
  }

  async load(): Promise<StoredState & { readonly isRestored: boolean }> {
    const { entries: stored, storeId } = await this.#persist(() => this.#readAll());
    this.#checkStore(storeId);
    const headEntry = stored.find(({ key }) => key === HEAD);
    const head = headEntry && decodeHead(headEntry);
    const under = (prefix: string): [string, Uint8Array][] =>
      stored.filter(({ key }) => key.startsWith(prefix)).map(({ key, value }) => [key.slice(prefix.length), value]);
    const staged = head ? under(`${STAGED}${head.commit}/`) : [];
    const entries = new Map<string, string>();
    for (const [key, value] of [...under(STATE), ...staged]) {
      if (value.length === 0) entries.delete(unescapeKey(key));
      else entries.set(unescapeKey(key), gunzipSync(value).toString());
    }
    this.#version = head?.version ?? 0;
    this.#headRevision = headEntry?.modRevision ?? 0;
    this.#folding = [...staged.map(toStateWrite), ...under(STAGED).map(([key]) => removal(STAGED + key))];
    return { version: this.#version, entries, isRestored: head !== undefined && head.storeId !== storeId };
  }

  /** Only a new epoch skips versions. */
  async commit(previousVersion: number, changes: StateChanges, version = previousVersion + 1): Promise<void> {
    if (previousVersion !== this.#version) {
      const reason = `the stored cluster state is not at version [${previousVersion}]`;
      throw new TrawlError(503, "failed_to_commit_cluster_state_exception", reason);
    }
    await this.#writeInParts(this.#folding);
    this.#folding = [];
    const commit = `${this.#term.fence.modRevision}.${++this.#attempts}`;
    const head: Head = { format: FORMAT_VERSION, version, commit, storeId: this.#storeId! };
    const values = [...changes].map(
      ([key, text]) => [escapeKey(key), text === null ? REMOVAL : gzipSync(text)] as const,
    );
    const writes = values.map(toStateWrite);
    if (await unlessTooLarge(writes, () => this.#moveHead(head, writes))) return;
    const staged = values.map(([key, value]) => ({ key: `${STAGED}${commit}/${key}`, value }));
    await this.#writeInParts(staged);
    await this.#moveHead(head, []);
    this.#folding = [...writes, ...staged.map(({ key }) => removal(key))];
  }

  async confirm(): Promise<void> {
    await this.#write([]);
  }

  close(): void {
    this.#term.end("its store was closed");
  }

  async #readAll(): Promise<{ entries: Entry[]; storeId: string }> {
    const first = await this.#etcd.range({ prefix: ROOT, limit: PAGE_KEYS });
    const entries = [...first.entries];
    for (let page = first; page.more; entries.push(...page.entries)) {
      const after = entries[entries.length - 1].key;
      page = await this.#etcd.range({ prefix: ROOT, after, limit: PAGE_KEYS, revision: first.revision });
    }
    return { entries, storeId: first.storeId };
  }

  async #moveHead(head: Head, writes: readonly Write[]): Promise<void> {
    const outcome = await this.#transact([...writes, { key: HEAD, value: Buffer.from(JSON.stringify(head)) }]);
    if (outcome.succeeded) this.#headRevision = outcome.revision;
    else {
      // The head may have been moved by an earlier try of this very transaction, whose answer was lost.
      const current = await this.#persist(() => this.#etcd.get(HEAD));
      if (!current || decodeHead(current).commit !== head.commit) throw this.#deposed();
      this.#headRevision = current.modRevision;
    }
    this.#version = head.version;
  }

  async #writeInParts(writes: readonly Write[]): Promise<void> {
    if (writes.length <= 1) return writes.length === 0 ? undefined : this.#write(writes);
    if (await unlessTooLarge(writes, () => this.#write(writes))) return;
    const half = writes.length >> 1;
    await this.#writeInParts(writes.slice(0, half));
    await this.#writeInParts(writes.slice(half));
  }

  async #write(writes: readonly Write[]): Promise<void> {
    if (!(await this.#transact(writes)).succeeded) throw this.#deposed();
  }

  async #transact(writes: readonly Write[]): Promise<Outcome> {
    const conditions = [this.#term.fence, { key: HEAD, modRevision: this.#headRevision }];
    const outcome = await this.#persist(() => this.#etcd.transact(conditions, writes));
    this.#checkStore(outcome.storeId);
    return outcome;
  }

  /**
   * A backup can bring back the election key and the head of a master that has long been deposed. What it then writes
   * is never published, and its head still names the old store.
   */
  #checkStore(storeId: string): void {
    if ((this.#storeId ??= storeId) !== storeId) throw this.#deposed();
  }

  async #persist<Result>(call: () => Promise<Result>): Promise<Result> {
    while (!this.#term.isOver) {
      try {
        return await call();
      } catch (error) {
        if (!isEtcdError(error, "unavailable") && !isEtcdError(error, "compacted")) throw error;
      }
      await sleep(this.#clock, RETRY_MILLIS);
    }
    throw notMaster();
  }

  #deposed(): TrawlError {
    this.#term.end("etcd refuses its commits");
    return notMaster();
  }
}

/** Whether the writes fitted into one transaction. */
async function unlessTooLarge(writes: readonly Write[], transact: () => Promise<void>): Promise<boolean> {
  const bytes = writes.reduce((sum, { key, value }) => sum + key.length + (value?.length ?? 0), 0);
  if (writes.length > TRANSACTION_WRITES || bytes > TRANSACTION_BYTES) return false;
  try {
    await transact();
    return true;
  } catch (error) {
    if (isEtcdError(error, "too_large")) return false;
    throw error;
  }
}

function removal(key: string): Write {
  return { key, value: undefined };
}

function toStateWrite([key, value]: readonly [string, Uint8Array]): Write {
  return value.length === 0 ? removal(STATE + key) : { key: STATE + key, value };
}

/** Names may hold lone surrogates, which UTF-8 would merge into one character. */
function escapeKey(key: string): string {
  return JSON.stringify(key).slice(1, -1);
}

function unescapeKey(key: string): string {
  return JSON.parse(`"${key}"`) as string;
}

function decodeHead({ value }: Entry): Head {
  const head = JSON.parse(Buffer.from(value).toString()) as Head;
  if (head.format === FORMAT_VERSION) return head;
  const reason = `etcd holds format [${head.format}], but this version of Trawl reads [${FORMAT_VERSION}]`;
  throw new TrawlError(500, "illegal_state_exception", reason);
}
