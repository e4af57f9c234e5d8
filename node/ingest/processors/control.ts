/** The processors that decide what runs next. */
import { illegalState, quoted, TrawlError } from "../../base/errors.js";
import type { Options, Processor } from "../options.js";

export const drop = (): Processor => (document) => void (document.halt = "dropped");
export const terminate = (): Processor => (document) => void (document.halt = "terminated");

export function fail(options: Options): Processor {
  const message = options.template("message");
  return (document) => {
    throw new TrawlError(500, "fail_processor_exception", quoted(message(document)));
  };
}

export function pipeline(options: Options): Processor {
  const name = options.template("name");
  const ignoreMissing = options.boolean("ignore_missing_pipeline");
  return (document) => {
    const id = name(document);
    if (document.callPipeline(id, document) || ignoreMissing) return;
    throw illegalState(`Pipeline processor configured for non-existent pipeline [${quoted(id)}]`);
  };
}
