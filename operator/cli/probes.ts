import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { Registry } from "prom-client";

/** Serves `/livez`, `/readyz` and `/metrics`. A standby is ready too, or a new version could never replace the leader. */
export async function serveProbes(port: number, registry: Registry, isReady: () => boolean): Promise<Server> {
  const server = createServer((request, response) => {
    const reply = (status: number, text: string, type = "text/plain"): void =>
      void response.writeHead(status, { "content-type": type }).end(text);
    switch (request.url?.split("?")[0]) {
      case "/livez":
        return reply(200, "alive\n");
      case "/readyz":
        return isReady() ? reply(200, "ready\n") : reply(503, "has not read its Lease yet\n");
      case "/metrics":
        return void registry.metrics().then(
          (text) => reply(200, text, registry.contentType),
          (error: unknown) => reply(500, `${String(error)}\n`),
        );
      default:
        return reply(404, "the paths are /livez, /readyz and /metrics\n");
    }
  });
  await once(server.listen(port), "listening");
  return server;
}
