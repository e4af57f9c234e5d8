import { own, parseJson, type JsonObject } from "../../base/json.js";
import { sumBy } from "../../base/sum.js";
import { MIB } from "../../base/units.js";
import { BulkClient, type BulkEntry } from "../client/bulk-client.js";
import { Connection, type ConnectionOptions } from "../client/connection.js";
import { count } from "../client/count.js";
import type { CsvOptions } from "./csv-rows.js";
import { fileRows, type Format } from "./file-rows.js";
import { Progress } from "../client/progress.js";
import type { Row } from "./row.js";
import { TextFile } from "./text-file.js";

export interface LoadOptions extends CsvOptions, ConnectionOptions {
  readonly index: string;
  /** The field that holds each document's id. */
  readonly id?: string;
  readonly format?: Format;
}

const BATCH_DOCUMENTS = 2000;
const BATCH_CHARS = 2 * MIB;

/** Reads one batch while the one before is on its way. Only one is ever sent at a time, so later rows win. */
class Loader {
  loaded = 0;
  rejected = 0;
  #batch: BulkEntry[] = [];
  #batchChars = 0;
  #sending = Promise.resolve();

  constructor(
    private readonly client: BulkClient,
    private readonly progress: Progress,
    private readonly idField: string | undefined,
  ) {}

  get isFull(): boolean {
    return this.#batch.length >= BATCH_DOCUMENTS || this.#batchChars >= BATCH_CHARS;
  }

  add(place: string, row: Row): void {
    if ("problem" in row) return this.#reject(place, row.problem);
    let action = '{"index":{}}';
    if (this.idField !== undefined) {
      const id = own(parseJson(row.json) as JsonObject, this.idField);
      if (id === undefined || typeof id === "object")
        return this.#reject(place, `no text or number in [${this.idField}] for --id`);
      // As numbers, 1.1 and 1.10 would be one id, and one row would replace the other.
      if (typeof id === "number" && !Number.isInteger(id)) {
        return this.#reject(
          place,
          `[${this.idField}] has a fraction: for --id, quote it in JSON or pass --text for CSV`,
        );
      }
      action = JSON.stringify({ index: { _id: String(id) } });
    }
    this.#batch.push({ place, lines: `${action}\n${row.json}\n` });
    this.#batchChars += row.json.length;
  }

  async startSending(): Promise<void> {
    await this.#sending;
    const batch = this.#batch.splice(0);
    this.#batchChars = 0;
    if (batch.length === 0) return;
    this.#sending = this.client.send(batch, ({ place }, refusal) => {
      if (refusal === undefined) this.loaded++;
      else this.#reject(place, refusal);
    });
    // A failure is thrown by the next wait, and must not count as unhandled until then.
    this.#sending.catch(() => undefined);
  }

  async finish(): Promise<void> {
    await this.startSending();
    await this.#sending;
  }

  #reject(place: string, problem: string): void {
    this.rejected++;
    this.progress.say(`${place}: ${problem}`);
  }
}

/** Loads the files in order, and returns whether every row went in. */
export async function load(paths: readonly string[], options: LoadOptions): Promise<boolean> {
  const client = new BulkClient(new Connection(options), options.index);
  const progress = new Progress(process.stderr);
  const sources = [];
  for (const file of paths.map((path) => new TextFile(path))) {
    sources.push({ file, rows: await fileRows(file, options, (note) => progress.say(note)) });
  }
  const totalBytes = sumBy(sources, ({ file }) => file.size);
  const loader = new Loader(client, progress, options.id);
  let doneBytes = 0;
  try {
    for (const { file, rows } of sources) {
      let isEmpty = true;
      for await (const row of rows) {
        isEmpty = false;
        loader.add(`${file.path}:${row.line}`, row);
        if (!loader.isFull) continue;
        await loader.startSending();
        progress.update(Math.min(1, (doneBytes + file.position) / totalBytes), loader.loaded);
      }
      if (isEmpty) progress.say(`${file.path}: has no rows`);
      doneBytes += file.size;
    }
  } finally {
    // Even when a file turns out to be unreadable halfway, say exactly how much went in.
    await loader.finish().finally(() => {
      progress.clear();
      const rejected = loader.rejected > 0 ? `; rejected ${count(loader.rejected, "row")}` : "";
      console.log(`Loaded ${count(loader.loaded, "document")} into [${options.index}]${rejected}.`);
    });
  }
  if (loader.loaded > 0) await client.refresh();
  return loader.rejected === 0;
}
