import { pino } from "pino";
import type { Logger } from "../base/logger.js";

/** JSON lines on standard output, or plain lines on a terminal. Writes are synchronous, so none is lost on exit. */
export async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!process.stdout.isTTY) return pino<never>(options, pino.destination({ sync: true }));
  const { default: pretty } = await import("pino-pretty");
  return pino<never>(options, pretty({ sync: true, singleLine: true, translateTime: "SYS:HH:MM:ss" }));
}
