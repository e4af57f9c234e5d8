import { TrawlError } from "../base/errors.js";

/** A fault in a mapping. */
export function mapperError(reason: string, cause?: TrawlError): TrawlError {
  return new TrawlError(400, "mapper_parsing_exception", reason, {}, cause);
}

/** Runs `attempt`, and gives nothing if it refuses its input. */
export function unlessRefused<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof TrawlError) return undefined;
    throw error;
  }
}
