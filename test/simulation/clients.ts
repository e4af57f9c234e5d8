import { TrawlError } from "../../node/base/errors.js";
import type { JsonObject } from "../../node/base/json.js";
import type { IndexMetadata } from "../../node/cluster/cluster-state.js";
import { shardFor } from "../../node/cluster/routing.js";
import { runBulk } from "../../node/coordinator/documents/bulk.js";
import { getDocument } from "../../node/coordinator/documents/get-documents.js";
import { writeDocument } from "../../node/coordinator/documents/write-document.js";
import type { WriteOptions } from "../../node/coordinator/documents/write-shard.js";
import type { NodeServices } from "../../node/coordinator/node-services.js";
import { describeWrite, type ClientWrite, type Outcome, type Position } from "./checks/writes.js";
import type { SimulatedCluster } from "./simulated-cluster.js";
import type { SimulatedNode } from "./world/simulated-node.js";

export const INDEX_NAMES = ["orders", "events"];

const KINDS = ["index", "generated", "create", "update", "upsert", "touch", "delete", "swap"] as const;
const REFUSALS: Record<string, "conflict" | "missing" | "malformed" | undefined> = {
  version_conflict_engine_exception: "conflict",
  document_missing_exception: "missing",
  document_parsing_exception: "malformed",
  mapper_parsing_exception: "malformed",
};
const BURST_REQUESTS = 6;

/** A bulk's item, or the answer to a single write. */
interface Answer {
  readonly _id?: string;
  readonly _seq_no?: number;
  readonly _primary_term?: number;
  readonly _version?: number;
  readonly result?: string;
  readonly status?: number;
  readonly error?: { readonly type: string; readonly reason: string };
}

/** Concurrent users of the document API. They never retry, so each write may apply once at most. */
export class Clients {
  readonly writes: ClientWrite[] = [];
  /** Requests that have not been answered, to nodes that still run. */
  pending = 0;
  readonly #ids: string[];
  readonly #weights: ReadonlyMap<(typeof KINDS)[number], number>;
  readonly #bulkShare: number;
  readonly #newFieldShare: number;
  /** By index UUID and id: the last version that any client has seen, dirty reads included. */
  readonly #seen = new Map<string, Position>();

  constructor(private readonly cluster: SimulatedCluster) {
    const { random } = cluster.world;
    this.#ids = ["a", "b", "c", "d", "e", "f"].slice(0, random.int(2, 6));
    this.#weights = new Map(KINDS.map((kind) => [kind, random.pick(kind === "index" ? [1, 3] : [0, 1, 3])]));
    this.#bulkShare = random.pick([0, 0.2, 0.5]);
    this.#newFieldShare = random.pick([0, 0, 0.1, 0.4]);
  }

  /** Several requests within a few milliseconds, so that a fault at about this time finds some under way. */
  burst(): void {
    const { random, scheduler } = this.cluster.world;
    for (let i = 0; i < BURST_REQUESTS; i++) scheduler.after(10 * random.float() ** 2, () => void this.request());
  }

