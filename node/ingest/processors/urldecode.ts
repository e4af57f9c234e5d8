import { unescape } from "node:querystring";
import { illegalArgument } from "../../base/errors.js";
import { changingText } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function urlDecode(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw illegalArgument("Could not URL-decode value.");
  return unescape(text.replaceAll("+", " "));
}

export const urldecode = (options: Options): Processor => changingText(options, urlDecode);
