import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import type { TlsCredentials } from "../transport/web-sockets.js";
import { UsageError } from "./usage-error.js";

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

/** Returns `known` itself while the files are unchanged. */
function read(files: TlsFiles, known?: TlsCredentials): TlsCredentials {
  const [cert, key, ca] = [files.certificateFile, files.keyFile, files.authorityFile].map((path) => readFileSync(path));
  if (known?.cert.equals(cert) && known.key.equals(key) && known.ca.equals(ca)) return known;
  // OpenSSL takes an empty file, and any text as an authority, and then refuses every connection.
  if (![cert, key, ca].every((pem) => pem.includes("-----BEGIN "))) throw new Error("one of them is not PEM");
  createSecureContext({ cert, key, ca });
  return { cert, key, ca };
}

/**
 * Gives each new connection what the files hold now, so that certificates are rotated without a restart. While the
 * files do not fit together, the last set that did stays in use.
 */
export function followTlsFiles(files: TlsFiles, logger: Logger): () => TlsCredentials {
  let current: TlsCredentials;
  let isStale = false;
  try {
    current = read(files);
  } catch (error) {
    throw new UsageError(`the files of [transport.ssl.*] cannot be used: ${(error as Error).message}`);
  }
  return () => {
    try {
      current = read(files, current);
      isStale = false;
    } catch (error) {
      if (!isStale) logger.warn({ err: error }, "the TLS files cannot be used, so the previous ones stay in use");
      isStale = true;
    }
    return current;
  };
}
