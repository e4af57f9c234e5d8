// A load generator that costs next to nothing, since it shares the machine: every request is the same bytes, written
// to a plain socket, and of a reply only the head is looked at unless some item has failed.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** As the Elasticsearch clients have it. A later answer does not count. */
const PATIENCE_MILLIS = 30_000;
const MAX_CONNECTIONS = 4000;
const CREATED = Buffer.from('"status":201');

function countCreated(reply) {
  let count = 0;
  for (let at = reply.indexOf(CREATED); at >= 0; at = reply.indexOf(CREATED, at + 1)) count++;
  return count;
}

class Connection {
  #socket;
  #call;

  constructor(port, documents) {
    this.documents = documents;
    const onread = { buffer: Connection.#scratch, callback: (length, bytes) => this.#read(bytes.subarray(0, length)) };
    this.#socket = connect({ host: "127.0.0.1", port, noDelay: true, onread });
    this.#socket.on("error", () => undefined).on("close", () => this.#settle({ outcome: "reset", indexed: 0 }));
  }

  static #scratch = Buffer.allocUnsafe(256 * 1024);

  get isOpen() {
    return !this.#socket.destroyed;
  }

  /** Resolves once the request is written whole and its reply read. */
  async send(request) {
    const answered = new Promise((resolve) => (this.#call = { resolve, chunks: [], left: undefined }));
    const timer = setTimeout(() => this.close("timeout"), PATIENCE_MILLIS);
    await new Promise((resolve) => this.#socket.write(request, resolve));
    return answered.finally(() => clearTimeout(timer));
  }

  close(outcome) {
    this.#settle({ outcome, indexed: 0 });
    this.#socket.destroy();
  }

  #read(bytes) {
    const call = this.#call;
    if (!call) return;
    if (call.left !== undefined) call.left -= bytes.length;
    if (!call.isClean) call.chunks.push(Buffer.from(bytes));
    if (call.status === undefined) {
      const start = Buffer.concat(call.chunks);
      const head = start.toString("latin1", 0, 1024);
      const bodyAt = head.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4) return;
      call.status = head.slice(9, 12);
      call.left = bodyAt + Number(/content-length: *(\d+)/i.exec(head)[1]) - start.length;
      call.isClean = head.includes('"errors":false');
    }
    if (call.left > 0) return;
    const indexed = call.isClean ? this.documents : countCreated(Buffer.concat(call.chunks));
    const isMixed = call.status === "200" && indexed < this.documents;
    this.#settle({ outcome: isMixed ? "200 with failed items" : call.status, indexed });
  }

  #settle(result) {
    this.#call?.resolve(result);
    this.#call = undefined;
  }
}

export class Generator {
  #idle = [];
  #all = new Set();

  constructor(port, index, { body, documents }) {
    const head = `POST /${index}/_bulk HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/x-ndjson\r\n`;
    this.request = Buffer.concat([Buffer.from(`${head}content-length: ${body.length}\r\n\r\n`), body]);
    Object.assign(this, { port, documents });
  }

  /** Each connection sends its next bulk when the last is answered. */
  closedLoop(connections, seconds) {
    return this.#run(seconds, (send, isOver) =>
      Array.from({ length: connections }, async () => {
        while (!isOver()) if ((await send()) === 0) await sleep(10);
      }),
    );
  }

  /** Bulks leave on a schedule, whatever becomes of the earlier ones. */
  openLoop(documentsPerSecond, seconds) {
    return this.#run(seconds, async (send, isOver) => {
      const startedAt = performance.now();
      for (let sent = 0; !isOver(); await sleep(5)) {
        const due = ((performance.now() - startedAt) * documentsPerSecond) / 1000 / this.documents;
        for (; sent < due; sent++) void send();
      }
    });
  }

  /** Returns the documents acknowledged in each second, and how many requests came to each end. */
  async #run(seconds, drive) {
    const startedAt = performance.now();
    const perSecond = new Array(seconds).fill(0);
    const outcomes = {};
    const latencies = [];
    const second = () => Math.floor((performance.now() - startedAt) / 1000);
    const send = async () => {
      const sentAt = performance.now();
      const { outcome, indexed } = await this.#send();
      if (second() >= seconds) return indexed;
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      perSecond[second()] += indexed;
      if (indexed > 0) latencies.push(performance.now() - sentAt);
      return indexed;
    };
    drive(send, () => second() >= seconds);
    while (second() < seconds) await sleep(20);
    for (const connection of this.#all) connection.close("unfinished");
    this.#all.clear();
    this.#idle = [];
    return { perSecond, outcomes, latencies };
  }

  async #send() {
    while (this.#idle.length > 0 && !this.#idle.at(-1).isOpen) this.#all.delete(this.#idle.pop());
    if (this.#idle.length === 0 && this.#all.size >= MAX_CONNECTIONS) return { outcome: "no connection", indexed: 0 };
    const connection = this.#idle.pop() ?? new Connection(this.port, this.documents);
    this.#all.add(connection);
    const result = await connection.send(this.request);
    if (connection.isOpen) this.#idle.push(connection);
    else this.#all.delete(connection);
    return result;
  }
}
