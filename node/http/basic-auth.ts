import { createHash, timingSafeEqual } from "node:crypto";
import type { RequestListener } from "node:http";
import { TrawlError } from "../base/errors.js";
import { Exchange } from "./exchange.js";

const CHALLENGE = 'Basic realm="security", charset="UTF-8"';

/** Digests have one length, so comparing them gives away neither the password nor how long it is. */
function digest(credentials: Buffer): Buffer {
  return createHash("sha256").update(credentials).digest();
}

/** Lets through only the requests of one user. The others are refused before their route or body is looked at. */
export function requirePassword(user: string, password: string, next: RequestListener): RequestListener {
  const expected = digest(Buffer.from(`${user}:${password}`));
  return (request, response) => {
    const token = /^Basic +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    if (token && timingSafeEqual(digest(Buffer.from(token, "base64")), expected)) return next(request, response);
    const problem = token ? "unable to authenticate user" : "missing authentication credentials";
    const header = { "WWW-Authenticate": CHALLENGE };
    const reason = `${problem} for REST request [${request.url?.split("?", 1)[0]}]`;
    const json = new TrawlError(401, "security_exception", reason, { header }).toResponse();
    new Exchange(request, response).respond({ status: 401, headers: header, json });
  };
}
