import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent as PlainAgent, request as plainRequest, type IncomingMessage } from "node:http";
import { Agent as SecureAgent, request as secureRequest } from "node:https";
import { TrawlError } from "../../base/errors.js";
import { isObject, parseJson, stringifyJson, type Json } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { apiKeyProblem, remoteDefinition, type RemoteDefinition } from "../../cluster/settings/remote-settings.js";
import { withTimeout } from "../../cluster/waiting.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { LEADER_PATH, readLeaderIndex, readListing, readShardAnswer } from "./protocol.js";
import type { LeaderIndex, Listed, ShardAnswer, ShardAsk } from "./protocol.js";

/** One batch is sent whole, and may hold a document as large as the largest request. */
const MAX_ANSWER_BYTES = 1024 * MIB;
const METADATA_MILLIS = 15_000;
/** Of silence on the socket. It is longer than any wait on the leader's side. */
const SILENCE_MILLIS = 30_000;
const SHARD_MILLIS = 10 * 60_000;
/** Shorter than a node keeps an idle connection open. */
const IDLE_SOCKET_MILLIS = 4000;
const MAX_REASON_LENGTH = 1000;
const AGENT = { keepAlive: true, maxFreeSockets: 64, timeout: IDLE_SOCKET_MILLIS };

type Host = Pick<NodeServices, "cluster" | "settings" | "clock" | "memory">;

interface Call {
  readonly remote: string;
  readonly path: string;
  readonly body?: object;
  readonly timeoutMillis: number;
  readonly signal: AbortSignal | undefined;
}

function noSuchRemote(name: string): TrawlError {
  return new TrawlError(404, "no_such_remote_cluster_exception", `no such remote cluster: [${name}]`);
}

/** Calls the leader's routes of other clusters. It follows no redirect, so a key goes only to the configured URL. */
export class RemoteClusters {
  readonly #plain = new PlainAgent(AGENT);
  /** It pools connections by their authorities too. */
  readonly #secure = new SecureAgent(AGENT);

  constructor(private readonly host: Host) {}

  list(remote: string, signal?: AbortSignal): Promise<Listed[]> {
    const call = { remote, path: "", timeoutMillis: METADATA_MILLIS, signal };
    return this.#call(call, (body) => readListing(parseJson(body)));
  }

