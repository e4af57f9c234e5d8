import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import type { ServerCredentials } from "../../transport/tls-server.js";
import type { TlsCredentials } from "../../transport/web-sockets.js";
import { UsageError } from "../usage-error.js";

export interface TlsFiles {
  readonly certificateFile: string;
  readonly keyFile: string;
  readonly authorityFile: string;
}

export function tlsFiles(settings: Settings): TlsFiles | undefined {
  if (!("transport.ssl.certificate" in settings)) return undefined;
  return {
    certificateFile: String(settings["transport.ssl.certificate"]),
    keyFile: String(settings["transport.ssl.key"]),
    authorityFile: String(settings["transport.ssl.certificate_authorities"]),
  };
}

/** Each gives what the next connection would use. */
export interface NodeTls {
  readonly transport?: () => TlsCredentials;
  readonly http?: () => ServerCredentials;
}

export function digestOf(pem: Buffer): string {
  return createHash("sha256").update(pem).digest("hex");
}

/** Returns `known` itself while the files are unchanged. */
function read<Part extends string>(paths: Record<Part, string>, known?: Record<Part, Buffer>): Record<Part, Buffer> {
  const parts = Object.entries<string>(paths).map(([part, path]) => [part as Part, readFileSync(path)] as const);
  if (known && parts.every(([part, pem]) => known[part].equals(pem))) return known;
  // OpenSSL takes an empty file, and any text as an authority, and then refuses every connection.
  if (!parts.every(([, pem]) => pem.includes("-----BEGIN "))) throw new Error("one of them is not PEM");
  const credentials = Object.fromEntries(parts);
  createSecureContext(credentials);
  return credentials as Record<Part, Buffer>;
}

/**
 * Gives each new connection what the files hold now, so that certificates are rotated without a restart. While the
 * files do not fit together, the last set that did stays in use.
 */
function follow<Part extends string>(
  settingNames: string,
  paths: Record<Part, string>,
  logger: Logger,
): () => Record<Part, Buffer> {
  let current: Record<Part, Buffer>;
  let isStale = false;
  try {
    current = read(paths);
  } catch (error) {
    throw new UsageError(`the files of [${settingNames}] cannot be used: ${(error as Error).message}`);
  }
  return () => {
    try {
      current = read(paths, current);
      isStale = false;
    } catch (error) {
      const fields = { err: error, settings: settingNames };
      if (!isStale) logger.warn(fields, "the TLS files cannot be used, so the previous ones stay in use");
      isStale = true;
    }
    return current;
  };
}

export function followTransportTls(settings: Settings, logger: Logger): NodeTls["transport"] {
  const files = tlsFiles(settings);
  if (!files) return undefined;
  return follow(
    "transport.ssl.*",
    { cert: files.certificateFile, key: files.keyFile, ca: files.authorityFile },
    logger,
  );
}

export function followHttpTls(settings: Settings, logger: Logger): NodeTls["http"] {
  if (!("http.ssl.certificate" in settings)) return undefined;
  const paths = { cert: String(settings["http.ssl.certificate"]), key: String(settings["http.ssl.key"]) };
  return follow("http.ssl.*", paths, logger);
}
