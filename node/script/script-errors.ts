import { illegalArgument, TrawlError } from "../base/errors.js";
import { LimitReached, Thrown } from "./meter.js";
import type { CompileError } from "./painless/lexer.js";
import type { Script } from "./script.js";

const QUOTED_CHARS = 25;

export function compileFailure(script: Script, { at, message }: CompileError): TrawlError {
  const start = Math.max(0, at - QUOTED_CHARS);
  const end = Math.min(script.source.length, at + QUOTED_CHARS);
  const marks = [start > 0 ? "... " : "", end < script.source.length ? " ..." : ""];
  return scriptException("compile error", script, { offset: at, start, end }, illegalArgument(message), marks);
}

/** What is no fault of the script, such as a cancellation, is returned as it is. */
export function runtimeFailure(
  script: Script,
  error: unknown,
  at: number,
  statementStarts: readonly number[],
): unknown {
  const cause = causeOf(error);
  if (!cause) return error;
  const start = statementStarts.findLast((offset) => offset <= at) ?? 0;
  const end = statementStarts.find((offset) => offset > at) ?? script.source.length;
  return scriptException("runtime error", script, { offset: at, start, end }, cause);
}

function causeOf(error: unknown): TrawlError | undefined {
  if (error instanceof LimitReached) return new TrawlError(400, "painless_error", error.message);
  if (error instanceof RangeError) return new TrawlError(400, "painless_error", error.message);
  if (error instanceof Thrown)
    return new TrawlError(400, error.type.replace(/\B[A-Z]/g, "_$&").toLowerCase(), error.message);
  return error instanceof TrawlError && /^(illegal_argument|parse)_exception$/.test(error.type) ? error : undefined;
}

function scriptException(
  reason: string,
  { source, id, lang }: Script,
  position: { offset: number; start: number; end: number },
  cause: TrawlError,
  [before, after] = ["", ""] as string[],
): TrawlError {
  const { offset, start, end } = position;
  const stack = [before + source.slice(start, end) + after, `${" ".repeat(before.length + offset - start)}^---- HERE`];
  return new TrawlError(
    400,
    "script_exception",
    reason,
    { script_stack: stack, script: id ?? source, lang, position },
    cause,
  );
}