  /** The leader's node first waits for that version of its cluster state. */
  describe(remote: string, index: string, stateVersion = 0, signal?: AbortSignal): Promise<LeaderIndex> {
    const path = `/${encodeURIComponent(index)}?state_version=${stateVersion}`;
    return this.#call({ remote, path, timeoutMillis: METADATA_MILLIS, signal }, (body) =>
      readLeaderIndex(parseJson(body)),
    );
  }

  /** The answer is charged to the ledger until `use` has settled. */
  readShard<Result>(
    { remote, index, shard }: { readonly remote: string; readonly index: string; readonly shard: number },
    ask: ShardAsk,
    signal: AbortSignal,
    use: (answer: ShardAnswer) => Result | Promise<Result>,
  ): Promise<Result> {
    const path = `/${encodeURIComponent(index)}/shards/${shard}`;
    return this.#call({ remote, path, body: ask, timeoutMillis: SHARD_MILLIS, signal }, (body) =>
      use(readShardAnswer(body)),
    );
  }

  forget(remote: string, index: string, uuid: string): Promise<void> {
    const path = `/${encodeURIComponent(index)}/forget`;
    return this.#call(
      { remote, path, body: { uuid }, timeoutMillis: METADATA_MILLIS, signal: undefined },
      () => undefined,
    );
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }

  async #call<Result>(call: Call, use: (body: Buffer) => Result | Promise<Result>): Promise<Result> {
    const { cluster, settings, clock, memory } = this.host;
    const definition = remoteDefinition(cluster.state, settings, call.remote);
    if (!definition) throw noSuchRemote(call.remote);
    const room = memory.reserve("replies", 0, `an answer of remote cluster [${call.remote}]`);
    try {
      const body = await withTimeout(clock, call.timeoutMillis, (late) =>
        whileEither(late, call.signal, (signal) =>
          this.#exchange(definition, call, signal, (bytes) => room.grow(bytes)),
        ),
      ).catch((error: unknown) => {
        if (error instanceof TrawlError) throw error;
        const { message, code } = error as NodeJS.ErrnoException;
        const reason = `remote cluster [${call.remote}] cannot be reached: ${message || code}`;
        throw new TrawlError(503, "connect_transport_exception", reason);
      });
      return await use(body);
    } finally {
      room.release();
    }
  }

  async #exchange(
    remote: RemoteDefinition,
    { path, body }: Call,
    signal: AbortSignal,
    charge: (bytes: number) => void,
  ): Promise<Buffer> {
    const url = new URL(remote.url.replace(/\/$/, "") + LEADER_PATH + path);
    const key = await apiKeyOf(remote);
    const ca =
      remote.authoritiesFile === undefined ? remote.authorities : await readFile(remote.authoritiesFile, "utf8");
    const headers = {
      ...(key && { authorization: `ApiKey ${key}` }),
      ...(body && { "content-type": "application/json" }),
    };
    const options = { method: body ? "POST" : "GET", headers, signal };
    const request =
      url.protocol === "https:"
        ? secureRequest(url, { ...options, agent: this.#secure, ca, rejectUnauthorized: true })
        : plainRequest(url, { ...options, agent: this.#plain });
    request.setTimeout(SILENCE_MILLIS, () => request.destroy(new Error(`it was silent for [${SILENCE_MILLIS}ms]`)));
    // An error after the response has begun ends the reading of its body too.
    request.on("error", () => undefined).end(body && stringifyJson(body as Json));
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const pieces: Buffer[] = [];
    let length = 0;
    for await (const piece of response as AsyncIterable<Buffer>) {
      if ((length += piece.length) > MAX_ANSWER_BYTES) throw new Error("its answer is too large");
      charge(2 * piece.length);
      pieces.push(piece);
    }
    if (response.statusCode === 200) return Buffer.concat(pieces);
    throw refusal(remote.name, response.statusCode ?? 0, Buffer.concat(pieces), key);
  }
}

/** `AbortSignal.any` would leave something behind on a long-lived signal for each call. */
async function whileEither<Result>(
  first: AbortSignal,
  second: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  second?.throwIfAborted();
  const either = new AbortController();
  const abort = (): void => either.abort();
  first.addEventListener("abort", abort);
  second?.addEventListener("abort", abort);
  try {
    return await work(either.signal);
  } finally {
    second?.removeEventListener("abort", abort);
  }
}

/** A file is read for each request, so that a mounted Secret can be replaced. */
async function apiKeyOf({ apiKey, apiKeyFile }: RemoteDefinition): Promise<string | undefined> {
  if (apiKeyFile === undefined) return apiKey;
  const key = (await readFile(apiKeyFile, "utf8")).trim();
  const problem = apiKeyProblem(key);
  if (problem !== undefined) throw new Error(`the contents of [${apiKeyFile}] ${problem}`);
  return key;
}

/** The leader's own error, if it sent one. Its 401 becomes a 403, or a client would doubt its own credentials. */
function refusal(remote: string, status: number, body: Buffer, key: string | undefined): TrawlError {
  let json: Json | undefined;
  try {
    json = parseJson(body);
  } catch {
    // A proxy has answered.
  }
  const error = isObject(json) ? json.error : undefined;
  if (status < 400 || !isObject(error) || typeof error.type !== "string" || typeof error.reason !== "string") {
    const reason = `remote cluster [${remote}] answered [${status}], and not as a Trawl leader of this version would`;
    return new TrawlError(502, "remote_transport_exception", reason);
  }
  const safe = (text: string): string => (key ? text.replaceAll(key, "[key]") : text).slice(0, MAX_REASON_LENGTH);
  return new TrawlError(
    status === 401 ? 403 : status,
    safe(error.type),
    `remote cluster [${remote}]: ${safe(error.reason)}`,
  );
}
