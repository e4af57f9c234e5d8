// Runs in a pod. Sends each request that it reads, one JSON line each, as any client in the cluster would.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

async function send({ url, body, newConnection, ...options }) {
  const signal = AbortSignal.timeout(30_000);
  const client = url.startsWith("https:") ? https : http;
  const request = client.request(url, { ...options, signal, ...(newConnection && { agent: false }) }).end(body);
  const [response] = await once(request, "response");
  const certificate = newConnection ? response.socket.getPeerX509Certificate?.()?.toString() : undefined;
  return { status: response.statusCode, headers: response.headers, text: await text(response), certificate };
}

for await (const line of createInterface(process.stdin)) {
  const { id, request } = JSON.parse(line);
  send(request).then(
    (reply) => console.log(JSON.stringify({ id, reply })),
    (error) => console.log(JSON.stringify({ id, error: `${error.code}: ${error.message}` })),
  );
}
process.exit();
