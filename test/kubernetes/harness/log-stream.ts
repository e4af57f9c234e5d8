import { setTimeout as sleep } from "node:timers/promises";
import type { Endpoint } from "../../support/cluster-client.js";
import type { Reply } from "../../support/start-node.js";

const LINES_PER_BULK = 20;

type Requester = Endpoint["request"];

/** Of the lines that went to one generation of the stream, whatever its index is called by now. */
interface Tally {
  readonly count: number;
  readonly serials: number;
}

const generationOf = (index: string): number => Number(index.slice(index.lastIndexOf("-") + 1));

/** A writer and a reader of one data stream. Every answer is compared with what had been acknowledged. */
export class LogStream {
  /** Failed requests and wrong answers. */
  readonly faults: string[] = [];
  /** By generation: the stages in which a search has found exactly its lines, and then "deleted". */
  readonly stages = new Map<number, string[]>();
  searches = 0;
  written = 0;
  readonly #acknowledged = new Map<number, Tally>();
  #loops: Promise<void>[] = [];
  #isStopped = false;
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly name: string,
    private readonly writer: Requester,
    private readonly reader: Requester,
  ) {}

  async start(): Promise<void> {
    await this.#write();
    this.#loops = [this.#repeat(() => (this.#writing = this.#write())), this.#repeat(() => this.#read())];
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all(this.#loops);
  }

  async #repeat(job: () => Promise<void>): Promise<void> {
    while (!this.#isStopped) {
      await job().catch((error) => this.faults.push(String(error)));
      await sleep(300);
    }
  }

  async #write(): Promise<void> {
    const serials = Array.from({ length: LINES_PER_BULK }, () => this.written++);
    const now = new Date().toISOString();
    const lines = serials.flatMap((serial) => [
      { create: {} },
      { "@timestamp": now, serial, message: `line ${serial}` },
    ]);
    const { items } = succeeded(await this.writer("POST", `/${this.name}/_bulk?refresh=true`, lines));
    for (const [at, { create }] of items.entries()) {
      if (create.error) throw new Error(JSON.stringify(create));
      const { count, serials: sum } = this.#acknowledged.get(generationOf(create._index)) ?? { count: 0, serials: 0 };
      this.#acknowledged.set(generationOf(create._index), { count: count + 1, serials: sum + serials[at] });
    }
  }

  async #read(): Promise<void> {
    const places = succeeded(await this.reader("GET", `/_cat/shards/${this.name}?format=json&h=index,state,node`));
    const before = new Map(this.#acknowledged);
    const aggs = { by: { terms: { field: "_index", size: 1000 }, aggs: { serials: { sum: { field: "serial" } } } } };
    const path = `/${this.name}/_search?allow_partial_search_results=false`;
    const { aggregations } = succeeded(
      await this.reader("POST", path, { size: 0, query: { match: { message: "line" } }, aggs }),
    );
    // The search may have seen a bulk that was not acknowledged yet.
    await this.#writing.catch(() => {});
    this.searches++;

    const found = new Set<number>();
    for (const { key: index, doc_count: count, serials } of aggregations.by.buckets) {
      const generation = generationOf(index);
      if (found.has(generation)) throw new Error(`generation ${generation} was searched twice`);
      found.add(generation);
      const [least, most] = [before.get(generation)?.count ?? 0, this.#acknowledged.get(generation)!];
      if (count < least || count > most.count) throw new Error(`${index} has ${count}, not ${least} to ${most.count}`);
      if (count < most.count) continue;
      if (serials.value !== most.serials) throw new Error(`${index} has other lines than were written to it`);
      const place = places.find((each: Reply["body"]) => each.index === index && each.state === "STARTED");
      const tier = place?.node.includes("warm") ? "warm" : "hot";
      if (place) this.#note(generation, index.startsWith("partial-") ? `archived on ${tier}` : tier);
    }
    for (const generation of before.keys()) if (!found.has(generation)) this.#note(generation, "deleted");
  }

  #note(generation: number, stage: string): void {
    const stages = this.stages.get(generation) ?? [];
    if (stages.at(-1) !== stage) this.stages.set(generation, [...stages, stage]);
  }
}

function succeeded({ status, text, body }: Reply): Reply["body"] {
  if (status >= 300) throw new Error(`${status} ${text}`);
  return body;
}
