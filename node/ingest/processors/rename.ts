import { illegalArgument } from "../../base/errors.js";
import type { Options, Processor } from "../options.js";

export function rename(options: Options): Processor {
  const [field, target] = [options.template("field"), options.template("target_field")];
  const ignoreMissing = options.boolean("ignore_missing");
  const override = options.boolean("override");
  return (document) => {
    const [from, to] = [field(document), target(document)];
    const value = from === "" ? undefined : document.find(from);
    if (value === undefined) {
      if (ignoreMissing) return;
      throw illegalArgument(`field [${from}] doesn't exist`);
    }
    if (!override && document.find(to) !== undefined) throw illegalArgument(`field [${to}] already exists`);
    // Removing comes first, so that `a` can become `a.b`.
    document.remove(from);
    try {
      document.set(to, value);
    } catch (error) {
      document.set(from, value);
      throw error;
    }
  };
}
