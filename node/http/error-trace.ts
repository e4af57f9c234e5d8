import type { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";

/** In the usual form of a trace's first line: `[logs] IndexNotFoundException: no such index [logs]`. */
function stackTrace({ type, message, details, stack }: TrawlError): string {
  const subject = typeof details.index === "string" ? `[${details.index}] ` : "";
  const name = type.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const frames = stack?.split("\n").filter((line) => line.startsWith("    at ")) ?? [];
  return [`${subject}${name}: ${message}`, ...frames].join("\n");
}

/** The `error` of a response, or of one of its parts. `traced` is the `error_trace` parameter. */
export function errorJson(error: TrawlError, traced: boolean): JsonObject {
  const trace = traced ? { stack_trace: stackTrace(error) } : {};
  return { root_cause: error.rootCauses().map((cause) => ({ ...cause, ...trace })), ...error.toJson(), ...trace };
}
