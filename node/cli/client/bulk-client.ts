import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../usage-error.js";
import type { Connection } from "./connection.js";
import { describeFailure, MAX_RETRIES, retryDelay, type Failure } from "./refusals.js";

export interface BulkEntry {
  /** Such as `catches.csv:12`. */
  readonly place: string;
  /** The action and the document, each with its newline. */
  readonly lines: string;
}

interface BulkReply {
  readonly items?: readonly { readonly index: { readonly status: number; readonly error?: Failure } }[];
  readonly error?: Failure | string;
}

const FORBIDDEN = 403;
const TOO_MANY_REQUESTS = 429;

/** These are about the index, so every other row would fail too. */
const INDEX_FAILURES = [
  "invalid_index_name_exception",
  "index_not_found_exception",
  "index_closed_exception",
  "cluster_block_exception",
  "security_exception",
];

/** Sends documents to one index, and waits and tries again while the node says that it is busy. */
export class BulkClient {
  readonly #connection: Connection;
  readonly #indexPath: string;

  constructor(connection: Connection, index: string) {
    this.#connection = connection;
    if (["", ".", ".."].includes(index)) throw new UsageError(`[${index}] cannot be the name of an index`);
    this.#indexPath = `/${encodeURIComponent(index)}`;
  }

  /** Tells `report` of each entry once: with a reason if it was refused. */
  async send(entries: readonly BulkEntry[], report: (entry: BulkEntry, refusal?: string) => void): Promise<void> {
    for (let retry = 0; retry <= MAX_RETRIES; retry++) {
      if (retry > 0) await sleep(retryDelay(retry - 1));
      entries = await this.#attempt(entries, report);
      if (entries.length === 0) return;
    }
    throw new UsageError(
      `${entries[0].place}: gave up here, because ${this.#connection.url} stayed too busy to take more`,
    );
  }

  async refresh(): Promise<void> {
    const { status, reply } = await this.#post("_refresh");
    // For a user who may only write, the documents appear with the next periodic refresh.
    if (status !== 200 && status !== FORBIDDEN)
      throw new UsageError(`could not refresh the index: ${describeFailure(reply.error)}`);
  }

  /** Returns the entries to try again. */
  async #attempt(
    entries: readonly BulkEntry[],
    report: (entry: BulkEntry, refusal?: string) => void,
  ): Promise<readonly BulkEntry[]> {
    const body = entries.map((entry) => entry.lines).join("");
    const { status, reply } = await this.#post("_bulk?filter_path=items.*.status,items.*.error", body);
    if (status === TOO_MANY_REQUESTS) return entries;
    const { items } = reply;
    if (items?.length !== entries.length) {
      throw new UsageError(
        `${entries[0].place}: stopped here, because ${this.#connection.url} answered ${status}: ${describeFailure(reply.error)}`,
      );
    }
    return entries.filter((entry, i) => {
      const { status, error } = items[i].index;
      if (error && INDEX_FAILURES.includes(error.type)) throw new UsageError(describeFailure(error));
      if (status !== TOO_MANY_REQUESTS) report(entry, error && describeFailure(error));
      return status === TOO_MANY_REQUESTS;
    });
  }

  /** A request that got no answer is not repeated: it may have been applied, and would then be applied twice. */
  async #post(path: string, body?: string): Promise<{ status: number; reply: BulkReply }> {
    const answer = await this.#connection.send("POST", `${this.#indexPath}/${path}`, body, "application/x-ndjson");
    const text = answer.body.toString();
    return {
      status: answer.status,
      reply: answer.isJson ? (JSON.parse(text) as BulkReply) : { error: text.slice(0, 200) },
    };
  }
}
