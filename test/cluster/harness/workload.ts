import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient, Endpoint } from "../../support/cluster-client.js";
import { eventually } from "../../support/eventually.js";
import type { Reply } from "../../support/start-node.js";
import { Ledger, type Insert } from "./ledger.js";
import { readIdenticalCopies } from "./read-copies.js";
import type { Attempt } from "./register-history.js";

export interface WorkloadOptions {
  /** Added to the index's settings. It has two shards and one replica unless they say otherwise. */
  readonly settings?: Record<string, string | number>;
  /** The `timeout` of each write. */
  readonly timeout?: string;
  /** Between one client's requests. */
  readonly pauseMillis?: number;
}

interface Client {
  readonly name: string;
  readonly step: (endpoint: Endpoint) => Promise<void>;
  readonly succeededAt: number[];
  busyWith?: Endpoint;
}

const PAUSE_MILLIS = 20;
const DOCUMENTS_PER_BULK = 8;
const SERIALS_PER_MARKED_DOCUMENT = 200;
const REGISTER = "register";
const MAPPINGS = { dynamic: false, properties: { serial: { type: "long" }, text: { type: "text" } } };

const versionIn = (result: Reply["body"]) => ({ seqNo: result._seq_no, term: result._primary_term });

function succeeded(reply: Reply): Reply["body"] {
  if (reply.status >= 300) throw new Error(`${reply.status} ${reply.text}`);
  return reply.body;
}

/** Clients that write and search without end, each one request at a time. None repeats a request that failed. */
export class Workload {
  readonly ledger = new Ledger();
  /** Every request that did not succeed. Losing a compare-and-set to another client is a success. */
  readonly failures: string[] = [];
  readonly #clients: Client[];
  readonly #inRotation: Set<Endpoint>;
  readonly #timeout: string;
  readonly #pauseMillis: number;
  readonly #deletable: Insert[] = [];
  #loops: Promise<void>[] = [];
  #stopped = false;
  #serial = 0;

  private constructor(
    private readonly cluster: ClusterClient,
    readonly index: string,
    { timeout = "1m", pauseMillis = PAUSE_MILLIS }: WorkloadOptions,
  ) {
    this.#timeout = `timeout=${timeout}`;
    this.#pauseMillis = pauseMillis;
    this.#inRotation = new Set(cluster.endpoints);
    const steps: Record<string, Client["step"]> = {
      "own ids": (endpoint) => this.#insert(endpoint, (serial) => ({ create: { _id: `own-${serial}` } })),
      "generated ids": (endpoint) => this.#insert(endpoint, () => ({ index: {} })),
      deletes: (endpoint) => this.#delete(endpoint),
      "updates A": (endpoint) => this.#update(endpoint),
      "updates B": (endpoint) => this.#update(endpoint),
      "compare-and-set A": (endpoint) => this.#compareAndSet(endpoint),
      "compare-and-set B": (endpoint) => this.#compareAndSet(endpoint),
      "compare-and-set C": (endpoint) => this.#compareAndSet(endpoint),
      searches: (endpoint) => this.#search(endpoint),
    };
    this.#clients = Object.entries(steps).map(([name, step]) => ({ name, step, succeededAt: [] }));
  }

  /** Creates the index, and resolves when every client is under way. */
  static async start(cluster: ClusterClient, index: string, options: WorkloadOptions = {}): Promise<Workload> {
    const settings = { number_of_shards: 2, number_of_replicas: 1, max_result_window: 1_000_000, ...options.settings };
    await cluster.ok("PUT", `/${index}`, { settings, mappings: MAPPINGS });
    await cluster.green();
    const workload = new Workload(cluster, index, options);
    const created = await cluster.ok("PUT", `/${index}/_doc/${REGISTER}`, { value: -1 });
    workload.ledger.registers.set(REGISTER, { first: { value: -1, ...versionIn(created) }, attempts: [] });
    workload.#loops = workload.#clients.map((client, i) => workload.#run(client, i));
    running.add(workload);
    await workload.progress();
    return workload;
  }

  /** Waits until every client has succeeded a few more times. */
  async progress(times = 5): Promise<void> {
    const before = this.#clients.map((client) => client.succeededAt.length);
    await eventually(() => {
      const stuck = this.#clients.filter((client, i) => client.succeededAt.length < before[i] + times);
      if (stuck.length === 0) return;
      throw new Error(`stuck: ${stuck.map(({ name }) => name).join(", ")}\n${this.failures.slice(-5).join("\n")}`);
    }, PAUSE_MILLIS);
  }

