import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";

/** The server answered, and refused. After any other error a request may or may not have taken effect. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof HttpError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Resolves when the head of the reply has come. `options.signal` also ends the reading of its body. */
export function send(url: URL, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    (url.protocol === "https:" ? https : http).request(url, options, resolve).on("error", reject).end(body);
  });
}

export async function readText(reply: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of reply as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new Error(`the reply is longer than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** The reply's whole lines as they arrive. */
export async function* readLines(reply: IncomingMessage, maxLength: number): AsyncGenerator<string> {
  let partial = "";
  for await (const text of reply.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    if (partial.length > maxLength) throw new Error(`a line of the reply is longer than ${maxLength} characters`);
    yield* lines;
  }
}

/** Runs `job` with a signal that is aborted after `millis`, and then fails with a message that says so. */
export async function within<Result>(millis: number, job: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), millis);
  try {
    return await job(deadline.signal);
  } catch (error) {
    throw deadline.signal.aborted ? new Error(`no answer within ${millis / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}
