import { setTimeout as sleep } from "node:timers/promises";
import { parseJson, stringifyKeepingReals, type JsonObject } from "../../base/json.js";
import type { Answer, Connection } from "../client/connection.js";
import { MAX_RETRIES, refusalOf, retryDelay } from "../client/refusals.js";
import { UsageError } from "../usage-error.js";

const BUSY = [429, 502, 503, 504];
/** How a server says that it has no such API, or nothing of that kind. */
const ABSENT = [400, 404, 405];

/** A path from literal parts and names, which stay one part each whatever they hold. */
export function path(literals: TemplateStringsArray, ...names: (string | number)[]): string {
  const dots = names.find((name) => name === "." || name === "..");
  if (dots !== undefined) throw new UsageError(`[${dots}] cannot be part of a URL`);
  return String.raw(literals, ...names.map(encodeURIComponent));
}

/** One end of a migration. Each request can be repeated without harm, and is while the cluster is busy. */
export class Cluster {
  constructor(readonly connection: Connection) {}

  async send(method: string, url: string, body?: JsonObject | Uint8Array): Promise<Answer> {
    const payload = body === undefined || body instanceof Uint8Array ? body : stringifyKeepingReals(body);
    for (let retry = 0; ; retry++) {
      const answer = await this.connection.send(method, url, payload, "application/json");
      if (!BUSY.includes(answer.status) || retry === MAX_RETRIES) return answer;
      await sleep(retryDelay(retry));
    }
  }

  async bytes(method: string, url: string, body?: JsonObject): Promise<Buffer> {
    return this.#checked(method, url, await this.send(method, url, body));
  }

  async json<Reply = JsonObject>(method: string, url: string, body?: JsonObject): Promise<Reply> {
    return parseJson(await this.bytes(method, url, body)) as Reply;
  }

  async find<Reply = JsonObject>(url: string): Promise<Reply | undefined> {
    const answer = await this.send("GET", url);
    return ABSENT.includes(answer.status) ? undefined : (parseJson(this.#checked("GET", url, answer)) as Reply);
  }

  async count(index: string): Promise<number> {
    // A user who may only read goes by the last periodic refresh.
    await this.send("POST", path`/${index}/_refresh`);
    const { count, _shards } = await this.json<{ count: number; _shards: { total: number; successful: number } }>(
      "GET",
      path`/${index}/_count`,
    );
    if (_shards.successful === _shards.total) return count;
    throw new UsageError(`some shards of [${index}] at ${this.connection.url} do not answer`);
  }

  #checked(method: string, url: string, answer: Answer): Buffer {
    const refusal = refusalOf(answer) ?? (answer.isJson ? undefined : "the answer is not JSON");
    if (refusal === undefined) return answer.body;
    throw new UsageError(`${method} ${this.connection.url}${url} answered ${answer.status}: ${refusal}`);
  }
}
