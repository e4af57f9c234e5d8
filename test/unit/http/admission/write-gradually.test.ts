import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, get } from "node:https";
import { buffer } from "node:stream/consumers";
import { MIB } from "../../../../node/base/units.js";
import { Exchange } from "../../../../node/http/exchange.js";
import { listen } from "../../../../node/http/http-server.js";
import { createAuthority } from "../../../support/certificates.js";

const LIMITS = { maxConnections: 10, longHeaderConnections: 4, headersMillis: 60_000 };

test("over TLS, a large reply is encrypted no faster than it is read, and arrives whole", async () => {
  const { cert, key, ca } = await (await createAuthority()).issue();
  const pieces = [Buffer.from("head"), randomBytes(24 * MIB), Buffer.alloc(0), Buffer.from("tail")];
  const server = await listen("127.0.0.1", 0, LIMITS, (options, listener) =>
    createServer({ ...options, cert, key }, listener),
  );
  let sending!: ServerResponse;
  server.serve((request, response) => new Exchange(request, (sending = response)).respond({ rendered: pieces }));
  try {
    const [reply] = (await once(get(`https://127.0.0.1:${server.port}`, { ca }), "response")) as [IncomingMessage];
    expect(sending.writableLength).toBeLessThan(MIB);
    expect((await buffer(reply)).equals(Buffer.concat(pieces))).toBe(true);
  } finally {
    await server.close(0);
  }
});
