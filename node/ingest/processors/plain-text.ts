import { changingText } from "../fields.js";
import type { Options, Processor } from "../options.js";

export const lowercase = (options: Options): Processor => changingText(options, (text) => text.toLowerCase());
export const uppercase = (options: Options): Processor => changingText(options, (text) => text.toUpperCase());
export const trim = (options: Options): Processor => changingText(options, (text) => text.trim());
