// One contestant: its connection, its process and the index housekeeping that the tracks share.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Connection } from "./http.mjs";
import { ProcessTree, directoryBytes } from "./usage.mjs";

const QUIET_CORES = 0.1; // a server using less than this has finished its background work

export class Server {
  indices = new Set();
  similarity = null;

  constructor(side, options) {
    this.side = side;
    this.options = options;
    this.urls = options[side].split(",");
    this.url = this.urls[0];
    this.connection = new Connection(this.url);
    this.process = options[`${side}Pid`] ? new ProcessTree(...options[`${side}Pid`]) : null;
    this.dataDir = options[`${side}Data`];
    if (this.dataDir) fs.readdirSync(this.dataDir);
  }

  json(method, path, body) {
    return this.connection.json(method, path, body);
  }

  async create(index, mappings, extraSettings = {}) {
    await this.drop(index);
    this.indices.add(index);
    const settings = {
      number_of_shards: this.options.shards,
      number_of_replicas: this.options.replicas,
      refresh_interval: "1s",
      "translog.durability": "request",
      "requests.cache.enable": false,
      ...(this.similarity && { "similarity.default.type": this.similarity }),
      ...extraSettings,
    };
    await this.json("PUT", `/${index}`, { settings: { index: settings }, mappings });
    if (this.options.replicas > 0) await this.json("GET", `/_cluster/health/${index}?wait_for_status=green`);
  }

  async drop(index) {
    await this.json("DELETE", `/${index}`).catch(() => {}); // if it stays, creating it fails loudly
    this.indices.delete(index);
  }

  /**
   * OpenSearch 3 leaves the factor k1 + 1 out of BM25; Elasticsearch keeps it. Scores a tiny index
   * by hand and switches to LegacyBM25 if that is what it takes to score as Elasticsearch does.
   */
  async alignScoring() {
    const index = "race-probe";
    const [k1, b, length, meanLength] = [1.2, 0.75, 3, 2];
    const expected = (Math.log(2) * (k1 + 1)) / (1 + k1 * (1 - b + (b * length) / meanLength));
    for (this.similarity of [null, "LegacyBM25"]) {
      try {
        await this.create(index, { properties: { t: { type: "text" } } }, { number_of_shards: 1 });
        await this.json("PUT", `/${index}/_doc/1`, { t: "net full of" });
        await this.json("PUT", `/${index}/_doc/2`, { t: "fish" });
        await this.json("POST", `/${index}/_refresh`);
        const { hits } = await this.json("POST", `/${index}/_search`, { query: { match: { t: "net" } } });
        if (Math.abs(hits.hits[0]._score - expected) < 1e-5) return this.similarity ?? "default";
      } catch {
        // The rows that need what failed here will report it.
      } finally {
        await this.drop(index);
      }
    }
    this.similarity = null;
    return "unverified";
  }

  /** Statistics of all copies, or nothing from a server that lacks the API. */
  async stats(index) {
    return (await this.json("GET", `/${index}/_stats`).catch(() => null))?._all?.total;
  }

  /**
   * Waits until no merge is reported and the process has gone quiet.
   * Returns the moment the quiet began, or null if it never did.
   */
  async settle(index) {
    const { quietMs, settleMs } = this.options;
    const deadline = performance.now() + settleMs;
    while (performance.now() < deadline) {
      const merging = async () => index && (await this.stats(index))?.merges?.current > 0;
      if (await merging()) {
        await sleep(100);
        continue;
      }
      const since = performance.now();
      const cpu = this.process?.cpuSeconds();
      await sleep(quietMs);
      const busy = this.process && this.process.cpuSeconds() - cpu > (QUIET_CORES * quietMs) / 1000;
      if (!busy && !(await merging())) return since;
    }
    return null;
  }

  async commit(index) {
    await this.json("POST", `/${index}/_refresh`);
    await this.json("POST", `/${index}/_flush`);
  }

  dataBytes() {
    return this.dataDir ? directoryBytes(this.dataDir) : null;
  }

  async close() {
    if (!this.options.keep) for (const index of this.indices) await this.drop(index);
    this.connection.close();
  }
}
