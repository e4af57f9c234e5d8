import { toValue } from "../../script/json-values.js";
import { withText } from "../fields.js";
import type { Options, Processor } from "../options.js";
import { parseUserAgent } from "../user-agents.js";

const PROPERTIES = ["name", "version", "os", "device", "original"];

export function userAgent(options: Options): Processor {
  const target = options.string("target_field") ?? "user_agent";
  const wanted = options.strings("properties")?.map((name) => name.toLowerCase()) ?? PROPERTIES;
  const unknown = wanted.find((name) => !PROPERTIES.includes(name));
  if (unknown !== undefined) {
    throw options.fail(
      "properties",
      `illegal property value [${unknown}]. valid values are [${PROPERTIES.join(", ")}]`,
    );
  }
  if (!options.boolean("ecs", true)) throw options.fail("ecs", "only [true] is supported");
  if (options.boolean("extract_device_type")) throw options.fail("extract_device_type", "is not supported");
  if (options.string("regex_file") !== undefined) throw options.fail("regex_file", "is not supported");
  return withText(options, "cannot parse user-agent.", (original, document) => {
    const entries = Object.entries({ ...parseUserAgent(original), original });
    document.set(target, toValue(Object.fromEntries(entries.filter(([name]) => wanted.includes(name)))));
  });
}
