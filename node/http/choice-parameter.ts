import { illegalArgument } from "../base/errors.js";
import type { Parameters } from "./route.js";

/** A parameter that takes one of some lower-case words, in any case. */
export function choiceParameter<const T extends string>(
  params: Parameters,
  name: string,
  choices: readonly T[],
): T | undefined {
  const value = params.string(name);
  if (value === undefined) return undefined;
  const choice = choices.find((word) => word === value.toLowerCase());
  if (choice !== undefined) return choice;
  throw illegalArgument(`${name} parameter must be one of [${choices.join(", ")}] but was [${value}]`);
}
