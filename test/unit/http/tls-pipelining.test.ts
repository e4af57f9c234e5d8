import { once } from "node:events";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { connect } from "node:tls";
import { listen } from "../../../node/http/http-server.js";
import { createAuthority } from "../../support/certificates.js";

const LIMITS = { maxConnections: 10, longHeaderConnections: 10, headersMillis: 60_000 };
const [REPLY_BYTES, BODY_BYTES] = [16_000_000, 300_000];

test("over TLS, a request that comes before the last reply has drained is served", async () => {
  const { cert, key, ca } = await (await createAuthority()).issue();
  const server = await listen("127.0.0.1", 0, LIMITS, (options, listener) =>
    createServer({ ...options, cert, key }, listener),
  );
  let onReplied!: () => void;
  const replied = new Promise<void>((resolve) => (onReplied = resolve));
  server.serve((request, response) => {
    if (request.method === "POST") return void buffer(request).then(({ length }) => response.end(`got ${length}`));
    response.end(Buffer.alloc(REPLY_BYTES));
    onReplied();
  });
  const socket = connect({ host: "127.0.0.1", port: server.port, ca, checkServerIdentity: () => undefined });
  try {
    await once(socket, "secureConnect");
    socket.write("GET / HTTP/1.1\r\n\r\n");
    await replied;
    socket.write(
      `POST / HTTP/1.1\r\nconnection: close\r\ncontent-length: ${BODY_BYTES}\r\n\r\n${"x".repeat(BODY_BYTES)}`,
    );
    expect((await buffer(socket)).subarray(-10).toString()).toBe(`got ${BODY_BYTES}`);
  } finally {
    socket.destroy();
    await server.close(0);
  }
});