  /** Sends nothing to an endpoint while `action` runs, as a load balancer does for a node that is to stop. */
  async avoiding(name: string, action: () => Promise<void>): Promise<void> {
    const endpoint = this.cluster.endpoints.find((each) => each.name === name);
    if (!endpoint) return action();
    this.#inRotation.delete(endpoint);
    while (this.#clients.some((client) => client.busyWith === endpoint)) await sleep(PAUSE_MILLIS);
    await action();
    this.#inRotation.add(endpoint);
  }

  /** The serial number for a new document. Until it is acknowledged, it may be stored once or not at all. */
  newInsert(): number {
    this.ledger.inserts.set(this.#serial, {});
    return this.#serial++;
  }

  /** The longest that any writing client went without an acknowledgement, among waits that ended after `since`. */
  longestWriteGapMillis(since: number): number {
    const writers = this.#clients.filter((client) => client.name !== "searches");
    const gaps = writers.flatMap(({ succeededAt: times }) =>
      times.slice(1).map((at, i) => (at > since ? at - times[i] : 0)),
    );
    return gaps.reduce((longest, gap) => Math.max(longest, gap), 0);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    running.delete(this);
    await Promise.all(this.#loops);
  }

  /** Stops, waits for green, and throws unless all copies are identical and hold what clients were promised. */
  async verify(): Promise<void> {
    await this.stop();
    await this.cluster.green();
    const faults = this.ledger.faults(await readIdenticalCopies(this.cluster, this.index));
    if (faults.length > 0)
      throw new Error(`${faults.length} faults in [${this.index}]:\n${faults.slice(0, 20).join("\n")}`);
  }

  async #run(client: Client, firstTurn: number): Promise<void> {
    for (let turn = firstTurn; !this.#stopped; turn++) {
      const endpoint = (client.busyWith = [...this.#inRotation][turn % this.#inRotation.size]);
      try {
        await client.step(endpoint);
        client.succeededAt.push(performance.now());
      } catch (error) {
        this.failures.push(`${new Date().toISOString()} ${client.name} through ${endpoint.name}: ${String(error)}`);
      }
      client.busyWith = undefined;
      await sleep(this.#pauseMillis);
    }
  }

  async #insert(endpoint: Endpoint, action: (serial: number) => object): Promise<void> {
    const serials = Array.from({ length: DOCUMENTS_PER_BULK }, () => this.newInsert());
    const lines = serials.flatMap((serial) => [action(serial), { serial, text: `haul number ${serial}` }]);
    const { items } = succeeded(await endpoint.request("POST", `/${this.index}/_bulk?${this.#timeout}`, lines));
    const results: Reply["body"][] = items.map((item: object) => Object.values(item)[0]);
    for (const [i, result] of results.entries()) {
      if (result.error) continue;
      const insert = this.ledger.inserts.get(serials[i])!;
      insert.stored = { id: result._id, ...versionIn(result) };
      if (i === 0) this.#deletable.push(insert);
    }
    const failed = results.find((result) => result.result !== "created");
    if (failed) throw new Error(JSON.stringify(failed));
  }

  async #delete(endpoint: Endpoint): Promise<void> {
    while (this.#deletable.length === 0) {
      if (this.#stopped) return;
      await this.#insert(endpoint, () => ({ index: {} }));
    }
    // The newest, so that a delete follows its insert closely.
    const insert = this.#deletable.pop()!;
    insert.deletion = "unknown";
    const reply = await endpoint.request("DELETE", `/${this.index}/_doc/${insert.stored!.id}?${this.#timeout}`);
    // It was not there, though nothing deleted it: the check at the end reports it as lost.
    if (reply.body?.result === "not_found") insert.deletion = undefined;
    succeeded(reply);
    insert.deletion = "acknowledged";
  }

  async #update(endpoint: Endpoint): Promise<void> {
    const mark = this.#serial++;
    const id = `marked-${Math.floor(mark / SERIALS_PER_MARKED_DOCUMENT)}`;
    if (!this.ledger.marks.has(id)) this.ledger.marks.set(id, []);
    // Without detect_noop, an update that is applied twice raises the version twice.
    const body = { doc: { marks: { [mark]: true } }, doc_as_upsert: true, detect_noop: false };
    succeeded(await endpoint.request("POST", `/${this.index}/_update/${id}?${this.#timeout}`, body));
    this.ledger.marks.get(id)!.push(String(mark));
  }

  async #compareAndSet(endpoint: Endpoint): Promise<void> {
    const path = `/${this.index}/_doc/${REGISTER}`;
    const found = succeeded(await endpoint.request("GET", path));
    const read = { value: found._source.value, ...versionIn(found) };
    const [value, startedAt] = [this.#serial++, performance.now()];
    let outcome: Attempt["outcome"] = "unknown";
    try {
      const condition = `if_seq_no=${read.seqNo}&if_primary_term=${read.term}`;
      const reply = await endpoint.request("PUT", `${path}?${condition}&${this.#timeout}`, { value });
      outcome = reply.status === 409 ? "conflict" : versionIn(succeeded(reply));
    } finally {
      this.ledger.registers
        .get(REGISTER)!
        .attempts.push({ read, value, startedAt, endedAt: performance.now(), outcome });
    }
  }

  async #search(endpoint: Endpoint): Promise<void> {
    const body = { query: { match: { text: "haul" } }, size: 3, aggs: { newest: { max: { field: "serial" } } } };
    const { _shards: shards, timed_out } = succeeded(await endpoint.request("POST", `/${this.index}/_search`, body));
    if (shards.successful !== shards.total || timed_out) throw new Error(`partial results: ${JSON.stringify(shards)}`);
  }
}

const running = new Set<Workload>();

// A test that failed halfway must not leave its clients running. Their last requests end when the cluster does.
globalThis.afterEach?.(() => {
  for (const workload of running) void workload.stop();
});
