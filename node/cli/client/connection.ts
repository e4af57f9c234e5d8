import { readFileSync } from "node:fs";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { buffer } from "node:stream/consumers";
import { clientAuthorization, PASSWORD_VARIABLE } from "../settings/admin-password.js";
import { UsageError } from "../usage-error.js";

export interface ConnectionOptions {
  readonly url: string;
  readonly user?: string;
  readonly caFile?: string;
}

/** The command's flags for those options, and the variables that hold its secrets, as arguments show in `ps`. */
export interface ConnectionNames extends Required<ConnectionOptions> {
  readonly password: string;
  readonly apiKey: string;
  readonly adminPassword?: string;
}

export interface Answer {
  readonly status: number;
  readonly body: Buffer;
  readonly isJson: boolean;
}

export const TARGET_NAMES: ConnectionNames = {
  url: "--url",
  user: "--user",
  caFile: "--ca-file",
  password: "TRAWL_PASSWORD",
  apiKey: "TRAWL_API_KEY",
  adminPassword: PASSWORD_VARIABLE,
};

const SILENCE_MILLIS = 300_000;

function authorization(user: string | undefined, names: ConnectionNames): { authorization?: string } {
  const { [names.password]: password, [names.apiKey]: key } = process.env;
  if (user !== undefined) {
    if (!password) throw new UsageError(`${names.user} needs its password in ${names.password}`);
    return clientAuthorization(password, user);
  }
  if (!key) return clientAuthorization(names.adminPassword && process.env[names.adminPassword]);
  if (/^[\w+/=-]+$/.test(key.trim())) return { authorization: `ApiKey ${key.trim()}` };
  throw new UsageError(`${names.apiKey} must be the [encoded] value of an API key`);
}

/** Sends requests to a node, over HTTP or HTTPS. */
export class Connection {
  readonly url: string;
  readonly #authorization: { authorization?: string };
  readonly #options: RequestOptions;

  constructor(
    { url, user, caFile }: ConnectionOptions,
    private readonly names = TARGET_NAMES,
  ) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") {
      throw new UsageError(`${names.url} must be like http://127.0.0.1:9200, but was [${url.replace(/^.*@/s, "")}]`);
    }
    if (parsed.username || parsed.password) {
      throw new UsageError(
        `${names.url} cannot hold a user name or password: pass ${names.user}, and set ${names.password}`,
      );
    }
    if (caFile !== undefined && parsed.protocol !== "https:")
      throw new UsageError(`${names.caFile} needs an https ${names.url}`);
    this.url = `${parsed.origin}${parsed.pathname.replace(/\/$/, "")}`;
    this.#authorization = authorization(user, names);
    this.#options = { ca: caFile === undefined ? undefined : readFileSync(caFile), timeout: SILENCE_MILLIS };
  }

  async send(method: string, path: string, body: string | Uint8Array | undefined, mediaType: string): Promise<Answer> {
    const send = this.url.startsWith("https:") ? httpsRequest : httpRequest;
    const options = { ...this.#options, method, headers: { "content-type": mediaType, ...this.#authorization } };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = send(this.url + path, options, resolve).on("error", reject);
        request.on("timeout", () => request.destroy(new Error("timed out"))).end(body);
      });
      const isJson = response.headers["content-type"]?.includes("json") ?? false;
      return { status: response.statusCode ?? 0, body: await buffer(response), isJson };
    } catch (error) {
      const { message, code = "" } = error as NodeJS.ErrnoException;
      const { url, caFile, adminPassword } = this.names;
      const otherwise = adminPassword ? `start a node with "trawl serve", or pass ${url}` : `check ${url}`;
      const advice = /CERT|SIGNATURE/.test(code)
        ? `pass its authority as ${caFile}, and a ${url} that its certificate names`
        : otherwise;
      throw new UsageError(`no answer from ${this.url} (${message || code}): ${advice}`);
    }
  }
}
