// A minimal keep-alive HTTP/1.1 client. It shares the processor with the servers, so it does as
// little as it can: the clock runs from the write to the last byte, and parsing is left for later.
import { once } from "node:events";
import net from "node:net";

const TIMEOUT_MS = 600_000;
const MAX_IDLE_MS = 2000; // reconnect off the clock rather than race a server's idle timeout
const EMPTY = Buffer.alloc(0);

/** Collects one response, framed by content-length or by chunks. */
class Reader {
  pending = EMPTY;
  parts = [];
  remaining = 0;
  status = 0;

  /** Returns true once the response is complete. */
  push(data) {
    if (this.pending.length) data = Buffer.concat([this.pending, data]);
    this.pending = EMPTY;
    for (;;) {
      if (this.remaining) {
        const part = data.subarray(0, this.remaining);
        this.parts.push(part);
        this.remaining -= part.length;
        data = data.subarray(part.length);
        if (this.remaining) return false;
      }
      if (this.status && !this.chunked) return true;
      const delimiter = this.status ? "\r\n" : "\r\n\r\n";
      const end = data.indexOf(delimiter);
      if (end < 0) {
        this.pending = data;
        return false;
      }
      const text = data.latin1Slice(0, end);
      data = data.subarray(end + delimiter.length);
      if (!this.status) {
        this.status = Number(text.slice(9, 12));
        if (!this.status) throw new Error("not an HTTP response");
        this.chunked = /^transfer-encoding: *chunked/im.test(text);
        this.remaining = Number(/^content-length: *(\d+)/im.exec(text)?.[1] ?? 0);
      } else if (text === "") {
        if (this.lastChunk) return true;
      } else if (!this.lastChunk) {
        this.remaining = parseInt(text, 16);
        this.lastChunk = this.remaining === 0;
      }
    }
  }
}

export class Connection {
  constructor(url) {
    this.url = new URL(url);
  }

  async #open() {
    this.close();
    const socket = net.connect({ host: this.url.hostname, port: this.url.port || 80, noDelay: true });
    const fail = (error) => {
      if (this.socket === socket) this.call?.reject(error);
    };
    this.socket = socket;
    socket.on("error", fail).on("close", () => fail(new Error("connection closed")));
    socket.setTimeout(TIMEOUT_MS, () => socket.destroy(new Error("timed out")));
    socket.on("data", (data) => {
      try {
        if (this.call?.reader.push(data)) this.call.resolve(performance.now());
      } catch (error) {
        socket.destroy(error);
      }
    });
    await once(socket, "connect");
  }

  /** Resolves to { ms, body: Buffer }; a status outside 2xx throws. Buffers are sent as NDJSON. */
  async send(method, path, body) {
    if (!this.socket?.writable || performance.now() - this.lastUsed > MAX_IDLE_MS) await this.#open();
    const raw = Buffer.isBuffer(body);
    const payload = raw ? body : body === undefined ? EMPTY : Buffer.from(JSON.stringify(body));
    const head =
      `${method} ${path} HTTP/1.1\r\nhost: ${this.url.host}\r\n` +
      `content-type: application/${raw ? "x-ndjson" : "json"}\r\ncontent-length: ${payload.length}\r\n\r\n`;
    const reader = new Reader();
    const done = new Promise((resolve, reject) => {
      this.call = { reader, resolve, reject };
    });
    const start = performance.now();
    this.socket.cork();
    this.socket.write(head);
    this.socket.write(payload);
    this.socket.uncork();
    try {
      this.lastUsed = await done;
    } finally {
      this.call = null;
    }
    const reply = reader.parts.length === 1 ? reader.parts[0] : Buffer.concat(reader.parts);
    if (reader.status >= 300) throw new Error(`${method} ${path}: ${reader.status} ${reply.toString("utf8", 0, 300)}`);
    return { ms: this.lastUsed - start, body: reply };
  }

  async json(method, path, body) {
    return JSON.parse((await this.send(method, path, body)).body);
  }

  close() {
    this.socket?.destroy();
    this.socket = null;
  }
}

/** Runs job(connection, i) for each i below count over `width` connections to one URL or spread over a list; stops at the first error. */
export async function inParallel(url, width, count, job) {
  let next = 0;
  let failure;
  const urls = [url].flat();
  await Promise.all(
    Array.from({ length: width }, async (_, position) => {
      const connection = new Connection(urls[position % urls.length]);
      try {
        while (next < count && !failure) await job(connection, next++);
      } catch (error) {
        failure ??= error;
      }
      connection.close();
    }),
  );
  if (failure) throw failure;
}
