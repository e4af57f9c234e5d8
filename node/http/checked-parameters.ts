import { illegalArgument, validationError } from "../base/errors.js";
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

export function positiveParameter(params: Parameters, name: string): number | undefined {
  const value = params.integer(name);
  if (value !== undefined && value < 1) throw illegalArgument(`[${name}] must be at least 1, but was [${value}]`);
  return value;
}

/** For a request that destroys. A part of its path that is only commas would otherwise stand for everything. */
export function requiredList(params: Parameters, name: string): string[] {
  const names = params.list(name);
  if (!names?.length) throw validationError(`${name} is missing`);
  return names;
}
