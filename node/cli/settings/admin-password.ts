import { readFileSync } from "node:fs";
import type { Clock } from "../../base/clock.js";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { ADMIN_USER } from "../../security/records.js";
import { bindHost, isLoopback } from "./addresses.js";
import { UsageError } from "../usage-error.js";

export const PASSWORD_VARIABLE = "TRAWL_ADMIN_PASSWORD";
const FILE_SETTING = "security.admin.password_file";
const REREAD_MILLIS = 1000;

/** What HTTP must ask for, if anything. It is never a setting itself, as those show in `ps` and in responses. */
export function readAdminPassword(settings: Settings, environment = process.env): string | undefined {
  const file = settings[FILE_SETTING]?.toString();
  const password = file ? readFileSync(file, "utf8").replace(/^\uFEFF|[\r\n]+$/g, "") : environment[PASSWORD_VARIABLE];
  if (password === "") throw new UsageError(`the admin password in [${file ?? PASSWORD_VARIABLE}] is empty`);
  const host = bindHost(settings, "http");
  if (password !== undefined || isLoopback(host)) return password;
  throw new UsageError(
    `[${host}] is not a loopback address, so HTTP needs the admin password: set ${PASSWORD_VARIABLE} or [${FILE_SETTING}]`,
  );
}

/** The current password, if there is one. A file that is missing or empty, as during a rotation, changes nothing. */
export function followAdminPassword(settings: Settings, clock: Clock, logger: Logger): (() => string) | undefined {
  const first = readAdminPassword(settings);
  if (first === undefined) return undefined;
  if (!(FILE_SETTING in settings)) return () => first;
  let password = first;
  let readAt = clock.elapsed();
  return () => {
    if (clock.elapsed() - readAt < REREAD_MILLIS) return password;
    readAt = clock.elapsed();
    try {
      const latest = readAdminPassword(settings) ?? password;
      if (latest !== password) logger.info({ type: "audit", "event.action": "reload_admin_password" }, "audit");
      password = latest;
    } catch (error) {
      logger.warn({ err: error }, "failed to read the admin password again; the last one stays in use");
    }
    return password;
  };
}

/** The header with which our own commands call a node. */
export function clientAuthorization(password: string | undefined, user = ADMIN_USER): { authorization?: string } {
  return password ? { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` } : {};
}
