/** What a command makes of a request that was refused. */
import { parseJson, type JsonObject } from "../../base/json.js";
import type { Answer } from "./connection.js";

export interface Failure extends JsonObject {
  readonly type: string;
  readonly reason: string;
  readonly caused_by?: Failure;
}

const FIRST_DELAY_MILLIS = 100;
const MAX_DELAY_MILLIS = 10_000;
export const MAX_RETRIES = 15;
const QUOTED_CHARS = 200;

export function retryDelay(earlierRetries: number): number {
  return Math.min(MAX_DELAY_MILLIS, FIRST_DELAY_MILLIS * 2 ** earlierRetries);
}

export function describeFailure(failure: Failure | string | undefined): string {
  if (typeof failure !== "object") return failure ?? "no reason given";
  const { reason, caused_by: cause } = failure;
  return cause?.reason && !reason.includes(cause.reason) ? `${reason}: ${describeFailure(cause)}` : reason;
}

/** Why a request was refused, or nothing if it was not. */
export function refusalOf({ status, body, isJson }: Answer): string | undefined {
  if (status < 300) return undefined;
  if (!isJson) return `${status} ${body.toString("utf8", 0, QUOTED_CHARS)}`;
  return describeFailure((parseJson(body) as { error?: Failure | string }).error);
}
