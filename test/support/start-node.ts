import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage, type RequestOptions } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { serve } from "./serve.mjs";

export { TRAWL } from "./serve.mjs";

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** The parsed text, if it is JSON. Tests reach into it freely, so it has the type that `JSON.parse` gives. */
  readonly body: ReturnType<typeof JSON.parse>;
}

export interface TestNode {
  readonly url: string;
  readonly data: string;
  readonly pid: number;
  /** The lines logged so far. */
  readonly log: readonly string[];
  /** A string or bytes go as they are, an array as NDJSON, anything else as JSON. */
  request(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply>;
  /** SIGTERM; resolves with the exit code. The data stays, for a restart. */
  stop(): Promise<number | null>;
  /** SIGKILL. The data stays. */
  kill(): Promise<void>;
}

const scratchDirectories: string[] = [];
const running = new Set<TestNode>();

/** A directory that is removed after the test file. */
export function scratchDirectory(): string {
  const path = mkdtempSync(join(tmpdir(), "trawl-test-"));
  scratchDirectories.push(path);
  return path;
}

// Outside jest there is no such hook, and the caller cleans up.
globalThis.afterAll?.(async () => {
  for (const node of running) await node.kill();
  for (const path of scratchDirectories) rmSync(path, { recursive: true, force: true });
});

export function encode(body: unknown): string | Uint8Array {
  if (typeof body === "string" || ArrayBuffer.isView(body)) return body as string | Uint8Array;
  return Array.isArray(body) ? body.map((line) => `${JSON.stringify(line)}\n`).join("") : JSON.stringify(body);
}

export async function send(
  url: string,
  method: string,
  path: string,
  body: unknown,
  extra = {},
  options: RequestOptions = {},
): Promise<Reply> {
  const payload = body === undefined ? undefined : encode(body);
  const length = "transfer-encoding" in extra ? {} : { "content-length": Buffer.byteLength(payload ?? "") };
  const headers = { ...(payload !== undefined && { "content-type": "application/json", ...length }), ...extra };
  const request = httpRequest(url, { ...options, method, path, headers }).end(payload);
  const [response] = (await once(request, "response")) as [IncomingMessage];
  const answer = await text(response);
  const isJson = answer !== "" && response.headers["content-type"]?.includes("json");
  return {
    status: response.statusCode ?? 0,
    headers: response.headers,
    text: answer,
    body: isJson ? JSON.parse(answer) : undefined,
  };
}

/** A real node from dist/, on a free port. Any still running after the test file are killed. */
export async function startNode(
  options: { data?: string; settings?: Record<string, string>; command?: string[] } = {},
): Promise<TestNode> {
  const data = options.data ?? scratchDirectory();
  const { url, pid, log, end: endProcess } = await serve({ ...options, data });
  const end = (signal: NodeJS.Signals): Promise<number | null> => {
    running.delete(node);
    return endProcess(signal);
  };
  const node: TestNode = {
    url,
    data,
    pid,
    log,
    request: (method, path, body, headers) => send(url, method, path, body, headers),
    stop: () => end("SIGTERM"),
    kill: async () => void (await end("SIGKILL")),
  };
  running.add(node);
  return node;
}
