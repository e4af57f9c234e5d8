import { readFileSync } from "node:fs";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { clientAuthorization, PASSWORD_VARIABLE } from "../admin-password.js";
import { UsageError } from "../usage-error.js";

export interface ConnectionOptions {
  readonly url: string;
  readonly user?: string;
  readonly caFile?: string;
}

const SILENCE_MILLIS = 300_000;

/** Secrets come from the environment, as arguments show in `ps`. */
function authorization(user: string | undefined): { authorization?: string } {
  const { TRAWL_PASSWORD: password, TRAWL_API_KEY: key } = process.env;
  if (user !== undefined) {
    if (!password) throw new UsageError("--user needs its password in TRAWL_PASSWORD");
    return clientAuthorization(password, user);
  }
  if (!key) return clientAuthorization(process.env[PASSWORD_VARIABLE]);
  if (/^[\w+/=-]+$/.test(key.trim())) return { authorization: `ApiKey ${key.trim()}` };
  throw new UsageError("TRAWL_API_KEY must be the [encoded] value of an API key");
}

/** Posts NDJSON to a node, over HTTP or HTTPS. */
export class Connection {
  readonly url: string;
  readonly #options: RequestOptions;

  constructor({ url, user, caFile }: ConnectionOptions) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") {
      throw new UsageError(`--url must be like http://127.0.0.1:9200, but was [${url.replace(/^.*@/s, "")}]`);
    }
    if (parsed.username || parsed.password) {
      throw new UsageError("--url cannot hold a user name or password: pass --user, and set TRAWL_PASSWORD");
    }
    if (caFile !== undefined && parsed.protocol !== "https:") throw new UsageError("--ca-file needs an https --url");
    this.url = `${parsed.origin}${parsed.pathname.replace(/\/$/, "")}`;
    this.#options = {
      method: "POST",
      headers: { "content-type": "application/x-ndjson", ...authorization(user) },
      ca: caFile === undefined ? undefined : readFileSync(caFile),
      timeout: SILENCE_MILLIS,
    };
  }

  async post(path: string, body?: string): Promise<{ status: number; text: string; isJson: boolean }> {
    const send = this.url.startsWith("https:") ? httpsRequest : httpRequest;
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = send(this.url + path, this.#options, resolve).on("error", reject);
        request.on("timeout", () => request.destroy(new Error("timed out"))).end(body);
      });
      const isJson = response.headers["content-type"]?.includes("json") ?? false;
      return { status: response.statusCode ?? 0, text: await text(response), isJson };
    } catch (error) {
      const { message, code = "" } = error as NodeJS.ErrnoException;
      const advice = /CERT|SIGNATURE/.test(code)
        ? "pass its authority as --ca-file, and a --url that its certificate names"
        : 'start a node with "trawl serve", or pass --url';
      throw new UsageError(`no answer from ${this.url} (${message || code}): ${advice}`);
    }
  }
}
