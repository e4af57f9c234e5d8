import { readFileSync } from "node:fs";
import type { Settings } from "../base/settings.js";
import { bindHost, isLoopback } from "./addresses.js";
import { UsageError } from "./usage-error.js";

export const ADMIN_USER = "admin";
export const PASSWORD_VARIABLE = "TRAWL_ADMIN_PASSWORD";
const FILE_SETTING = "security.admin.password_file";

/** What HTTP must ask for, if anything. It is never a setting itself, as those show in `ps` and in responses. */
export function readAdminPassword(settings: Settings, environment = process.env): string | undefined {
  const file = settings[FILE_SETTING]?.toString();
  const password = file ? readFileSync(file, "utf8").replace(/\r?\n$/, "") : environment[PASSWORD_VARIABLE];
  if (password === "") throw new UsageError(`the admin password in [${file ?? PASSWORD_VARIABLE}] is empty`);
  const host = bindHost(settings, "http");
  if (password !== undefined || isLoopback(host)) return password;
  throw new UsageError(
    `[${host}] is not a loopback address, so HTTP needs the admin password: set ${PASSWORD_VARIABLE} or [${FILE_SETTING}]`,
  );
}

/** The header with which our own commands call a node. */
export function clientAuthorization(password: string | undefined): { authorization?: string } {
  return password ? { authorization: `Basic ${Buffer.from(`${ADMIN_USER}:${password}`).toString("base64")}` } : {};
}
