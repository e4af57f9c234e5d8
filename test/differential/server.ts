import type { Corpus } from "./corpus.js";
import { parse, stringify, type Json } from "./json.js";

const PATIENCE_MILLIS = 60_000;

/** One side of the comparison, and the index that the test keeps there. */
export class Server {
  constructor(
    private readonly url: string,
    private readonly index: string,
    private readonly settings: Json = {},
  ) {}

  /** Resolves with the status of each write. */
  async load({ settings, mappings, bulks }: Corpus): Promise<number[]> {
    await this.#send("PUT", "", [{ settings: { ...settings, ...this.settings }, mappings }]);
    const statuses: number[] = [];
    for (const bulk of bulks) {
      const { items } = await this.#send("POST", "/_bulk?refresh=true", bulk);
      statuses.push(...items.map((item: Json) => Object.values<Json>(item)[0].status));
    }
    return statuses;
  }

  async drop(): Promise<void> {
    await this.#send("DELETE", "?ignore_unavailable=true");
  }

  async search(requests: readonly Json[]): Promise<Json[]> {
    const lines = requests.flatMap((request) => [{ request_cache: false }, request]);
    try {
      return (await this.#send("POST", "/_msearch?max_concurrent_searches=4", lines)).responses;
    } catch (error) {
      // One request that cannot be parsed fails the whole batch.
      if (!(error instanceof Refusal)) throw error;
      if (requests.length === 1) return [error.response];
      const half = requests.length >> 1;
      return [...(await this.search(requests.slice(0, half))), ...(await this.search(requests.slice(half)))];
    }
  }

  async #send(method: string, path: string, lines?: readonly Json[]): Promise<Json> {
    const body = lines?.map((line) => `${stringify(line)}\n`).join("");
    const headers = { "content-type": "application/json", "accept-encoding": "identity" };
    const response = await fetch(`${this.url}/${this.index}${path}`, {
      method,
      headers,
      body,
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    const text = await response.text();
    if (!response.ok) throw new Refusal(`${method} ${response.url}: ${text}`, parse(text));
    return parse(text);
  }
}

class Refusal extends Error {
  constructor(
    message: string,
    readonly response: Json,
  ) {
    super(message);
  }
}