  async request(node = this.cluster.anyNode()): Promise<void> {
    const { random } = this.cluster.world;
    const name = random.pick([INDEX_NAMES[0], ...INDEX_NAMES]);
    const options: WriteOptions = {
      refresh: random.chance(0.9) ? "false" : random.pick(["true", "wait_for"] as const),
      waitForActiveShards: random.chance(0.9) ? undefined : random.pick(["all", "quorum"]),
      timeoutMillis: random.pick([300, 5000, 20_000]),
    };
    await this.#through(node, async (services) => {
      const { indices } = services.cluster.state;
      const index = indices.get(name) ?? indices.get(INDEX_NAMES[0]);
      if (!index) return;
      if (random.chance(0.15)) return this.#get(services, index);
      if (!random.chance(this.#bulkShare)) return this.#single(node!, services, index, this.#invent(index), options);
      const writes = Array.from({ length: random.int(2, 4) }, () => this.#invent(index));
      return this.#bulk(node!, services, index, writes, options);
    });
  }

  /** Indexes a document of that shard, and tells whether it was acknowledged. */
  async writeTo(index: IndexMetadata, shard: number, node = this.cluster.anyNode()): Promise<boolean> {
    let id = this.#ids.find((known) => shardFor(index, known, undefined) === shard);
    for (let n = 0; id === undefined; n++) if (shardFor(index, `x${n}`, undefined) === shard) id = `x${n}`;
    let write: ClientWrite | undefined;
    await this.#through(node, async (services) => {
      if (services.cluster.state.indices.get(index.name)?.uuid !== index.uuid) return;
      write = this.#record(index, "index", id, {});
      await this.#single(node!, services, index, write, {
        refresh: "false",
        waitForActiveShards: undefined,
        timeoutMillis: 10_000,
      });
    });
    return write?.outcome?.kind === "acknowledged";
  }

  async #through(node: SimulatedNode | undefined, job: (services: NodeServices) => Promise<void>): Promise<void> {
    this.pending++;
    await node?.run(job).catch((error: unknown) => this.cluster.complained(node, error));
    this.pending--;
  }

  #invent(index: IndexMetadata): ClientWrite {
    const { world } = this.cluster;
    const { random } = world;
    const kind = world.weighted(this.#weights);
    const id = random.pick(this.#ids);
    // Whichever type a new field gets first, the other is refused if it is text and the field a number.
    const field = `field${(this.writes.length >> 3) % 6}`;
    const fields = random.chance(this.#newFieldShare) ? { [field]: random.pick([7, "seven"]) } : {};
    if (kind === "generated") return this.#record(index, "index", undefined, fields);
    if (kind !== "swap") return this.#record(index, kind, id, fields);
    const expected = this.#seen.get(`${index.uuid}/${id}`);
    return this.#record(index, random.pick(["index", "update", "delete"] as const), id, fields, expected);
  }

  #record(
    { uuid }: IndexMetadata,
    kind: ClientWrite["kind"],
    id: string | undefined,
    extra: JsonObject,
    expected?: Position,
  ): ClientWrite {
    const number = this.writes.length;
    const fields = { write: number, trail: { [number]: 1 }, ...extra };
    const sentAt = this.cluster.world.scheduler.steps;
    const write = {
      number,
      indexUuid: uuid,
      kind,
      id,
      fields,
      expected,
      sentAt,
      answeredAt: Infinity,
      outcome: undefined,
    };
    this.writes.push(write);
    return write;
  }

  async #single(
    node: SimulatedNode,
    services: NodeServices,
    index: IndexMetadata,
    write: ClientWrite,
    options: WriteOptions,
  ): Promise<void> {
    const { process } = node;
    const modifiers = { ifSeqNo: write.expected?.seqNo, ifPrimaryTerm: write.expected?.primaryTerm };
    const action = { kind: actionOf(write), index: index.name, id: write.id, routing: undefined, modifiers };
    const answer = await writeDocument(services, action, Buffer.from(bodyOf(write)), options).then(
      ({ json }) => JSON.parse(json) as Answer,
      (thrown: unknown): Answer => {
        const { status, type, message } = TrawlError.from(thrown);
        if (process?.isAlive) this.cluster.complained(node, thrown);
        return { status, error: { type, reason: message } };
      },
    );
    if (process?.isAlive) this.#answered(node, index, write, answer);
  }

  async #bulk(
    node: SimulatedNode,
    services: NodeServices,
    index: IndexMetadata,
    writes: readonly ClientWrite[],
    options: WriteOptions,
  ): Promise<void> {
    const { process } = node;
    const lines = writes.flatMap((write) => {
      const parameters = {
        _id: write.id,
        if_seq_no: write.expected?.seqNo,
        if_primary_term: write.expected?.primaryTerm,
      };
      const line = JSON.stringify({ [actionOf(write)]: parameters });
      return write.kind === "delete" ? line : [line, bodyOf(write)];
    });
    const defaults = { index: index.name, routing: undefined, modifiers: {} };
    const reply = await runBulk(services, Buffer.from(`${lines.join("\n")}\n`), defaults, options);
    const { items } = JSON.parse(Buffer.from(reply).toString()) as { items: Record<string, Answer>[] };
    if (process?.isAlive) writes.forEach((write, i) => this.#answered(node, index, write, items[i][actionOf(write)]));
  }

  #answered(node: SimulatedNode, index: IndexMetadata, write: ClientWrite, answer: Answer): void {
    const { world, ledger } = this.cluster;
    const outcome = (write.outcome = outcomeOf(answer));
    write.answeredAt = world.scheduler.steps;
    world.trace.note(
      node.name,
      `answers ${write.number} ${answer.result ?? answer.error?.type}`,
      () => `${index.name} ${describeWrite(write)} ${answer.error?.reason ?? ""}`,
    );
    if (outcome?.kind !== "acknowledged") return;
    if (write.id === undefined) this.#ids[this.#ids.length - 1] = write.id = answer._id!;
    this.#seen.set(`${index.uuid}/${write.id}`, outcome);
    const key = `${index.uuid}/${shardFor(index, write.id, undefined)}`;
    ledger.makePermanent(key, outcome, "an acknowledged write is synced on every in-sync copy");
  }

  /** What it returns is judged where it is served. */
  async #get(services: NodeServices, index: IndexMetadata): Promise<void> {
    const id = this.cluster.world.random.pick(this.#ids);
    const address = { index: index.name, id, routing: undefined, version: undefined };
    const { document } = await getDocument(services, address, {
      realtime: true,
      refresh: false,
      preference: undefined,
    });
    if (document) this.#seen.set(`${index.uuid}/${id}`, document);
  }
}

function actionOf({ kind }: ClientWrite): "index" | "create" | "update" | "delete" {
  return kind === "upsert" || kind === "touch" ? "update" : kind;
}

function bodyOf({ kind, fields }: ClientWrite): string {
  if (kind === "delete") return "";
  if (kind === "touch") return JSON.stringify({ doc: {} });
  return JSON.stringify(
    kind === "index" || kind === "create" ? fields : { doc: fields, doc_as_upsert: kind === "upsert" },
  );
}

function outcomeOf({ result, error, _seq_no, _primary_term, _version }: Answer): Outcome | undefined {
  if (result) return { kind: "acknowledged", result, seqNo: _seq_no!, primaryTerm: _primary_term!, version: _version! };
  const reason = REFUSALS[error!.type];
  return reason && { kind: "refused", reason };
}
