import { TrawlError } from "../base/errors.js";

/** Stops a writer for good at its first error from storage, or when it is closed. */
export class Fuse {
  /** What every later call fails with. */
  reason: TrawlError | undefined;
  /** Whether writes that were not synced may have been lost. */
  isFailure = false;

  /** `onBlown` is called once. It is given a cause unless the writer was closed on purpose. */
  constructor(private readonly onBlown: (reason: TrawlError, cause: TrawlError | undefined) => void) {}

  check(): void {
    if (this.reason) throw this.reason;
  }

  guard<Result>(job: () => Result): Result {
    this.check();
    try {
      return job();
    } catch (error) {
      throw this.fail(error);
    }
  }

  /** For work that nobody waits for. */
  unattended(job: () => void): void {
    try {
      if (!this.reason) job();
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): TrawlError {
    const cause = TrawlError.from(error);
    return this.blow(
      new TrawlError(503, "engine_exception", `the shard has failed: ${cause.message}`, {}, cause),
      true,
      cause,
    );
  }

  blow(reason: TrawlError, isFailure: boolean, cause?: TrawlError): TrawlError {
    if (this.reason) return this.reason;
    this.reason = reason;
    this.isFailure = isFailure;
    this.onBlown(reason, cause);
    return reason;
  }
}
